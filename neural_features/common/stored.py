"""The files of a trained network. Reading them needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file, save

from decoder import Array, UserError
from neural_features.common.versions import damaged_file, reader_for, reading
from neural_features.common.word_ids import WordIds

FORMAT_VERSION = 1
WEIGHTS_FILE = "network.safetensors"
_SOURCE_WORDS_FILE, _TARGET_WORDS_FILE = "source-words.json", "target-words.json"
_LARGEST_WEIGHT = 1e6  # Training gives weights that are far smaller.


@dataclass(frozen=True, eq=False)
class StoredNetwork:
    """A network's weights and vocabularies.

    If the network predicts words, `target_ids` numbers the predicted words, even when those are the
    words of the source language.
    """

    weights: dict[str, Array]
    source_ids: WordIds
    target_ids: WordIds

    def save(self, folder: Path) -> None:
        # safetensors' `save_file` would make the file readable by its owner only.
        (folder / WEIGHTS_FILE).write_bytes(save(self.weights))
        self.source_ids.save(folder / _SOURCE_WORDS_FILE)
        self.target_ids.save(folder / _TARGET_WORDS_FILE)

    @staticmethod
    def open(folder: Path, options: Mapping[str, Any]) -> "StoredNetwork":
        return reader_for(folder, options.get("format"), _READERS)(folder)


class StoredWeights(dict[str, Array]):
    """Weights by name. A weight that a network needs and the file lacks is damage to the file."""

    def __init__(self, path: Path) -> None:
        with reading(path):
            super().__init__(load_file(path))
        self._path = path
        for values in self.values():
            # A NaN fails both comparisons.
            lowest, highest = values.min(initial=0), values.max(initial=0)
            if not (lowest > -_LARGEST_WEIGHT and highest < _LARGEST_WEIGHT):
                raise damaged_file(path, "holds an impossible weight")

    def __missing__(self, name: str) -> Array:
        raise damaged_file(self._path, f"lacks the weight '{name}'")


def misfit(folder: Path) -> UserError:
    return damaged_file(folder / WEIGHTS_FILE, "does not fit the network's options")


def _read_version_1(folder: Path) -> StoredNetwork:
    weights = StoredWeights(folder / WEIGHTS_FILE)
    return StoredNetwork(
        weights,
        _open_words(folder / _SOURCE_WORDS_FILE, weights, "source"),
        _open_words(folder / _TARGET_WORDS_FILE, weights, "target"),
    )


def _open_words(path: Path, weights: Mapping[str, Array], side: str) -> WordIds:
    ids = WordIds.open(path)
    with_a_row_per_word = (
        side,
        f"{side}.words",
        f"{side}.autoencoder.words",
        f"{side}_embedding.weight",
    )
    if any(len(weights[name]) != len(ids) for name in with_a_row_per_word if name in weights):
        raise damaged_file(path, f"does not fit {path.with_name(WEIGHTS_FILE)}")
    return ids


_READERS = {1: _read_version_1}
