"""Scoring a chart's phrases and joins with a trained recursive network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from decoder import Array, Batch, Extension, Joins, Leaves, Runtime
from neural_features.common.stored import StoredNetwork
from neural_features.kernels import _native
from neural_features.phrase_vectors.encoding import tanh_layer
from neural_features.phrase_vectors.phrases import mean_vectors
from neural_features.reordering.boundary_words import edge_words
from neural_features.reordering.joins.blocks import (
    NodeStates,
    Sentences,
    joined_edges,
    left_and_right,
    side_by_side,
)
from neural_features.reordering.recursive.inputs import (
    INVERTED,
    LEAF,
    STRAIGHT,
    seam_words,
    split_words,
    word_pairs,
    words_around,
)


class Feature:
    """The scores are the merit, minus the expected mistakes, and minus the expected disorder."""

    score_count = 3
    exact_keys = False
    proposals = 1

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        self._stored = StoredNetwork.open(folder, options)
        weights = self._stored.weights
        self._source, self._target = weights["source"], weights["target"]
        self._leaf = tanh_layer(weights, "leaf")
        # These lists have a layer for each type of node.
        self._outputs = [_linear(part) for part in np.split(weights["output"], 3)]
        self._joins = list(
            map(_linear, *(np.split(weights[f"join.{name}"], 2) for name in ("weight", "bias")))
        )
        self._is_recurrent = "split.weight" in weights
        if self._is_recurrent:
            self._splits = [_linear(part) for part in np.split(weights["split.weight"], 2)]
            self._seam = _linear(weights["seam.weight"])

    def leaves(self, batch: Batch) -> Leaves:
        stored, options = self._stored, batch.options
        self._sentences = Sentences(stored.source_ids.encode(batch.source))
        target = stored.target_ids.encode(options.target)
        around = words_around(self._sentences, options.sentence, options.start, options.stop)
        inputs = [
            mean_vectors(self._source, stored.source_ids.encode(batch.source_phrases())),
            mean_vectors(self._target, target),
            side_by_side(self._source, around),
            side_by_side(self._target, edges := edge_words(target)),
        ]
        vectors = self._leaf(np.hstack(inputs))
        self._vectors, self._edges = NodeStates(vectors), NodeStates(edges)
        return Leaves(self._scores(vectors, LEAF, 0), np.arange(len(vectors)))

    def join(self, joins: Joins) -> Extension:
        scores = np.empty((len(joins), self.score_count), np.float32)
        handles = np.empty(len(joins), np.int64)
        for kind in (STRAIGHT, INVERTED):
            if len(rows := np.flatnonzero(joins.inverted == kind)):
                scores[rows], handles[rows] = self._join_alike(joins.take(rows), kind)
        return Extension(scores, handles, np.zeros((len(joins), 0), np.int64))

    def _join_alike(self, joins: Joins, kind: int) -> tuple[Array, Array]:
        parts = side_by_side(self._vectors.rows, np.stack(left_and_right(joins), 1))
        sums = self._joins[kind](parts)
        if self._is_recurrent:
            words, rows = split_words(self._sentences, joins)
            sums += self._splits[kind](side_by_side(self._source, words)).take(rows, axis=0)
            seams = side_by_side(self._target, seam_words(joins, self._edges.rows))
            self._seam(seams, out=sums, add=True)
        vectors = np.tanh(sums, out=sums)
        self._edges.add(joined_edges(self._edges.rows, joins))
        return self._scores(vectors, kind, word_pairs(joins)), self._vectors.add(vectors)

    def _scores(self, vectors: Array, kind: int, pairs: Array | int) -> Array:
        merit, log_mistakes, disorder = self._outputs[kind](vectors).T
        wrong_share = (1 + np.tanh(disorder / 2)) / 2  # The logistic function, without overflow.
        return np.stack([merit, -np.exp(log_mistakes), -pairs * wrong_share], 1)


def _linear(weight: Array, bias: Array | None = None) -> _native.Linear:
    return _native.Linear(weight, bias, "float32")
