"""The n-best lists of all rounds, merged."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from decoder import _native
from decoder.base.ragged import Array, offsets_of
from smt.tuning.objectives import Objective

# Feature values that agree this closely differ only by rounding.
_RESOLUTION = 1e-3
_HASHED_AT_ONCE = 2048  # So many rows stay in the CPU's cache.


class PoolArrays(NamedTuple):
    """A pool as the native optimisers read it; see `native/pool.h`."""

    features: Array  # A row for each feature, a column for each hypothesis.
    offsets: Array  # Where each sentence's list starts, and then the number of hypotheses.
    statistics: Array  # A row for each hypothesis.


class Pool:
    """The hypotheses of all rounds, sorted by sentence.

    Hypotheses of one sentence that have the same features and statistics are kept once.
    """

    def __init__(self, feature_count: int, objective: Objective) -> None:
        self.objective = objective
        self._keys = np.empty(0, np.uint64)
        self.sentence = np.empty(0, np.int64)
        self.offsets = offsets_of([])
        self.features = np.empty((0, feature_count), np.float32)
        self.statistics = np.empty((0, objective.native.size), np.int32)

    def __len__(self) -> int:
        return len(self._keys)

    def differences(self) -> Array:
        """Each hypothesis's features minus the features of the first hypothesis in its list.

        The differences rank a list as the features do, and lose less to rounding.
        """
        differences: Array = self.features - self.features[self.offsets[self.sentence]]
        return differences

    def arrays(self, values: Array) -> PoolArrays:
        """The pool for the native optimisers, with `values` as its features."""
        return PoolArrays(np.ascontiguousarray(values.T, np.float32), self.offsets, self.statistics)

    def best_by(self, scores: Array) -> Array:
        """The first hypothesis with the highest score in each list."""
        starts = self.offsets[:-1]
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[self.sentence])
        return highest[np.searchsorted(highest, starts)]

    def score_of(self, scores: Array) -> float:
        """The corpus score of choosing from each list the hypothesis that `scores` ranks first."""
        return self.objective.corpus_score(self.statistics[self.best_by(scores)])

    def of_lines(self, lines: Array) -> Self:
        """The lists of these sentences, for optimising and not for adding to."""
        rows, part = np.isin(self.sentence, lines), copy(self)
        part.sentence = np.searchsorted(np.sort(lines), self.sentence[rows])
        part.offsets, part._keys = offsets_of(np.bincount(part.sentence)), self._keys[rows]
        part.features, part.statistics = self.features[rows], self.statistics[rows]
        return part

    def projected(self, basis: Array) -> Self:
        """The same lists with a feature for each row of `basis`, which weights the old features."""
        pool = copy(self)
        pool.features = np.einsum("nf,bf->nb", self.differences(), basis.astype(np.float32))
        return pool

    def add(self, sentence: Array, features: Array, statistics: Array) -> int:
        """Merge one round's hypotheses into the pool, and return how many were new."""
        keys = np.empty(len(sentence), np.uint64)
        for first in range(0, len(keys), _HASHED_AT_ONCE):
            part = slice(first, first + _HASHED_AT_ONCE)
            rounded = np.rint(features[part] / _RESOLUTION).astype(np.int64)
            keys[part] = _native.hash_rows(
                np.column_stack([sentence[part], rounded, statistics[part]])
            )
        distinct, firsts = np.unique(keys, return_index=True)
        new = np.sort(firsts[~np.isin(distinct, self._keys, assume_unique=True)])
        joined = np.concatenate([self.sentence, sentence[new]])
        order = np.argsort(joined, kind="stable")
        self._keys = np.concatenate([self._keys, keys[new]])
        self.sentence = joined[order]
        self.offsets = offsets_of(np.bincount(self.sentence))
        self.features = _merged(self.features, features, new, order)
        self.statistics = _merged(self.statistics, statistics, new, order)
        return len(new)


def _merged(old: Array, rows: Array, new: Array, order: Array) -> Array:
    return np.concatenate([old, rows.take(new, axis=0)], dtype=old.dtype).take(order, axis=0)
