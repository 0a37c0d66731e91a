from typing import Any

from decoder.base.packed import Packed
from decoder.base.ragged import Array, Ragged
from smt.translating.memory.aligned.pairs import AlignedPairs, Side
from smt.translating.memory.settings import FuzzySettings, HintSettings
from smt.translating.memory.stored.index import StoredIndex

class FuzzyMatch:
    pair: int
    similarity: float

class Place:
    pair: int
    position: int  # Of the phrase, among the pair's source tokens.

class AlignedPair:
    links: list[tuple[int, int]]

class Consulted:
    closest: FuzzyMatch | None
    def hint_fields(self) -> dict[str, Any]:
        """The fields of the sentence's `Hints`. The dictionary is empty if there are no hints."""

class Memory:
    """Sentences are given as word codes. The learnt pairs are numbered after the stored pairs."""

    def __init__(self, index: StoredIndex) -> None: ...
    def hide(self, first: int, stop: int) -> None: ...
    def learn(self, pairs: AlignedPairs, documents: list[int]) -> None: ...
    def add_negations(self, is_target: bool, words: Array, are_explicit: bool) -> None: ...
    def closest(self, words: Array, settings: FuzzySettings) -> list[FuzzyMatch]: ...
    def consult(
        self,
        sentences: Ragged,
        *,
        lines: Ragged,
        documents: list[int],
        settings: HintSettings,
        threads: int,
    ) -> list[Consulted]: ...
    def containing(self, phrase: Array, count: int) -> list[Place]: ...
    def read(self, pair: int) -> AlignedPair: ...

def index_part(
    source: Ragged, codes: Array, counts: Array, *, buckets: int, first: int, stop: int
) -> tuple[Array, Array]: ...
def patches(texts: Ragged, tokens: Side | None, first: int) -> tuple[Array, Array]:
    """What turns the tokens of the pairs from `first` on into these texts; see `patches.h`."""

class PatchedTexts:
    def __init__(self, patches: Array, offsets: Packed, tokens: Side | None) -> None: ...
    def text(self, row: int) -> bytes: ...
