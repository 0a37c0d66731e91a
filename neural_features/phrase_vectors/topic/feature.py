"""Topic similarity in search."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from decoder import Array, Batch, Ragged, Runtime
from neural_features.common.stored import StoredNetwork, misfit
from neural_features.common.units import units_of_options
from neural_features.common.word_ids import WordIds
from neural_features.phrase_vectors.topic.encoder import Encoder

RULES_FILE = "rules.json"
_SENTENCES_AT_ONCE = 100


class Feature:
    """Scores Σ z · v over a pair's rules, the same over its target words, and Σ |v| over its rules.

    The last score is the paper's sensitivity: a rule that suits every topic has a short vector.
    """

    score_count = 3

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        self._stored = stored = StoredNetwork.open(folder, options)
        self._rule_ids, self._encoder = WordIds.open(folder / RULES_FILE), Encoder(stored.weights)
        self.context_lines = int(options["context"])
        words, width = len(stored.source_ids), len(stored.weights["bias"])
        shapes = {
            "source": (words, width),
            "idf": (words,),
            "centre": (width,),
            "rules": (len(self._rule_ids), width),
            "target": (len(stored.target_ids), width),
        }
        if any(stored.weights[name].shape != shape for name, shape in shapes.items()):
            raise misfit(folder)
        self._sensitivity = np.linalg.norm(stored.weights["rules"], axis=1)

    def score_options(self, batch: Batch) -> Array:
        topics, sentence = self._topics(batch), batch.options.sentence
        rules = self._rule_ids.encode(units_of_options(batch))
        words = self._stored.target_ids.encode(batch.options.target)
        return np.column_stack(
            [
                _similarity(topics, sentence, rules, self._stored.weights["rules"]),
                _similarity(topics, sentence, words, self._stored.weights["target"]),
                rules.with_values(self._sensitivity[rules.values]).sums(),
            ]
        )

    def _topics(self, batch: Batch) -> Array:
        encoder, encode = self._encoder, self._stored.source_ids.encode
        own = encoder.sums(encode(batch.source))
        context = np.zeros_like(own)
        if batch.context is not None:
            words = encode(batch.context)
            for rows in np.array_split(np.arange(len(own)), len(own) // _SENTENCES_AT_ONCE + 1):
                context[rows] = encoder.sums(words.take(rows))
        return encoder.topics(encoder.codes(own, context))


def _similarity(topics: Array, sentence: Array, items: Ragged, vectors: Array) -> Array:
    """For each row of items, the sum of their vectors' products with the topic of its sentence."""
    keys, which = np.unique(
        sentence[items.rows].astype(np.int64) * len(vectors) + items.values, return_inverse=True
    )
    products = np.einsum("nd,nd->n", topics[keys // len(vectors)], vectors[keys % len(vectors)])
    return items.with_values(products[which]).sums()
