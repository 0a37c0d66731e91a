"""Rows of unequal length, held as two flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

_ROWS_AT_ONCE = 1 << 16


def offsets_of(lengths: ArrayLike) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row `i` is `values[offsets[i] : offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]], dtype: DTypeLike = np.int32) -> Self:
        rows = list(rows)
        return cls(np.fromiter(chain.from_iterable(rows), dtype), offsets_of(list(map(len, rows))))

    @classmethod
    def joined(cls, *parts: "Ragged") -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.values for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def rows(self) -> Array:
        """For each value, the number of the row that holds it."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def positions(self) -> Array:
        """For each value, its position within its row."""
        row_starts: Array = np.repeat(self.offsets[:-1], self.lengths)
        positions: Array = np.arange(len(self.values)) - row_starts
        return positions

    def with_values(self, values: Array) -> "Ragged":
        return Ragged(values, self.offsets)

    def take(self, rows: Array) -> "Ragged":
        # The index arrays below take several times the memory of the result, so work in halves.
        if len(rows) > _ROWS_AT_ONCE:
            return Ragged.joined(*map(self.take, np.array_split(rows, 2)))
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = offsets_of(lengths)
        places = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
        return Ragged(self.values[places], offsets)

    def at(self, positions: "Ragged") -> "Ragged":
        """From each row, the values at the positions that the same row of `positions` lists."""
        return positions.with_values(self.values[self.offsets[positions.rows] + positions.values])

    def inverted(self) -> "Ragged":
        """The inverse of each row, which must be a permutation of its positions."""
        inverse = np.empty_like(self.values)
        inverse[self.offsets[self.rows] + self.values] = self.positions
        return self.with_values(inverse)

    def between(self, start: int, stop: int) -> "Ragged":
        """The rows from `start` up to `stop`. Their values are shared, not copied."""
        offsets = self.offsets[start : stop + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def sums(self) -> Array:
        """The sum of each row; values may themselves be vectors."""
        sums = np.zeros((len(self), *self.values.shape[1:]))
        filled = self.lengths > 0
        sums[filled] = np.add.reduceat(self.values, self.offsets[:-1][filled], dtype=np.float64)
        return sums

    def tolist(self) -> list[list[Any]]:
        values, offsets = self.values.tolist(), self.offsets.tolist()
        return [values[start:stop] for start, stop in pairwise(offsets)]
