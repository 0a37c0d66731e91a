"""Version 1 of the phrase table: a plain array for each column."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.files.array_damage import check_fit
from decoder.files.stored_arrays import StoredArrays
from decoder.model.tables.part import EntryCounts


@dataclass(frozen=True, eq=False)
class ArrayTable:
    sources: Ragged  # By phrase: its word ids.
    first_entry: Array  # By phrase: its first entry. The last value is the number of entries.
    targets: Ragged  # By entry: the word ids of its target phrase.
    link_pattern: Array  # By entry: its row of the link patterns.
    scores: Array  # By entry: a row of phrase scores.
    reordering: Array  # By entry: a row of reordering scores.
    counts: Array  # By entry: a row in the order of `EntryCounts`.

    @classmethod
    def read(cls, stored: StoredArrays) -> Self:
        sources, targets = stored.ragged("sources", np.int32), stored.ragged("targets", np.int32)
        table = cls(
            sources,
            stored.offsets("first_entry", targets.offsets[1:]),
            targets,
            stored.array("link_pattern", np.int32, (None,)),
            stored.array("scores", np.float32, (None, None)),
            stored.array("reordering", np.float32, (None, None)),
            stored.array("counts", np.float32, (None, len(EntryCounts._fields))),
        )
        check_fit(len(table.first_entry) == len(sources) + 1, table.first_entry, sources.offsets)
        for by_entry in (table.link_pattern, table.scores, table.reordering, table.counts):
            check_fit(len(by_entry) == len(targets), by_entry, targets.offsets)
        return table

    @property
    def source_count(self) -> int:
        return len(self.sources)

    @property
    def source_index(self) -> Array:
        """The array to name when the number of source phrases is in doubt."""
        return self.sources.offsets

    @property
    def entry_count(self) -> int:
        return len(self.targets)

    @property
    def score_count(self) -> int:
        return int(self.scores.shape[1])

    @property
    def reordering_count(self) -> int:
        return int(self.reordering.shape[1])
