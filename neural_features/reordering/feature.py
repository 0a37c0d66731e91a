"""A classifier of orientations as a feature in search."""

from typing import Protocol

import numpy as np

from decoder import Array, Batch, Extension, Ragged
from neural_features.reordering.transitions import ORIENTATIONS, Pairs
from neural_features.stored import StoredNetwork

STARTING_WEIGHTS = [0.05] * ORIENTATIONS


class Classifier(Protocol):
    def start(self, source: Ragged, target: Ragged) -> None:
        """Take the phrase pairs that later calls name by their rows."""
        ...

    def log_probabilities(self, previous: Array, current: Array) -> Array: ...


class ReorderingFeature:
    """Sums log p(orientation | previous pair, current pair), with a score for each orientation.

    A state is the row of its last pair.
    """

    score_count = ORIENTATIONS
    exact_keys = True
    proposals = 1

    def __init__(self, stored: StoredNetwork, classifier: Classifier) -> None:
        self.stored, self.classifier = stored, classifier

    def start(self, batch: Batch) -> Array:
        options, sentences = batch.options, len(batch.source)
        source = self.stored.source_ids.encode(batch.source_phrases())
        target = self.stored.target_ids.encode(options.target)
        pairs = Pairs(source, target, options.start, options.stop)
        self._pairs = pairs.with_ends(batch.source.ids.lengths)
        self._ends = len(options) + sentences + options.sentence.astype(np.int64)
        self.classifier.start(self._pairs.source, self._pairs.target)
        return len(options) + np.arange(sentences)

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        last = options[is_final]
        previous, current = np.append(parents, last), np.append(options, self._ends[last])
        taken = np.arange(len(current)), self._pairs.orientations(previous, current)
        both = np.zeros((len(current), ORIENTATIONS), np.float32)
        both[taken] = self.classifier.log_probabilities(previous, current)[taken]
        scores = both[: len(options)]
        scores[is_final] += both[len(options) :]
        return Extension(scores, options, options[:, None])
