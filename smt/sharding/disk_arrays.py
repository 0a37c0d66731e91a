"""Arrays in temporary files, which shards hand to each other by name.

The files are read and written rather than mapped. That way they take no memory between uses, and
a full disk raises an error that can be reported.
Every attempt at a shard writes new files, so a worker that dies leaves nothing half done.
"""

import math
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged, offsets_of


@dataclass(frozen=True)
class DiskArray:
    """The rows from `start` to `stop` of a file."""

    path: Path
    dtype: np.dtype[Any]
    row_shape: tuple[int, ...]
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def between(self, start: int, stop: int) -> "DiskArray":
        return replace(self, start=self.start + start, stop=min(self.start + stop, self.stop))

    def read(self) -> Array:
        return read_joined([self])


@dataclass(frozen=True, eq=False)
class DiskRagged:
    values: DiskArray
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> DiskArray:
        return self.values.between(int(self.offsets[row]), int(self.offsets[row + 1]))

    def between(self, start: int, stop: int) -> "DiskRagged":
        offsets = self.offsets[start : stop + 1]
        values = self.values.between(int(offsets[0]), int(offsets[-1]))
        return DiskRagged(values, offsets - offsets[0])

    def read(self) -> Ragged:
        return Ragged(self.values.read(), self.offsets)


def read_joined(parts: Sequence[DiskArray], spare_rows: int = 0) -> Array:
    joined = np.empty((sum(map(len, parts)) + spare_rows, *parts[0].row_shape), parts[0].dtype)
    row_bytes = joined.itemsize * math.prod(joined.shape[1:])
    rest = joined.reshape(-1).view(np.uint8).data
    for part in filter(len, parts):
        size = len(part) * row_bytes
        with part.path.open("rb") as file:
            file.seek(part.start * row_bytes)
            if file.readinto(rest[:size]) != size:
                raise UserError(f"the temporary file {part.path} was cut short; run this again")
        rest = rest[size:]
    return joined


def spill_columns(folder: Path, parts: Iterable[Sequence[Array]]) -> list[DiskRagged]:
    """Write a stream of parts, each of which holds one array for each column, to disk.

    Returns a `DiskRagged` for each column, with a row for each part. `parts` must not be empty.
    """
    lengths = []
    with ExitStack() as stack:
        files: list[IO[bytes]] = []
        for arrays in parts:
            if not files:
                columns = [
                    DiskArray(folder / uuid.uuid4().hex, array.dtype, array.shape[1:], 0, 0)
                    for array in arrays
                ]
                files = [stack.enter_context(column.path.open("wb")) for column in columns]
            for file, array in zip(files, arrays, strict=True):
                file.write(array.ravel().data)
            lengths.append(list(map(len, arrays)))
    return [
        DiskRagged(replace(column, stop=sum(sizes)), offsets_of(sizes))
        for column, sizes in zip(columns, zip(*lengths, strict=True), strict=True)
    ]


def spill(folder: Path, *arrays: Array) -> list[DiskArray]:
    return [column.values for column in spill_columns(folder, [arrays])]


def spill_ragged(folder: Path, rows: Ragged) -> DiskRagged:
    return DiskRagged(spill(folder, rows.values)[0], rows.offsets)


def discard(arrays: Iterable[DiskArray | DiskRagged]) -> None:
    for array in arrays:
        (array.values if isinstance(array, DiskRagged) else array).path.unlink()


def by_bucket(spills: Sequence[DiskRagged]) -> Iterator[list[DiskArray]]:
    """Regroup spills that each have a row per bucket: yield a bucket's row from every spill."""
    return ([spilled[bucket] for spilled in spills] for bucket in range(len(spills[0])))


def into_buckets(bucket: Array, count: int) -> tuple[Array, Array]:
    """Return the order that sorts rows stably by bucket, and the offsets of the buckets."""
    order = np.argsort(bucket.astype(np.min_scalar_type(count)), kind="stable")
    return order, offsets_of(np.bincount(bucket, minlength=count))


def even_runs(weights: Array, count: int) -> list[tuple[int, int]]:
    """Cut the items into at most `count` non-empty (start, stop) runs of about equal weight."""
    ends = np.cumsum(weights)
    cuts = np.searchsorted(ends, ends[-1] / count * np.arange(1, count), side="right")
    return list(pairwise(np.unique([0, *cuts, len(weights)]).tolist()))
