"""The topic of a sentence in its document. Training and search share this code, without torch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from decoder import Array, Ragged
from neural_features.phrase_vectors.phrases import unit_length

_OWN_SHARE = 0.25  # Of the sentence itself in its bag of words. The lines before it have the rest.


@dataclass(frozen=True, eq=False)
class Encoder:
    weights: Mapping[str, Array]

    def sums(self, rows: Ragged) -> Array:
        """For each row of words, the sum of their weighted vectors, and then of their weights."""
        idf = self.weights["idf"][rows.values, None]
        vectors = np.hstack([idf * self.weights["source"][rows.values], idf])
        return rows.with_values(vectors).sums()

    def codes(self, own: Array, context: Array) -> Array:
        """The hidden layer, from the `sums` of each sentence and of the lines before it."""
        alone, together = (
            sums[:, :-1] / np.maximum(sums[:, -1:], 1e-9) for sums in (own, own + context)
        )
        codes: Array = np.tanh(
            _OWN_SHARE * alone + (1 - _OWN_SHARE) * together + self.weights["bias"]
        )
        return codes

    def topics(self, codes: Array) -> Array:
        """Unit vectors. What all the training text has in common says nothing, and is taken off."""
        return unit_length(codes - self.weights["centre"]).astype(np.float32)
