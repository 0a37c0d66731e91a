"""Folders of memory-mapped arrays, with a header that names their format and version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from decoder.errors import UserError
from decoder.ragged import Array, Ragged
from decoder.vocabulary import Vocabulary

HEADER = "format.json"


def check_version(path: Path, found: object, supported: int) -> None:
    if found != supported:
        raise UserError(
            f"{path} has format version {found}, and this release reads version {supported}; "
            "upgrade hybrid-smt"
        )


def save_arrays(
    folder: Path,
    kind: str,
    version: int,
    arrays: Mapping[str, Array | Ragged | Vocabulary],
    **details: Any,
) -> None:
    folder.mkdir(exist_ok=True)
    for name, stored in arrays.items():
        rows = stored.spellings if isinstance(stored, Vocabulary) else stored
        if isinstance(rows, Ragged):
            np.save(folder / f"{name}.offsets.npy", rows.offsets)
        np.save(folder / f"{name}.npy", rows.values if isinstance(rows, Ragged) else rows)
    header = {"kind": kind, "version": version, **details}
    (folder / HEADER).write_text(json.dumps(header, indent=2) + "\n", encoding="utf-8")


class StoredArrays:
    def __init__(self, folder: Path, kind: str, version: int) -> None:
        self._folder = folder
        try:
            self.details: dict[str, Any] = json.loads((folder / HEADER).read_bytes())
        except (OSError, ValueError):
            self.details = {}
        if self.details.get("kind") != kind:
            raise UserError(f"{folder} is missing or holds no {kind}; restore it or train it again")
        check_version(folder, self.details.get("version"), version)

    def array(self, name: str) -> Array:
        path = self._folder / f"{name}.npy"
        try:
            return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        except (OSError, ValueError, EOFError):
            raise UserError(f"{path} is missing or cut short; copy the folder again") from None

    def ragged(self, name: str) -> Ragged:
        return Ragged(self.array(name), self.array(f"{name}.offsets"))

    def vocabulary(self, name: str) -> Vocabulary:
        return Vocabulary(self.ragged(name))
