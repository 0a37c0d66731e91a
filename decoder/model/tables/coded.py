"""Version 2 of the phrase table. `native/tables/coded_table.h` explains its streams."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.packed import Packed
from decoder.base.ragged import Array
from decoder.files.array_damage import check_fit
from decoder.files.stored_arrays import StoredArrays

BLOCK_ROWS = 16
_MOST_SCORES = 10_000  # A reader makes room for the scores, so a damaged header must not ask more.


@dataclass(frozen=True, eq=False)
class CodedTable:
    """Each of the three indexes has a row for each block, and one more for the end."""

    score_count: int
    entry_count: int
    source_count: int
    sources: Array
    source_starts: Packed
    first_entries: Packed
    entries: Array
    entry_starts: Packed
    # The palettes.
    source_words: Array
    target_words: Array
    reordering: Array
    inverse: Array
    direct: Array

    @classmethod
    def read(cls, stored: StoredArrays) -> Self:
        sizes = {key: stored.details[key] for key in ("score_count", "entry_count", "source_count")}
        if (
            not all(isinstance(size, int) and size >= 0 for size in sizes.values())
            or sizes["score_count"] > _MOST_SCORES
        ):
            raise stored.wrong_header("phrase table")
        table = cls(
            **sizes,
            sources=stored.array("sources", np.uint8, (None,)),
            source_starts=stored.packed("source_starts"),
            first_entries=stored.packed("first_entries"),
            entries=stored.array("entries", np.uint8, (None,)),
            entry_starts=stored.packed("entry_starts"),
            source_words=stored.array("source_words", np.int32, (None,)),
            target_words=stored.array("target_words", np.int32, (None,)),
            reordering=stored.array(
                "reordering", np.float32, (stored.details["reordering_rows"], None)
            ),
            inverse=stored.array("inverse", np.float32, (stored.details["inverse_rows"], 2)),
            direct=stored.array("direct", np.float32, (stored.details["direct_rows"], 2)),
        )
        for index, rows in (
            (table.source_starts, table.source_count),
            (table.first_entries, table.source_count),
            (table.entry_starts, table.entry_count),
        ):
            if len(index) != -(-rows // BLOCK_ROWS) + 1:
                raise stored.wrong_header("phrase table")
        for index, end, stream in (
            (table.source_starts, len(table.sources), table.sources),
            (table.first_entries, table.entry_count, table.entry_starts.bytes),
            (table.entry_starts, len(table.entries), table.entries),
        ):
            check_fit(index[-1:] == end, index.bytes, stream)
        return table

    @property
    def source_index(self) -> Array:
        """The array to name when the number of source phrases is in doubt."""
        return self.source_starts.bytes

    @property
    def reordering_count(self) -> int:
        return int(self.reordering.shape[1]) - 1
