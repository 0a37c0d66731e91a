"""The maximum-entropy model of joins (Xiong et al. 2006).

    p(straight or inverted | left block, right block) ∝ exp(Σ_k θ_ko)

The features k are the first and last words of both blocks in both languages, singly and in pairs.
"""

import numpy as np

from decoder import Array, Batch, Extension, Joins, Leaves
from neural_features.common.stored import StoredNetwork
from neural_features.reordering.boundary_words import edge_words, hashed_features
from neural_features.reordering.joins.blocks import (
    NodeStates,
    Sentences,
    joined_edges,
    left_and_right,
    order_scores,
)
from neural_features.reordering.transitions import ORIENTATIONS

WEIGHTS = "joins.weights"


def block_features(sentences: Sentences, joins: Joins, edges: Array, buckets: int) -> Array:
    """`edges` has the edge words of the translations of the joins' parts."""
    bounds = joins.start, joins.middle - 1, joins.middle, joins.stop - 1
    sources = np.hsplit(sentences.words_at(joins.sentence, *bounds), 2)
    left, right = (
        np.hstack([source, edges[part]]).astype(np.uint64)
        for source, part in zip(sources, left_and_right(joins), strict=True)
    )
    return hashed_features(left, right, buckets)


class MaxentJoins:
    score_count = ORIENTATIONS
    exact_keys = True
    proposals = 1

    def __init__(self, stored: StoredNetwork) -> None:
        self._stored, self._weights = stored, stored.weights[WEIGHTS]

    def leaves(self, batch: Batch) -> Leaves:
        self._sentences = Sentences(self._stored.source_ids.encode(batch.source))
        self._edges = NodeStates(edge_words(self._stored.target_ids.encode(batch.options.target)))
        count = len(batch.options)
        return Leaves(np.zeros((count, self.score_count)), np.arange(count))

    def join(self, joins: Joins) -> Extension:
        features = block_features(self._sentences, joins, self._edges.rows, len(self._weights))
        logits = self._weights.take(features.T, axis=0).sum(axis=0)
        edges = joined_edges(self._edges.rows, joins)
        return Extension(
            order_scores(logits, joins, self.score_count), self._edges.add(edges), edges
        )
