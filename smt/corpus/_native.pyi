from typing import TypeAlias

from decoder.base.ragged import Array, Ragged

RaggedArrays: TypeAlias = tuple[Array, Array]  # The values and offsets of a `Ragged`.

class WordNumbering:
    """Numbers words in the order in which they are first seen. A block is whole lines of UTF-8."""

    def __init__(self) -> None: ...
    def number(self, block: bytes) -> RaggedArrays: ...
    def spellings(self) -> RaggedArrays: ...

class ParsedLinks:
    source: RaggedArrays  # A row for each line before the first faulty one.
    target: Array
    is_faulty: bool
    outside: tuple[int, int] | None  # The faulty link, unless the fault is a word that is no link.

def is_single_spaced(lines: bytes) -> bool: ...
def parse_links(block: bytes, source_lengths: Array, target_lengths: Array) -> ParsedLinks: ...
def format_links(source: Ragged, target: Array) -> str: ...
