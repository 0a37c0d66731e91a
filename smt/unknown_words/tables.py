"""The stored tables from which guesses are made. Each maps a string to weighted strings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Vocabulary
from decoder.files.array_damage import check_ascending, check_between, check_fit
from decoder.files.stored_arrays import ArrayFormat, Storable, StoredArrays

_LARGEST_WEIGHT = 1e12

Rows = Mapping[str, Mapping[str, float]]


class Guess(NamedTuple):
    text: str  # Target tokens, separated by spaces.
    score: float  # From 0 to 1.


def _hash(key: str) -> int:
    return xxh3_64_intdigest(key.encode(errors="surrogatepass"))


@dataclass(frozen=True, eq=False)
class Table:
    """Keys are found by their hashes, so opening a table reads nothing."""

    hashes: Array  # Ascending.
    ids: Ragged  # For each key, its values, heaviest first.
    weights: Array
    vocabulary: Vocabulary

    @classmethod
    def of(cls, rows: Rows) -> Self:
        keys = sorted(rows, key=_hash)
        values = sorted({value for row in rows.values() for value in row})
        ids = {value: number for number, value in enumerate(values)}
        ranked = [sorted(rows[key].items(), key=lambda item: (-item[1], item[0])) for key in keys]
        return cls(
            np.array(list(map(_hash, keys)), np.uint64),
            Ragged.of([ids[value] for value, _ in row] for row in ranked),
            np.array([weight for row in ranked for _, weight in row], np.float32),
            Vocabulary.of(values),
        )

    @cached_property
    def values(self) -> list[str]:
        """The first look-up comes here, and so checks the arrays."""
        check_ascending(self.ids.offsets)
        check_between(self.ids.values, 0, len(self.vocabulary) - 1)
        check_between(self.weights, 0, _LARGEST_WEIGHT)
        return self.vocabulary.words()

    def __getitem__(self, key: str) -> list[tuple[str, float]]:
        """The key's values with their weights, heaviest first. An unknown key has none."""
        values, (entries,) = self.values, self.entries([key])
        weights = self.weights[entries].tolist()
        return [(values[i], w) for i, w in zip(self.ids.values[entries], weights, strict=True)]

    def entries(self, keys: Sequence[str]) -> list[slice]:
        """Where each key's entries lie in `weights` and in the values of `ids`."""
        hashes = np.array(list(map(_hash, keys)), np.uint64)
        starts, stops = (
            self.ids.offsets[self.hashes.searchsorted(hashes, side)].tolist()
            for side in ("left", "right")
        )
        return list(map(slice, starts, stops))


@dataclass(frozen=True)
class Tables:
    translations: Table  # From each source word, in lower case, to its translations.
    relatives: Table  # From a run of letters to the source words that have it.
    pieces: Table  # From a piece of a word to its translation.
    spellings: Table  # From a letter in its context to its transliteration.
    habits: Table  # From a shape of word, or a name's prefix, to what translators do with it.

    def save(self, folder: Path) -> None:
        arrays: dict[str, Storable] = {
            f"{name}.{part}": array
            for name, table in vars(self).items()
            for part, array in ((field.name, getattr(table, field.name)) for field in fields(table))
        }
        _FORMAT.save(folder, arrays)

    @staticmethod
    def open(folder: Path) -> "Tables":
        return _FORMAT.open(folder)


def _read_version_1(stored: StoredArrays) -> Tables:
    def table(name: str) -> Table:
        hashes = stored.array(f"{name}.hashes", np.uint64, (None,))
        ids = stored.ragged(f"{name}.ids", np.int32)
        weights = stored.array(f"{name}.weights", np.float32, (None,))
        check_fit(len(ids) == len(hashes), hashes, ids.offsets)
        check_fit(len(weights) == len(ids.values), weights, ids.values)
        return Table(hashes, ids, weights, stored.vocabulary(f"{name}.vocabulary"))

    return Tables(*(table(field.name) for field in fields(Tables)))


_FORMAT = ArrayFormat("unknown words", {1: _read_version_1})
