"""The neural model of joins (Li et al. 2013).

    p(straight or inverted | left block, right block) = softmax(V tanh(W [f1; f2; e1; e2] + b))

f1 and e1 are the source and target vectors of the left block, and f2 and e2 those of the right
block. A phrase has the vectors of the recursive autoencoders. A larger block merges the vectors of
its two parts, in each language's order: p = unit(tanh(W' [c1; c2] + b')).
"""

import numpy as np

from decoder import Array, Batch, Extension, Joins, Leaves
from neural_features.common.placement import Workers
from neural_features.common.stored import StoredNetwork
from neural_features.kernels import _native
from neural_features.phrase_vectors.encoding import PhraseEncoder, tanh_layer
from neural_features.phrase_vectors.phrases import unit_length
from neural_features.reordering.feature import Classifier
from neural_features.reordering.joins.blocks import (
    NodeStates,
    left_and_right,
    order_scores,
    side_by_side,
)
from neural_features.reordering.transitions import ORIENTATIONS, Pairs

PREFIX = "joins."


class RaeJoins:
    """The last score is the merit of the steps from phrase to phrase, as in a stack search."""

    score_count = ORIENTATIONS + 1
    exact_keys = False
    proposals = 1

    def __init__(self, stored: StoredNetwork, steps: Classifier, threads: int) -> None:
        self._stored, self._steps, weights = stored, steps, stored.weights
        sides, workers = ("source", "target"), Workers(threads)
        self._encoders = [PhraseEncoder(weights, side, workers) for side in sides]
        self._mergers = [tanh_layer(weights, f"{PREFIX}{side}.encoder") for side in sides]
        self._first = tanh_layer(weights, f"{PREFIX}first")
        output = weights[f"{PREFIX}output.weight"], weights[f"{PREFIX}output.bias"]
        self._output = _native.Linear(*output, "float32")

    def leaves(self, batch: Batch) -> Leaves:
        options, rows = batch.options, np.arange(len(batch.options))
        self._pairs = pairs = Pairs.in_batch(
            batch, self._stored.source_ids, self._stored.target_ids
        )
        self._lengths = batch.source.ids.lengths
        self._steps.start(pairs.source, pairs.target)
        self._vectors = [
            NodeStates(encode(phrases)[rows])
            for encode, phrases in zip(self._encoders, (pairs.source, pairs.target), strict=True)
        ]
        self._ends = NodeStates(ends := np.stack([rows, rows], 1))  # The first and last option.
        scores = np.zeros((len(rows), self.score_count), np.float32)
        scores[:, -1] = self._outer_merits(ends, options.sentence, options.stop - options.start)
        return Leaves(scores, rows)

    def join(self, joins: Joins) -> Extension:
        source, target = self._vectors
        in_source_order = np.stack(left_and_right(joins), 1)
        f, e = (side_by_side(side.rows, in_source_order) for side in self._vectors)
        logits = self._output(self._first(np.hstack([f, e])))
        scores = order_scores(logits, joins, self.score_count)

        first, second = self._ends.rows[joins.first], self._ends.rows[joins.second]
        ends = np.stack([first[:, 0], second[:, 1]], 1)
        scores[:, -1] = self._merits(first[:, 1], second[:, 0])
        scores[:, -1] += self._outer_merits(ends, joins.sentence, joins.stop - joins.start)

        e = side_by_side(target.rows, np.stack([joins.first, joins.second], 1))
        for side, merge, children in zip((source, target), self._mergers, (f, e), strict=True):
            side.add(unit_length(merge(children)))
        return Extension(scores, self._ends.add(ends), np.zeros((len(joins), 0), np.int64))

    def _merits(self, previous: Array, current: Array) -> Array:
        previous, current = np.ascontiguousarray(previous), np.ascontiguousarray(current)
        return self._steps.scores(previous, current, self._pairs.moves(previous, current))[:, -1]

    def _outer_merits(self, ends: Array, sentence: Array, widths: Array) -> Array:
        """The steps from the sentence's start and to its end, for the nodes that cover it all."""
        merits, whole = np.zeros(len(ends)), np.flatnonzero(widths == self._lengths[sentence])
        merits[whole] = self._merits(self._pairs.starts(sentence[whole]), ends[whole, 0])
        merits[whole] += self._merits(ends[whole, 1], self._pairs.ends(sentence[whole]))
        return merits
