"""Applying a saved encoder aligner."""

import json
from pathlib import Path

import numpy as np
from torch import Tensor

from decoder import Array, Ragged, Runtime, Text
from neural_features.common.versions import reader_for, reading
from neural_features.pretrained.aligning.encoder import Encoder
from neural_features.pretrained.aligning.pairs import LEAST_PROBABILITY, EncodedPairs
from neural_features.pretrained.options import AlignerOptions
from neural_features.pretrained.stored import NETWORK_FOLDER, Origin, dtype_for
from neural_features.training.devices import torch_device
from smt import Links, Predictions, progress

FORMAT_FILE, FORMAT_VERSION = "format.json", 1
_WORDS_AT_ONCE = 4000  # On the longer side.
_READERS = {1: Encoder}


class SavedAligner:
    def __init__(self, folder: Path, options: AlignerOptions, runtime: Runtime) -> None:
        self._folder, self._prior_weight, self._runtime = folder, options.prior, runtime
        with reading(folder / FORMAT_FILE) as path:
            version = json.loads(path.read_bytes())["format"]
        read, device = reader_for(folder, version, _READERS), torch_device(runtime)
        origin = Origin(folder / NETWORK_FOLDER)
        self._encoder = read(origin, dtype_for(options.precision, device), device)

    def align(self, source: Text, target: Text) -> Predictions:
        pairs = EncodedPairs(source, target, self._encoder, self._folder, self._runtime)
        forward, reverse = (
            text.ids.with_values(np.full(len(text.ids.values), -1, np.int32))
            for text in (target, source)
        )
        similarities = np.zeros(len(source))
        cells, probabilities = [np.empty((0, 3), int)], [np.empty(0, np.float32)]
        longer = np.maximum(source.ids.lengths, target.ids.lengths)
        with progress("Encoding", int(longer.sum())) as advance:
            for rows in _batches(longer):
                grids = pairs.grids(rows)
                by_source, by_target = grids.posteriors(self._prior_weight)
                _choose(reverse, rows, by_source)
                _choose(forward, rows, by_target.mT)
                similarities[rows] = grids.similarities().cpu().numpy()
                mean = ((by_source + by_target) / 2).clamp(max=1).cpu().numpy()
                pair, i, j = np.nonzero(mean >= LEAST_PROBABILITY)
                cells.append(np.column_stack([rows[pair], i, j]))
                probabilities.append(mean[pair, i, j])
                advance(int(longer[rows].sum()))
        pair, i, j = np.concatenate(cells).T
        order = np.argsort(pair, kind="stable")
        offsets = np.searchsorted(pair[order], np.arange(len(source) + 1))
        candidates = Links(*(Ragged(side[order].astype(np.int32), offsets) for side in (i, j)))
        return Predictions(
            forward, reverse, candidates, np.concatenate(probabilities)[order], similarities
        )


def _batches(lengths: Array) -> list[Array]:
    """The pairs that have words, in batches of similar length."""
    order, batches = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)], []
    while len(order):
        count = max(_WORDS_AT_ONCE // lengths[order[0]], 1)
        batches.append(order[:count])
        order = order[count:]
    return batches


def _choose(choices: Ragged, pairs: Array, posteriors: Tensor) -> None:
    """Give each word of these pairs its likeliest partner, unless it more likely has none."""
    best = posteriors.argmax(2).where(posteriors.amax(2) > 1 - posteriors.sum(2), -1).cpu().numpy()
    words = choices.take(pairs)
    places = choices.offsets[pairs][words.rows] + words.positions
    choices.values[places] = best[words.rows, words.positions]
