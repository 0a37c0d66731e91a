"""The files of a trained encoder-decoder. Reading them needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import numpy as tensors

from decoder import Array, Runtime
from neural_features.common.stored import WEIGHTS_FILE, StoredWeights
from neural_features.common.versions import reader_for, reading
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.subwords import Subwords

# Version 2 adds the reverse direction, the choice of precision, and the methods.
FORMAT_VERSION = 2
_SUBWORDS_FILE, _IDS, _SOURCE_IDS = "subwords.model", "subword_ids", "source_subword_ids"


@dataclass(frozen=True, eq=False)
class StoredSeq2seq:
    folder: Path
    weights: StoredWeights
    subwords: Subwords
    options: Options

    def methods(self, runtime: Runtime) -> Methods:
        methods = Methods(self.options, self.subwords)
        for method in methods:
            method.load(self.folder, runtime)
        return methods


def save(folder: Path, weights: Mapping[str, Array], subwords: Subwords, methods: Methods) -> None:
    arrays = {**weights, _IDS: subwords.ids, _SOURCE_IDS: subwords.of_source}
    (folder / WEIGHTS_FILE).write_bytes(tensors.save(arrays))
    (folder / _SUBWORDS_FILE).write_bytes(subwords.model)
    for method in methods:
        method.save(folder)


def load(folder: Path, stated: Mapping[str, Any]) -> StoredSeq2seq:
    read = reader_for(folder, stated.get("format"), _READERS)
    known = {name: value for name, value in stated.items() if name in Options.model_fields}
    return read(folder, StoredWeights(folder / WEIGHTS_FILE), known)


def _read_version_1(folder: Path, weights: StoredWeights, known: dict[str, Any]) -> StoredSeq2seq:
    weights[_SOURCE_IDS] = np.empty(0, np.int64)
    return _read_version_2(folder, weights, {"precision": "float32", **known})


def _read_version_2(folder: Path, weights: StoredWeights, known: dict[str, Any]) -> StoredSeq2seq:
    ids, of_source, size = weights[_IDS], weights[_SOURCE_IDS], len(weights["bias"])
    del weights[_IDS], weights[_SOURCE_IDS]
    with reading(folder / _SUBWORDS_FILE) as path:
        subwords = Subwords(path.read_bytes(), ids, size, of_source)
    return StoredSeq2seq(folder, weights, subwords, Options.parse(known, lambda _: str(folder)))


_READERS = {1: _read_version_1, 2: _read_version_2}
