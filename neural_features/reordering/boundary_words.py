"""The features of the maximum-entropy model: the words at the edges of four phrases."""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.word_ids import MASKED
from neural_features.reordering.transitions import ORIENTATIONS, orientations

# A template is two indices into eight words: the first and last source word and the first and last
# target word of the previous pair, and then the same four of the current pair. The layout of stored
# weights depends on these templates and on the hash below, so neither may change.
_ALONE = [(word, word) for word in range(8)]
_WITHIN_PAIRS = [(0, 2), (1, 3), (4, 6), (5, 7)]
_ACROSS_PAIRS = [(0, 4), (1, 5), (1, 4), (0, 5), (2, 6), (3, 7), (3, 6)]
_TEMPLATES = np.array(_ALONE + _WITHIN_PAIRS + _ACROSS_PAIRS)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def edge_words(phrases: Ragged) -> Array:
    """The first and the last word of each phrase. An empty phrase has MASKED for both."""
    edges, filled = np.full((len(phrases), 2), MASKED, np.int32), phrases.lengths > 0
    edges[filled, 0] = phrases.values[phrases.offsets[:-1][filled]]
    edges[filled, 1] = phrases.values[phrases.offsets[1:][filled] - 1]
    return edges


def boundaries(source: Ragged, target: Ragged) -> Array:
    """The first and last source word and the first and last target word of each pair."""
    return np.hstack([edge_words(source), edge_words(target)]).astype(np.uint64)


def hashed_features(previous: Array, current: Array, buckets: int) -> Array:
    words = np.hstack([previous, current])
    keys = words[:, _TEMPLATES[:, 0]] << 34 | words[:, _TEMPLATES[:, 1]] << 5
    keys = (keys | np.arange(len(_TEMPLATES), dtype=np.uint64)) * _MULTIPLIER
    keys = (keys ^ keys >> 32) * _MULTIPLIER
    features: Array = ((keys >> 32) * buckets >> 32).astype(np.int32)
    return features


class BoundaryClassifier:
    def __init__(self, weights: Array) -> None:
        self._weights = weights

    def start(self, source: Ragged, target: Ragged) -> None:
        self._words = boundaries(source, target)

    def scores(self, previous: Array, current: Array, moves: Array) -> Array:
        features = hashed_features(self._words[previous], self._words[current], len(self._weights))
        logits = self._weights.take(features.T, axis=0).sum(axis=0)
        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return np.where(orientations(moves)[:, None] == np.arange(ORIENTATIONS), logits, 0)
