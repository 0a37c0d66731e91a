from typing import TypeAlias

from decoder.base.ragged import Array, Ragged
from smt.alignment.models.parameters import Parameters, WordPairs

RaggedArrays: TypeAlias = tuple[Array, Array]  # The values and offsets of a `Ragged`.

LONGEST_SENTENCE: int
JUMP_REACH: int
COUNT_UNIT: float

class DirectionCounts:
    """Expected counts in fixed point: divide them by COUNT_UNIT."""

    nulls: Array  # Links to NULL, by generated word.
    observed: Array  # The position model's statistics under the posteriors.
    expected: Array  # The same statistics under the position model alone.

class ExpectedCounts:
    forward: DirectionCounts
    reverse: DirectionCounts

class LinkRows:
    """The two positions of each link, with a row for each sentence pair."""

    source: RaggedArrays
    target: RaggedArrays

class PredictedLinks:
    forward: Array  # For each target token, its likeliest source position, or -1 for NULL.
    reverse: Array  # For each source token, its likeliest target position, or -1 for NULL.
    candidates: LinkRows
    probabilities: Array  # Each candidate's posterior, averaged over the two directions.

class Cooccurrences:
    def __init__(self, source: Ragged, target: Ragged) -> None: ...
    def partners(self, begin: int, end: int) -> RaggedArrays: ...

class Cells:
    """The E-step of a shard: call `make_uniform` or `look_up`, then `expect`, then `counts`."""

    def __init__(self, source: Ragged, target: Ragged, target_words: int) -> None: ...
    def make_uniform(self) -> None: ...
    def look_up(self, pairs: WordPairs) -> None: ...
    def expect(self, parameters: Parameters, *, agree: bool) -> ExpectedCounts: ...
    def counts(self, begin: int, end: int) -> Array:
        """Records with the fields `source`, `target` and `count`, which has both directions."""

def sum_counts(counts: Array, target_words: int) -> Array: ...
def class_counts(
    counts: WordPairs, source_classes: Array, target_classes: Array
) -> tuple[Array, Array]: ...
def predict(
    parameters: Parameters, source: Ragged, target: Ragged, *, threads: int
) -> PredictedLinks: ...
def symmetrise(
    forward: Ragged, reverse: Ragged, *, grow_diagonally: bool, final_unaligned: int
) -> LinkRows: ...
