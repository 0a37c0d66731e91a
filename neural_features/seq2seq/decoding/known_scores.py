"""The log probabilities that beam search found, so that rescoring need not compute them again."""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.runs import hashes, scrambled


class KnownScores:
    """Pairs of subword sequences are looked up by a hash of 64 bits."""

    def __init__(self, source: Ragged, sentence: Array, target: Ragged, scores: Array) -> None:
        keys = _keys(source, sentence, target)
        order = np.argsort(keys)
        self._keys, self._scores = keys[order], scores[order]

    def of(self, source: Ragged, sentence: Array, target: Ragged) -> Array:
        """The score of row i of `target` for row `sentence[i]` of `source`, or NaN."""
        keys = _keys(source, sentence, target)
        if not len(self._keys):
            return np.full(len(keys), np.nan)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._scores[places], np.nan)


def _keys(source: Ragged, sentence: Array, target: Ragged) -> Array:
    keys: Array = scrambled(hashes(source))[sentence] + hashes(target)
    return keys
