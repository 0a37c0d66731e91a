"""Leaving out of a compact table the phrase pairs that a search next to never uses.

A pair is *loose* if one of its phrases starts or ends with an unaligned word. Most pairs of a table
are loose and were seen once. Each is a variant of a tight pair, which the table keeps.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.model.tables.part import TablePart

_LONGEST_SOURCE = 20
# A pair's kind is four times its source length, plus 1 if the source is loose, plus 2 if the target
# is loose.
KINDS = 4 * (_LONGEST_SOURCE + 1)
_LEAST_EXPECTED_COUNT = 0.06
_FREQUENT_SOURCE = 100
_LEAST_SHARE = 0.0001


@dataclass(frozen=True, eq=False)
class Thinning:
    seldom_recurs: Array  # By kind.

    @classmethod
    def of(cls, count_of_counts: Array) -> Self:
        """`count_of_counts` has a row for each kind, and a column for each count from 0.

        In a new text of the same size, a pair that was seen once is expected 2 n(2) / n(1) times
        (Good 1953). So a repetitive corpus, such as legal text, keeps its long pairs.
        """
        return cls(2 * count_of_counts[:, 2] < _LEAST_EXPECTED_COUNT * count_of_counts[:, 1])

    def keeps(self, kinds: Array, pair_counts: Array, source_counts: Array) -> Array:
        """A pair whose count is unknown, and so 0, is always kept."""
        is_needless = self.seldom_recurs[kinds] | (source_counts > _FREQUENT_SOURCE)
        is_chance_variant = (pair_counts == 1) & (kinds % 4 > 0) & is_needless
        is_negligible = (pair_counts > 0) & (pair_counts < _LEAST_SHARE * source_counts)
        kept: Array = ~(is_chance_variant | is_negligible)
        return kept


def kinds_of(part: TablePart) -> Array:
    """The kind of each entry. A pair without links counts as tight."""
    patterns, of_entry = part.links
    links = Ragged(patterns.values.reshape(-1, 2), patterns.offsets // 2)
    first, last = np.full((len(links), 2), 255, np.uint8), np.zeros((len(links), 2), np.uint8)
    np.minimum.at(first, links.rows, links.values)
    np.maximum.at(last, links.rows, links.values)
    lengths = np.column_stack([part.sources.lengths[part.phrase_of_entry], part.targets.lengths])
    is_loose = (first[of_entry] > 0) | (last[of_entry] < lengths - 1)
    is_loose[links.lengths[of_entry] == 0] = False
    kinds: Array = 4 * np.minimum(lengths[:, 0], _LONGEST_SOURCE) + is_loose @ [1, 2]
    return kinds
