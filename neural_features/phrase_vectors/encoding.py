"""A trained recursive autoencoder without torch. `autoencoder.py` has the equations."""

from collections.abc import Callable, Mapping

import numpy as np

from decoder import Array, Ragged
from neural_features.common.placement import Workers
from neural_features.kernels import _native
from neural_features.phrase_vectors.phrases import PADDING, distinct_rows, padded, unit_length

_PHRASES_AT_ONCE = 2048  # The nodes of this many phrases stay in the CPU's cache.


def tanh_layer(weights: Mapping[str, Array], name: str) -> Callable[[Array], Array]:
    linear = _native.Linear(weights[f"{name}.weight"], weights[f"{name}.bias"], "float32")
    return lambda inputs: np.tanh(linear(np.ascontiguousarray(inputs)))


class PhraseEncoder:
    def __init__(self, weights: Mapping[str, Array], name: str, workers: Workers) -> None:
        self._words, self._workers = unit_length(weights[f"{name}.words"]), workers
        self._encoder = tanh_layer(weights, f"{name}.encoder")
        self._decoder = tanh_layer(weights, f"{name}.decoder")

    def __call__(self, phrases: Ragged) -> Array:
        """Each phrase's vector, which is zero for an empty phrase."""
        words = padded(phrases)
        first, numbers = distinct_rows(words)
        words = words[first]
        lengths = (words != PADDING).sum(1)
        vectors = np.zeros((len(words), self._words.shape[1]), np.float32)

        def encode(rows: Array) -> None:
            vectors[rows] = self._merged(self._words[words[rows, : lengths[rows[0]]]])

        parts = []
        for length in np.unique(lengths[lengths > 0]):
            rows = np.flatnonzero(lengths == length)
            parts += np.split(rows, range(_PHRASES_AT_ONCE, len(rows), _PHRASES_AT_ONCE))
        self._workers.map(encode, parts)
        encoded: Array = vectors[numbers]
        return encoded

    def _merged(self, nodes: Array) -> Array:
        """Merge phrases of one length, given as `[phrases, length, width]`, to a vector each."""
        count, words, width = nodes.shape
        rows = np.arange(count)
        for length in range(words, 1, -1):
            children = np.concatenate([nodes[:, :-1], nodes[:, 1:]], 2).reshape(-1, 2 * width)
            parents = unit_length(self._encoder(children))
            if length == 2:
                return parents
            differences = self._decoder(parents) - children
            best = np.einsum("nd,nd->n", differences, differences).reshape(count, -1).argmin(1)
            places = np.arange(length - 1)
            nodes = nodes[rows[:, None], places + (places > best[:, None])]
            nodes[rows, best] = parents[rows * (length - 1) + best]
        return nodes[:, 0]
