"""The files of a trained encoder-decoder. Reading them needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import numpy as tensors

from decoder import Array
from neural_features.common.stored import WEIGHTS_FILE, StoredWeights
from neural_features.common.versions import reader_for, reading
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


def save(folder: Path, weights: Mapping[str, Array], subwords: Subwords) -> None:
    arrays = {**weights, _IDS: subwords.ids, _SOURCE_IDS: subwords.of_source}
    (folder / WEIGHTS_FILE).write_bytes(tensors.save(arrays))
    (folder / _SUBWORDS_FILE).write_bytes(subwords.model)


def load(folder: Path, stated: Mapping[str, Any]) -> StoredSeq2seq:
    read = reader_for(folder, stated.get("format"), _READERS)
    known = {name: value for name, value in stated.items() if name in Options.model_fields}
    return read(folder, known)


def read_files(folder: Path) -> tuple[StoredWeights, Subwords]:
    """The files of every version so far. Version 1 lists no subwords of the source."""
    weights = StoredWeights(folder / WEIGHTS_FILE)
    ids, of_source = weights[_IDS], weights.pop(_SOURCE_IDS, np.empty(0, np.int64))
    del weights[_IDS]
    with reading(folder / _SUBWORDS_FILE) as path:
        return weights, Subwords(path.read_bytes(), ids, len(weights["bias"]), of_source)


def _read_version_1(folder: Path, known: dict[str, Any]) -> StoredSeq2seq:
    return _read_version_2(folder, {"precision": "float32", **known})


def _read_version_2(folder: Path, known: dict[str, Any]) -> StoredSeq2seq:
    return StoredSeq2seq(folder, *read_files(folder), Options.parse(known, lambda _: str(folder)))


_READERS = {1: _read_version_1, 2: _read_version_2}
