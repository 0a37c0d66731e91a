"""The n-best lists of all rounds, merged."""

import numpy as np

from decoder import _native
from decoder.ragged import Array, offsets_of
from smt.tuning.bleu import STATISTIC_COUNT

# Feature values that agree this closely differ only by rounding.
_RESOLUTION = 1e-3


class Pool:
    """Hypotheses by sentence. Those with the same features and statistics are kept once."""

    def __init__(self, feature_count: int) -> None:
        self._keys = np.empty(0, np.uint64)
        self.sentence = np.empty(0, np.int64)
        self.features = np.empty((0, feature_count), np.float32)
        self.statistics = np.empty((0, STATISTIC_COUNT), np.int32)

    def __len__(self) -> int:
        return len(self._keys)

    @property
    def offsets(self) -> Array:
        return offsets_of(np.bincount(self.sentence))

    def add(self, sentence: Array, features: Array, statistics: Array) -> int:
        """Return how many of the hypotheses were new."""
        rounded = np.rint(features / _RESOLUTION).astype(np.int64)
        keys = _native.hash_rows(np.column_stack([sentence, rounded, statistics]))
        distinct, first = np.unique(keys, return_index=True)
        new = np.sort(first[~np.isin(distinct, self._keys, assume_unique=True)])
        places = np.searchsorted(self.sentence, sentence[new], side="right")
        self._keys = np.concatenate([self._keys, keys[new]])
        self.sentence = np.insert(self.sentence, places, sentence[new])
        self.features = np.insert(self.features, places, features[new], axis=0)
        self.statistics = np.insert(self.statistics, places, statistics[new], axis=0)
        return len(new)
