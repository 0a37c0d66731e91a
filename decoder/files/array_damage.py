"""Checks on the values of mapped arrays, with errors that name the array's file.

Every mapped array is registered with its file. The file is found again by memory address, so that
neither a slice of the array nor a native kernel has to carry the file's name.
"""

import mmap
import threading
from collections.abc import Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from decoder.base.limits import LARGEST_SCORE
from decoder.base.ragged import Array
from decoder.base.vocabulary import Vocabulary
from decoder.files.manifest import RESTORE, DamageError

_ROWS_AT_ONCE = 1 << 20

_files: WeakKeyDictionary[mmap.mmap, tuple[range, Path]] = WeakKeyDictionary()
_lock = threading.Lock()


def register(mapping: mmap.mmap, array: Array, path: Path) -> None:
    start = _address_of(array)
    with _lock:
        # The range includes its end, so that an empty array has an address too.
        _files[mapping] = range(start, start + array.nbytes + 1), path


def damage_at(address: int) -> DamageError:
    """The error for an impossible value at this address. Native code calls this too."""
    return DamageError(
        f"{_file_at(address)} holds an impossible value, so this file or another in its folder is "
        f"damaged; {RESTORE}"
    )


def damage_in(array: Array) -> DamageError:
    return damage_at(_address_of(array))


def check_fit(fits: object, array: Array, other: Array) -> None:
    """`fits` says whether the sizes of the two arrays agree."""
    if not fits:
        first, second = (_file_at(_address_of(stored)) for stored in (array, other))
        raise DamageError(
            f"{first} does not fit {second}, so one of the two is damaged or belongs to another "
            f"model; {RESTORE}"
        )


def check_between(values: Array, lowest: float, highest: float) -> None:
    # A NaN fails both comparisons.
    if values.size and not (lowest <= values.min() and values.max() <= highest):
        raise damage_in(values)


def check_scores(scores: Array) -> None:
    check_between(scores, -LARGEST_SCORE, LARGEST_SCORE)


def check_ascending(values: Array) -> None:
    for rows in blocks_of(len(values)):
        block = values[rows.start : rows.stop + 1]
        if np.any(block[1:] < block[:-1]):
            raise damage_in(values)


def verify_vocabulary(vocabulary: Vocabulary) -> None:
    # Python orders strings as their UTF-8 bytes are ordered.
    words = vocabulary.words()
    if words != sorted(words):
        raise damage_in(vocabulary.spellings.values)


def blocks_of(rows: int) -> Iterator[slice]:
    """Slices that cover `rows`, so that checking a large array takes little memory."""
    for start in range(0, rows, _ROWS_AT_ONCE):
        yield slice(start, min(start + _ROWS_AT_ONCE, rows))


def _address_of(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _file_at(address: int) -> str:
    with _lock:
        paths = [path for addresses, path in _files.values() if address in addresses]
    return str(paths[0]) if paths else "a table in memory"
