"""What an optimiser is given in one round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from decoder.base.ragged import Array
from smt.tuning.pool import Pool, PoolArrays
from smt.tuning.settings import Sampler

# The furthest that the word penalty's weight is moved, on the scale of `normalised` weights.
_LENGTH_RADIUS = 0.3


def normalised(weights: Array, tunable: Array) -> Array:
    """Scale the tunable weights so that their absolute values sum to 1."""
    return np.where(tunable, weights / (np.abs(weights[tunable]).sum() or 1), weights)


@dataclass(frozen=True, eq=False)
class Problem:
    pool: Pool
    tunable: Array
    length_column: int | None = None  # The column of the word penalty.
    sampler: Sampler = "pairwise"
    threads: int = 1

    @cached_property
    def differences(self) -> Array:
        return self.pool.differences()

    @cached_property
    def arrays(self) -> PoolArrays:
        return self.pool.arrays(self.differences)

    @cached_property
    def free(self) -> Array:
        """The tunable weights that can change a ranking."""
        free: Array = self.tunable & self.differences.any(axis=0)
        return free

    def scores(self, weights: Array) -> Array:
        scores: Array = np.einsum("nf,f->n", self.differences, weights.astype(np.float32))
        return scores

    def gain(self, before: Array, after: Array) -> float:
        """The points of the objective by which the weights `after` rank the pool better."""
        return self.pool.score_of(self.scores(after)) - self.pool.score_of(self.scores(before))

    def length_correction(self, scores: Array) -> Array:
        """Weights to add, so that a ranking by `scores` gives output of the best length.

        Pairs of hypotheses cannot show the brevity penalty of a whole set, so the methods that
        learn from them leave the word penalty to an exact line search on the objective.
        """
        correction = np.zeros(len(self.tunable))
        if self.length_column is not None:
            columns = np.column_stack([scores, self.differences[:, self.length_column]])
            search = self.pool.objective.native.LineSearch(self.pool.arrays(columns))
            search.move_to(np.array([1.0, 0.0]))
            best = search.best_step(np.array([0.0, 1.0]), _LENGTH_RADIUS)
            correction[self.length_column] = best.step
        return correction
