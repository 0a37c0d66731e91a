"""The joint model in search. It runs on arrays and needs no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from decoder import Array, Batch, Extension, Runtime, UserError
from neural_features.nnjm import _native
from neural_features.nnjm.contexts import affiliations, windows, with_end
from neural_features.nnjm.options import (
    FORMAT_VERSION,
    SOURCE_WORDS_FILE,
    TARGET_WORDS_FILE,
    WEIGHTS_FILE,
)
from neural_features.word_ids import END, MASKED, START, UNKNOWN, WordIds


class NnjmFeature:
    """Scores the unnormalised log probability, and the number of words outside the vocabulary."""

    score_count = 2
    exact_keys = True

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        if options.get("format") != FORMAT_VERSION:
            raise UserError(f"{folder} has a format that this release lacks; upgrade hybrid-smt")
        try:
            weights = load_file(folder / WEIGHTS_FILE)
            self._source_ids = WordIds.open(folder / SOURCE_WORDS_FILE)
            self._target_ids = WordIds.open(folder / TARGET_WORDS_FILE)
        except (OSError, ValueError, SafetensorError):
            raise UserError(f"{folder} is missing files or cut short; copy it again") from None
        self._shifts = range(-options["window"], options["window"] + 1)
        self._source_embedding = weights["source_embedding.weight"]
        first = weights["first.weight"].T
        width = self._source_embedding.shape[1]
        self._source_layer, history_layer = np.split(first, [len(self._shifts) * width])
        self._first_bias = weights["first.bias"]
        history_layer = history_layer.reshape(options["history"], width, -1)
        nothing = np.empty(0, np.float32)
        self._scorer = _native.JointScorer(
            # What each word adds to the first layer from each place in the history.
            np.ascontiguousarray(weights["target_embedding.weight"] @ history_layer),
            weights.get("second.weight", nothing),
            weights.get("second.bias", nothing),
            weights["output.weight"],
            weights["output.bias"],
            runtime.threads,
        )

    def start(self, batch: Batch) -> Array:
        source, options = with_end(self._source_ids.encode(batch.source)), batch.options
        vectors = self._source_embedding[windows(source, self._shifts)]
        source_sums = vectors.reshape(len(vectors), -1) @ self._source_layer + self._first_bias

        words = self._target_ids.encode(options.target)
        lengths = options.stop - options.start
        within = affiliations(words, lengths, options.source_links, options.target_links)
        positions = (source.offsets[options.sentence] + options.start)[words.rows] + within
        ends = source.offsets[options.sentence + 1] - 1
        self._unknown_counts = words.with_values(words.values == UNKNOWN).sums().astype(np.float32)
        self._scorer.start(
            source_sums, words, positions.astype(np.int32), ends.astype(np.int32), END
        )
        return np.full(len(batch.source), self._scorer.history_of_only(START))

    def estimate(self, options: Array) -> Array:
        parents = np.full(len(options), self._scorer.history_of_only(MASKED))
        return self.extend(parents, options, np.zeros(len(options), bool)).scores

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        scores, histories = self._scorer.extend(parents, options, is_final)
        both = np.column_stack([scores, self._unknown_counts[options]])
        return Extension(both, histories, histories[:, None])
