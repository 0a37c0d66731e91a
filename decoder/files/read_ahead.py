"""Reading a model's tables into the file cache, once a job is long enough to touch most of them.

From a cold disk, each page fault stops a thread until one small read is done. Asking for whole
files in the background keeps the disk busy and the threads running.
"""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from decoder.base.runtime import default_memory

# Translating a word makes the system read about this much, with what it reads around each fault.
_BYTES_PER_WORD = 200_000
_SMALLEST = 32_000_000  # Smaller tables are read in no time either way.
_BYTES_AT_ONCE = 1 << 19  # Linux cuts a larger request short.


class ReadAhead:
    def __init__(self, folders: Iterable[Path]) -> None:
        sizes = {path: path.stat().st_size for folder in folders for path in folder.glob("*.npy")}
        total = sum(sizes.values())
        is_useful = _SMALLEST <= total <= default_memory() and hasattr(os, "posix_fadvise")
        self._unread = sizes if is_useful else {}
        self._words_to_go = total / _BYTES_PER_WORD

    def before(self, words: int) -> None:
        """Call this before each batch of so many source words."""
        self._words_to_go -= words
        if self._words_to_go <= 0 and self._unread:
            sizes, self._unread = self._unread, {}
            threading.Thread(target=_read, args=(sizes,), daemon=True).start()


def _read(sizes: dict[Path, int]) -> None:
    for path, size in sizes.items():
        # Another command may have replaced the file. The search still has the old file mapped.
        with suppress(OSError), path.open("rb") as file:
            for start in range(0, size, _BYTES_AT_ONCE):
                os.posix_fadvise(file.fileno(), start, _BYTES_AT_ONCE, os.POSIX_FADV_WILLNEED)
