"""Folders of memory-mapped arrays, with a header that names their format and version."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from mmap import mmap
from pathlib import Path
from tokenize import TokenError
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from decoder.base.packed import PADDING, WIDEST_FIELD, Packed, packed_size
from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Vocabulary
from decoder.files import array_damage, mapped_pages
from decoder.files.array_damage import check_ascending, check_fit, damage_in
from decoder.files.manifest import RESTORE, DamageError
from decoder.files.versions import reader_for

HEADER = "format.json"

_Stored = TypeVar("_Stored")


class PackedWriter:
    """Packs a large array part by part. At the end, pass the writer to `save_arrays`."""

    def __init__(self, folder: Path, name: str, widths: Sequence[int]) -> None:
        self.rows, self.widths = 0, tuple(widths)
        self._path = array_file(folder, name)
        self._waiting: Array = np.empty((0, len(widths)), np.int64)

    def append(self, part: Array) -> None:
        self.rows += len(part)
        rows = np.concatenate([self._waiting, part.reshape(-1, len(self.widths))], dtype=np.int64)
        # Eight rows always end at the end of a byte.
        whole, self._waiting = np.split(rows, [len(rows) // 8 * 8])
        _write(self._path, Packed.of(whole, self.widths).bytes[:-PADDING], append=True)

    def finish(self) -> None:
        _write(self._path, Packed.of(self._waiting, self.widths).bytes, append=True)


Storable = Array | Ragged | Vocabulary | Packed | PackedWriter


def save_arrays(
    folder: Path,
    kind: str,
    version: int,
    arrays: Mapping[str, Storable],
    **details: Any,
) -> None:
    folder.mkdir(exist_ok=True)
    for name, stored in arrays.items():
        if isinstance(stored, Packed | PackedWriter):
            details[name] = {"rows": stored.rows, "widths": stored.widths}
        if isinstance(stored, PackedWriter):
            stored.finish()
        elif isinstance(stored, Ragged | Vocabulary):
            rows = stored.spellings if isinstance(stored, Vocabulary) else stored
            _write(array_file(folder, f"{name}.offsets"), rows.offsets)
            _write(array_file(folder, name), rows.values)
        else:
            _write(array_file(folder, name), stored.bytes if isinstance(stored, Packed) else stored)
    header = {"kind": kind, "version": version, **details}
    (folder / HEADER).write_text(json.dumps(header, indent=2) + "\n", encoding="utf-8")


def append_arrays(folder: Path, **arrays: Array | Ragged) -> None:
    """Add rows to arrays, to write them in parts. A `Ragged` must have been saved before."""
    for name, rows in arrays.items():
        values = rows.values if isinstance(rows, Ragged) else rows
        before = _write(array_file(folder, name), values, append=True)
        if isinstance(rows, Ragged):
            _write(array_file(folder, f"{name}.offsets"), rows.offsets[1:] + before, append=True)


def array_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.npy"


def _write(path: Path, array: Array, *, append: bool = False) -> int:
    """Write or extend an npy file, and return the number of rows that it held before.

    `np.save` would not do, because it does not say when the cause of a failure is a full disk.
    """
    before, shape, append = 0, array.shape, append and path.exists()
    with path.open("r+b" if append else "wb") as file:
        if append:
            npy.read_magic(file)
            before = npy.read_array_header_1_0(file)[0][0]
            shape = (before + len(array), *shape[1:])
            file.seek(0)
        # numpy pads the header so that it keeps its size as the rows grow.
        header = {"descr": array.dtype.str, "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(file, header)
        file.seek(0, os.SEEK_END)
        file.write(array.ravel().data)
    return before


class StoredArrays:
    """Opens arrays, and checks what takes no longer for a large array: its type, shape and ends."""

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder = folder
        try:
            self.details: dict[str, Any] = json.loads((folder / HEADER).read_bytes())
        except (OSError, ValueError):
            raise DamageError(f"{folder / HEADER} is missing or cut short; {RESTORE}") from None
        if not isinstance(self.details, dict) or self.details.get("kind") != kind:
            raise self.wrong_header(kind)

    def wrong_header(self, expected: str) -> DamageError:
        return DamageError(f"{self._folder / HEADER} describes no {expected}; {RESTORE}")

    def array(
        self,
        name: str,
        dtype: DTypeLike | None = None,
        shape: tuple[int | None, ...] | None = None,
        *,
        scattered: bool = False,
    ) -> Array:
        """Map an array. In `shape`, None stands for any size.

        Pass `scattered` if even a short input reads from all over the array.
        """
        path = array_file(self._folder, name)
        try:
            mapped = npy.open_memmap(str(path), mode="r")  # numpy would resolve a Path, slowly.
        # numpy parses the header as Python source, so damage can raise any of these.
        except (OSError, ValueError, OverflowError, SyntaxError, TokenError, TypeError):
            raise DamageError(f"{path} is missing or cut short; {RESTORE}") from None
        is_whole = mapped.offset + mapped.nbytes == path.stat().st_size
        is_plain = mapped.flags.c_contiguous and mapped.flags.aligned
        has_type = dtype is None or (np.issubdtype(mapped.dtype, dtype) and mapped.dtype.isnative)
        if not (is_whole and is_plain and has_type and _has_shape(mapped, shape)):
            raise DamageError(f"{path} holds the wrong kind of array; {RESTORE}")
        mapping = cast(mmap, mapped.base)
        mapped_pages.register(mapping)
        array_damage.register(mapping, mapped, path)
        if scattered:
            mapped_pages.prefer_huge(mapping)
        return np.asarray(mapped)

    def offsets(self, name: str, into: Array) -> Array:
        """Map the offsets that cut the rows of `into` into runs."""
        offsets = self.array(name, np.int64, (None,))
        if not len(offsets) or offsets[0]:
            raise damage_in(offsets)
        check_fit(offsets[-1] == len(into), offsets, into)
        return offsets

    def ragged(self, name: str, dtype: DTypeLike | None = None) -> Ragged:
        values = self.array(name, dtype, None if dtype is None else (None,))
        return Ragged(values, self.offsets(f"{name}.offsets", values))

    def packed(self, name: str, fields: int = 1, *, scattered: bool = False) -> Packed:
        match self.details[name]:
            case {"rows": int(rows), "widths": [*widths]} if (
                rows >= 0
                and len(widths) == fields
                and all(isinstance(width, int) and 0 <= width <= WIDEST_FIELD for width in widths)
            ):
                shape = (packed_size(rows, widths),)
                stored = self.array(name, np.uint8, shape, scattered=scattered)
                return Packed(stored, rows, tuple(widths))
        raise self.wrong_header(f"packed array '{name}'")

    def vocabulary(self, name: str) -> Vocabulary:
        return _StoredVocabulary(self.ragged(name, np.uint8))


def _has_shape(array: Array, shape: tuple[int | None, ...] | None) -> bool:
    return shape is None or (
        array.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True))
    )


class _StoredVocabulary(Vocabulary):
    """The methods that go through all the words also check them, which loading does not."""

    def words(self) -> list[str]:
        with self._checked():
            return super().words()

    def containing(self, characters: bytes) -> dict[int, str]:
        with self._checked():
            return super().containing(characters)

    @contextmanager
    def _checked(self) -> Iterator[None]:
        check_ascending(self.spellings.offsets)
        try:
            yield
        except UnicodeDecodeError:
            raise damage_in(self.spellings.values) from None


@dataclass(frozen=True)
class ArrayFormat(Generic[_Stored]):
    """A kind of array folder, with a reader for each of its format versions."""

    kind: str
    readers: Mapping[int, Callable[[StoredArrays], _Stored]]

    def open(self, folder: Path) -> _Stored:
        stored = StoredArrays(folder, self.kind)
        read = reader_for(folder / HEADER, stored.details.get("version"), self.readers)
        try:
            return read(stored)
        except KeyError as key:
            raise DamageError(f"{folder / HEADER} lacks the key {key}; {RESTORE}") from None

    def save(self, folder: Path, arrays: Mapping[str, Storable], **details: Any) -> None:
        save_arrays(folder, self.kind, max(self.readers), arrays, **details)
