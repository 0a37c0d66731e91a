from typing import Protocol

from decoder.base.ragged import Array, Ragged
from smt.tuning.pool import PoolArrays

class BestStep:
    step: float  # The multiple of the direction to add to the weights.
    score: float  # The metric after that step.

class _LineSearch(Protocol):
    def move_to(self, weights: Array) -> float: ...
    def advance(self, step: float) -> None: ...
    def best_step(self, direction: Array, radius: float, centre: float = 0) -> BestStep: ...

class _Mira(Protocol):
    def visit(self, lists: Array) -> Array: ...

class _Metric(Protocol):
    size: int
    def statistics(
        self, *, hypotheses: Ragged, sentences: Array, references: Ragged, per_sentence: int
    ) -> Array: ...
    def scores(self, statistics: Array) -> Array: ...
    def moments(
        self, pool: PoolArrays, weights: Array, *, least_probability: float, threads: int
    ) -> tuple[Array, Array, Array]:
        """The fields of `Moments` in `native/moments.h`."""

    def LineSearch(self, pool: PoolArrays, lists: list[int] | None = None) -> _LineSearch: ...
    def Mira(
        self, pool: PoolArrays, weights: Array, *, largest_step: float, decay: float
    ) -> _Mira: ...

bleu: _Metric
chrf: _Metric
unpadded_chrf: _Metric
