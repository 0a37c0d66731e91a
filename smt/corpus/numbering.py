"""Turning tokenised text into word ids, which are mapped from a temporary file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from decoder.base.ragged import Ragged
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.lines import StrPath, read_blocks
from decoder.files.manifest import FileRecord
from smt.corpus import _native
from smt.sharding.off_heap import RaggedWriter, mapped_lookup

Contents = TypeVar("Contents")

_already_read: ContextVar[dict[object, Any] | None] = ContextVar("already read", default=None)


class Numbering:
    """Does what `Text.of` does, for blocks of whole lines."""

    def __init__(self) -> None:
        self._words, self._ids = _native.WordNumbering(), RaggedWriter()

    def add(self, block: str) -> None:
        self._ids.append(Ragged(*self._words.number(block.encode())))

    def text(self) -> Text:
        ranked = Text.of([Vocabulary(Ragged(*self._words.spellings())).words()])
        return Text(ranked.words, mapped_lookup(self._ids.mapped(), ranked.ids.values))


def read_text(paths: list[StrPath], encoding: str) -> Text:
    """The lines of the files, one file after another."""

    def read() -> Text:
        numbering = Numbering()
        for path in paths:
            for block in read_blocks(path, encoding):
                numbering.add(block)
        return numbering.text()

    return read_once(read, paths, "text", encoding)


@contextmanager
def reading_once() -> Iterator[None]:
    """Within this context, steps that read the same text or links share one copy of the ids."""
    token = _already_read.set({})
    try:
        yield
    finally:
        _already_read.reset(token)


def read_once(read: Callable[[], Contents], paths: list[StrPath], *how: str) -> Contents:
    """Call `read`, unless `reading_once` has seen files with these contents read in this way."""
    already_read, files = _already_read.get(), list(map(Path, paths))
    if already_read is None or not all(map(Path.is_file, files)):
        return read()
    key = *map(FileRecord.of, files), *how
    if key not in already_read:
        already_read[key] = read()
    contents: Contents = already_read[key]
    return contents
