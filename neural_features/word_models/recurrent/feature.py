"""A recurrent network in search (Auli and Gao 2014), on the CPU or a GPU."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from decoder import Array, Batch, Extension, Runtime
from neural_features.common.contexts import affiliated_in_batch
from neural_features.common.orientation import AnyFeature, Orientation
from neural_features.common.packed_layers import PackedLayers
from neural_features.common.placement import runs_on_gpu
from neural_features.common.prefixes import Prefixes
from neural_features.common.stored import StoredNetwork
from neural_features.common.word_ids import END, MASKED, START, unknown_counts
from neural_features.word_models.recurrent.on_cpu import CpuSlots
from neural_features.word_models.recurrent.slots import Slots, SourceVectors
from neural_features.word_models.source_side import SourceSide


class RecurrentFeature:
    """Scores the unnormalised log probability, and the number of words outside the vocabulary.

    A handle is a node of the prefix tree, and the node's slot holds the cells' memory.
    """

    score_count = 2
    exact_keys = False

    def __init__(self, stored: StoredNetwork, slots: Slots) -> None:
        self._slots, self._target_ids = slots, stored.target_ids
        window_layer = stored.weights.get("from_window.weight")
        self._source = None if window_layer is None else SourceSide(stored, window_layer)

    def with_proposals(self, options: Mapping[str, Any]) -> Self:
        if "proposals" in options:  # Networks of release 0.1 follow the search's setting.
            self.proposals = options["proposals"]
        return self

    def start(self, batch: Batch) -> Array:
        words = self._target_ids.encode(batch.options.target)
        self._unknown_counts = unknown_counts(words)
        # The batch's words get new, dense ids, so that gates are computed only for these words.
        reserved = np.arange(MASKED + 1)
        distinct, ids = np.unique(np.append(reserved, words.values), return_inverse=True)
        self._words = words.with_values(ids[len(reserved) :])
        self._source_rows, self._end_rows = affiliated_in_batch(batch)

        origins, source = np.zeros(len(batch.source), np.int64), None
        if self._source:
            origins = np.arange(len(batch.source))
            source = SourceVectors(
                self._source.sentence_vectors(batch.source), self._source.window_sums(batch.source)
            )
        self._prefixes = Prefixes()
        self._roots = self._prefixes.roots(origins.max(initial=0) + 1)
        self._slots.start(distinct, source, len(self._roots))
        self._option_roots = origins[batch.options.sentence]
        return self._prefixes.children(origins, np.full(len(origins), START))

    def estimate(self, options: Array) -> Array:
        parents = self._prefixes.children(
            self._option_roots[options], np.full(len(options), MASKED)
        )
        return self.extend(parents, options, np.zeros(len(options), bool)).scores

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        phrases, rows = (
            self._words.with_values(values).take(options)
            for values in (self._words.values, self._source_rows)
        )
        nodes, before = self._prefixes.walk(parents, phrases, self._compute)
        final = np.flatnonzero(is_final)
        self._compute(nodes[final])
        scores = self._slots.scores(
            self._prefixes.slot[np.append(before, nodes[final])],
            np.append(phrases.values, np.full(len(final), END)),
            np.append(rows.values, self._end_rows[options[final]]),
        )
        totals = np.bincount(np.append(phrases.rows, final), scores, len(options))
        all_scores = np.column_stack([totals, self._unknown_counts[options]])
        return Extension(all_scores, nodes, self._prefixes.last_words[nodes])

    def keep(self, handles: Array) -> None:
        self._slots.keep(self._prefixes.keep(np.append(self._roots, handles)))

    def _compute(self, nodes: Array) -> None:
        prefixes = self._prefixes
        nodes = prefixes.without_slots(nodes)
        parents, nodes = np.divmod(
            np.sort(prefixes.slot[prefixes.parent[nodes]] * prefixes.size + nodes), prefixes.size
        )
        first = prefixes.assign_slots(nodes).start
        self._slots.fill(first, parents, prefixes.last_words[nodes, -1], prefixes.origin[nodes])


def slots_for(
    folder: Path, stored: StoredNetwork, options: Mapping[str, Any], runtime: Runtime
) -> Slots:
    if not runs_on_gpu(runtime):
        # Networks that state no precision were trained before there was a choice.
        layers = PackedLayers(folder, stored.weights, options.get("precision", "float32"))
        return CpuSlots(layers, options["cell"], runtime.threads)
    from neural_features.training.devices import torch_device
    from neural_features.word_models.recurrent.on_gpu import GpuSlots

    return GpuSlots(stored.weights, options["cell"], torch_device(runtime))


def load(folder: Path, options: Mapping[str, Any], runtime: Runtime) -> AnyFeature:
    stored = StoredNetwork.open(folder, options)
    feature = RecurrentFeature(stored, slots_for(folder, stored, options, runtime))
    return Orientation.of(options).apply(feature.with_proposals(options))
