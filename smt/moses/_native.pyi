from typing import TypeAlias

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Vocabulary
from decoder.model.tables.part import TablePart

Rows: TypeAlias = tuple[Array, Array]  # The values and offsets of a Ragged.

class ParsedArrays:
    source_words: list[str]
    target_words: list[str]
    sources: Rows
    distinct_links: Rows
    source: Array
    links: Array
    targets: Rows
    scores: Array
    reordering: Array
    target_count: Array
    source_count: Array
    pair_count: Array

class FormattedLines:
    phrases: bytes
    reordering: bytes

class TableReader:
    def __init__(self, *, score_count: int, reordering_count: int) -> None: ...
    @property
    def line(self) -> int: ...
    def start_file(self) -> None: ...
    def feed_reordering(self, block: str) -> None: ...
    def feed_phrases(self, block: str) -> None: ...
    def finish(self) -> ParsedArrays: ...

def format_table(
    part: TablePart, source_vocabulary: Vocabulary, target_vocabulary: Vocabulary
) -> FormattedLines: ...
def sort_rows(rows: Ragged) -> Array: ...
