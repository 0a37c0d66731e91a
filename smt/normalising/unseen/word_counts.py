"""How often words occur, stored so that a long list opens at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from decoder.base.ragged import Array
from decoder.files.array_damage import check_fit
from decoder.files.stored_arrays import ArrayFormat, StoredArrays


def hashes_of(words: Sequence[str]) -> Array:
    return np.fromiter((xxh3_64_intdigest(word.encode()) for word in words), np.uint64, len(words))


@dataclass(frozen=True, eq=False)
class WordCounts:
    hashes: Array  # Sorted.
    counts: Array

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        hashes = hashes_of(list(counts))
        order = np.argsort(hashes)
        return cls(hashes[order], np.array(list(counts.values()), np.uint32)[order])

    def look_up(self, hashes: Array) -> Array:
        if not len(self.hashes):
            return np.zeros(len(hashes))
        rows = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        return np.where(self.hashes[rows] == hashes, self.counts[rows], 0.0)

    def save(self, folder: Path) -> None:
        _FORMAT.save(folder, vars(self))

    @staticmethod
    def open(folder: Path) -> "WordCounts":
        return _FORMAT.open(folder)


def _read(stored: StoredArrays) -> WordCounts:
    hashes = stored.array("hashes", np.uint64, (None,))
    counts = stored.array("counts", np.uint32, (None,))
    check_fit(len(hashes) == len(counts), hashes, counts)
    return WordCounts(hashes, counts)


_FORMAT = ArrayFormat("word counts", {1: _read})
