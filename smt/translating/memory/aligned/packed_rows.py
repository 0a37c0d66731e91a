"""Rows of unequal length in few bits, which `native/packed_rows.h` reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.packed import Packed
from decoder.base.ragged import Ragged
from decoder.files.array_damage import check_between, check_fit
from decoder.files.stored_arrays import StoredArrays

_HIGHEST = 1 << 48


@dataclass(frozen=True, eq=False)
class PackedRows:
    values: Packed
    offsets: Packed

    @classmethod
    def of(cls, rows: Ragged) -> Self:
        return cls(Packed.of(rows.values), Packed.of(rows.offsets))

    @classmethod
    def mapped(cls, stored: StoredArrays, name: str) -> Self:
        values = stored.packed(name)
        return cls(values, packed_offsets(stored, name, len(values), values.bytes))

    @classmethod
    def read_unpacked(cls, stored: StoredArrays, name: str, dtype: type[np.integer]) -> Self:
        """Pack rows that version 1 stored as plain arrays."""
        rows = stored.ragged(name, dtype)
        for array in (rows.values, rows.offsets):
            check_between(array, 0, _HIGHEST)
        return cls.of(rows)

    def __len__(self) -> int:
        return len(self.offsets) - 1


def packed_offsets(stored: StoredArrays, name: str, size: int, values: np.ndarray) -> Packed:
    """The offsets that cut the `size` values of the array `name` into rows."""
    offsets = stored.packed(f"{name}.offsets")
    check_fit(offsets[-1:].tolist() == [size], offsets.bytes, values)
    return offsets
