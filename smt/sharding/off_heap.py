"""Data as large as a corpus, kept in temporary files that have no name.

Such a file vanishes with the last object that uses it, or with the process. Small data never
reaches the disk. A command says once, with `off_heap`, where the files go and how much of them may
be resident.
"""

import json
import mmap
import pickle
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TypeVar, overload

import numpy as np
import xxhash
from numpy.typing import DTypeLike

from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.runtime import Runtime
from decoder.files import mapped_pages
from smt.sharding.disk_arrays import even_runs

Item = TypeVar("Item")

LARGEST_IN_MEMORY = 1 << 20  # In bytes.
ITEMS_AT_ONCE = 1 << 13
VALUES_AT_ONCE = 1 << 20

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def off_heap(runtime: Runtime) -> Iterator[None]:
    """Put the files in the runtime's temporary folder, and release mapped pages near its budget."""
    token = _folder.set(runtime.temp_dir)
    try:
        with mapped_pages.resident_within(runtime.memory):
            yield
    finally:
        _folder.reset(token)


def _temporary_file(owner: object) -> IO[bytes]:
    # The folder may be part of an output that does not exist yet.
    wanted = _folder.get()
    folder = (
        str(next(filter(Path.is_dir, [wanted, *wanted.absolute().parents]))) if wanted else None
    )
    file = SpooledTemporaryFile(LARGEST_IN_MEMORY, dir=folder)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


class RaggedWriter:
    """Collects rows in a file, and then maps them. Only their offsets stay in memory."""

    def __init__(self, dtype: DTypeLike = np.int32) -> None:
        self._dtype, self._file = dtype, _temporary_file(self)
        self._lengths = [np.empty(0, np.int64)]

    def append(self, rows: Ragged) -> None:
        self._file.write(np.ascontiguousarray(rows.values, self._dtype).data)
        self._lengths.append(rows.lengths)

    def mapped(self) -> Ragged:
        size = self._file.tell()
        self._file.seek(0)
        if size <= LARGEST_IN_MEMORY:
            values = np.frombuffer(bytearray(self._file.read()), self._dtype)
        else:
            mapping = mmap.mmap(self._file.fileno(), size)
            mapped_pages.register(mapping)
            values = np.frombuffer(mapping, self._dtype)
        return Ragged(values, offsets_of(np.concatenate(self._lengths)))


def mapped_rows(parts: Iterable[Ragged], dtype: DTypeLike = np.int32) -> Ragged:
    """Like `Ragged.joined`, with only one part in memory at a time."""
    writer = RaggedWriter(dtype)
    for part in parts:
        writer.append(part)
    return writer.mapped()


def row_runs(*columns: Ragged) -> list[tuple[int, int]]:
    """Cut the rows into (start, stop) runs that are small enough to work on in memory."""
    sizes = np.sum([column.lengths for column in columns], axis=0)
    return even_runs(sizes, sizes.sum() // VALUES_AT_ONCE + 1) if len(sizes) else []


def mapped_take(rows: Ragged, numbers: Array) -> Ragged:
    """Like `rows.take(numbers)`, with the result in a file."""
    parts = np.array_split(numbers, len(rows.values) // VALUES_AT_ONCE + 1)
    return mapped_rows(map(rows.take, parts), rows.values.dtype)


def mapped_lookup(rows: Ragged, table: Array) -> Ragged:
    """The rows with `table[value]` in place of each value, in a file."""
    parts = (rows.between(*run) for run in row_runs(rows))
    return mapped_rows((part.with_values(table.take(part.values)) for part in parts), table.dtype)


class Spool(Sequence[Item]):
    """A list that is kept in a file, in blocks. It is quick to read in order, and slow at random.

    Its items are whatever JSON can hold, or named tuples of that.
    """

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file = _temporary_file(self)
        self._offsets = [0]  # Where each full block starts in the file, and where the last ends.
        self._tail: list[Item] = []  # The items after the last full block.
        self._last_read: tuple[int, list[Item]] = -1, []
        self.extend(items)

    def extend(self, items: Iterable[Item]) -> None:
        remaining = iter(items)
        while more := list(islice(remaining, ITEMS_AT_ONCE - len(self._tail))):
            self._tail += more
            if len(self._tail) == ITEMS_AT_ONCE:
                self._file.seek(self._offsets[-1])
                self._file.write(pickle.dumps(self._tail))
                self._offsets.append(self._file.tell())
                self._tail = []

    def clear(self) -> None:
        self._file.truncate(0)
        self._offsets, self._tail, self._last_read = [0], [], (-1, [])

    def blocks(self) -> Iterator[list[Item]]:
        """The items in order. Spools of equal length are cut at the same places."""
        return filter(None, map(self._block, range(len(self._offsets))))

    def digest(self) -> str:
        """Stands for the items in a `fingerprint`."""
        digest = xxhash.xxh3_128()
        for block in self.blocks():
            digest.update(json.dumps(block).encode())
        return digest.hexdigest()

    def __len__(self) -> int:
        return (len(self._offsets) - 1) * ITEMS_AT_ONCE + len(self._tail)

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self.blocks())

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        block, place = divmod(range(len(self))[index], ITEMS_AT_ONCE)
        return self._block(block)[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Spool) and list(self) == list(other)

    def _block(self, number: int) -> list[Item]:
        if number == len(self._offsets) - 1:
            return self._tail
        if number != self._last_read[0]:
            start, stop = self._offsets[number : number + 2]
            self._file.seek(start)
            self._last_read = number, pickle.loads(self._file.read(stop - start))
        return self._last_read[1]
