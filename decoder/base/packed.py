"""Unsigned integers in as few bits as they need. Kernels read them with `common/packed.h`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder import _native
from decoder.base.ragged import Array

PADDING = 8  # Eight bytes are read at once, so the array ends with this many spare bytes.
WIDEST_FIELD = 57


def width_for(highest: int) -> int:
    """The bits that a field needs to hold the values from 0 to `highest`."""
    return max(int(highest), 0).bit_length()


def packed_size(rows: int, widths: Sequence[int]) -> int:
    return (rows * sum(widths) + 7) // 8 + PADDING


@dataclass(frozen=True, eq=False)
class Packed:
    """Rows of one or more fields, each of a fixed width, with no gaps between them."""

    bytes: Array
    rows: int
    widths: tuple[int, ...]

    @classmethod
    def of(cls, values: Array, widths: Sequence[int] | None = None) -> Self:
        """`values` has a column for each field, or is flat. By default the widths just suffice."""
        fields = np.ascontiguousarray(values[:, None] if values.ndim == 1 else values, np.int64)
        if widths is None:
            widths = list(map(width_for, fields.max(axis=0, initial=0)))
        return cls(_native.pack_rows(fields, widths), len(fields), tuple(widths))

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: Array | slice) -> Array:
        return self.field(0, rows)

    def field(self, number: int, rows: Array | slice = slice(None)) -> Array:
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(self.rows))
        return _native.unpack_field(self, number, np.ascontiguousarray(rows, np.int64))
