"""Minimum translation units: the smallest pairs of words that no link leaves.

Words that are connected by links form a unit, and each word without a link is a unit by itself.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder import Array, Batch, Ragged, Text
from neural_features.common.contexts import with_links
from smt import Links

# A unit is spelt as its source words, this mark and its target words. No token holds white space.
BETWEEN_SIDES = "\t"
_PAIRS_AT_ONCE = 50_000


def units_of(source: Text, target: Text, links: Links) -> Text:
    """The units of each pair of sentences or phrases, in the order of their first target words.

    A source word without a link follows the unit of the last linked word before it.
    """
    parts = []
    for rows in np.array_split(np.arange(len(source)), len(source) // _PAIRS_AT_ONCE + 1):
        parts.append(_Members.of(source.take(rows), target.take(rows), links.take(rows)).spelt())
    return Text.joined(*parts) if len(parts) > 1 else parts[0]


def units_of_options(batch: Batch) -> Text:
    options = with_links(batch).options
    links = Links(options.source_links, options.target_links)
    return units_of(batch.source_phrases(), options.target, links)


def sides_of(unit: str) -> tuple[list[str], list[str]]:
    source, target = unit.split(BETWEEN_SIDES)
    return source.split(), target.split()


@dataclass(frozen=True, eq=False)
class _Members:
    """A row of `words` for each unit. Target words are numbered after all the source words."""

    source: Text
    target: Text
    words: Ragged
    pair_offsets: Array  # Where the units of each pair begin.

    @classmethod
    def of(cls, source: Text, target: Text, links: Links) -> Self:
        sources, targets = source.ids, target.ids
        linked_source = sources.offsets[links.source.rows] + links.source.values
        linked_target = targets.offsets[links.target.rows] + links.target.values
        of_source, of_target = _first_targets(linked_source, linked_target, sources, targets)
        here, is_linked = np.arange(len(of_source)), of_source < len(of_target)
        leader = np.maximum.accumulate(np.where(is_linked, here, -1))
        after = np.where(leader >= sources.offsets[sources.rows], of_source[leader], -1)
        # Words with the same three keys form a unit, and the keys also put the units in order.
        keys = np.stack(
            [
                np.append(np.where(is_linked, -1, here), np.full(len(of_target), -1)),
                np.append(after, of_target),
                np.append(sources.rows, targets.rows),
            ]
        )
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-2).any(axis=0))
        words = np.append(sources.values, targets.values + len(source.words))[order]
        pair_offsets = np.searchsorted(keys[2, order[starts]], np.arange(len(source) + 1))
        return cls(source, target, Ragged(words, np.append(starts, len(order))), pair_offsets)

    def spelt(self) -> Text:
        words, first_target = self.words, len(self.source.words)
        _, firsts, ids = np.unique(_hashes(words), return_index=True, return_inverse=True)
        spellings = [
            " ".join(self.source.words[word] for word in unit if word < first_target)
            + BETWEEN_SIDES
            + " ".join(
                self.target.words[word - first_target] for word in unit if word >= first_target
            )
            for unit in words.take(firsts).tolist()
        ]
        return Text(spellings, Ragged(ids.astype(np.int32), self.pair_offsets))


def _first_targets(
    linked_source: Array, linked_target: Array, sources: Ragged, targets: Ragged
) -> tuple[Array, Array]:
    """For each word, the first target word that its links lead to, or the count of those words."""
    of_target = np.arange(len(targets.values))
    of_source = np.full(len(sources.values), len(of_target))
    while (of_source[linked_source] != of_target[linked_target]).any():
        np.minimum.at(of_source, linked_source, of_target[linked_target])
        np.minimum.at(of_target, linked_target, of_source[linked_source])
    return of_source, of_target


def _hashes(rows: Ragged) -> Array:
    """64 bits for each row, none of which is empty."""
    mixed = (rows.positions << 32 | rows.values + 1).astype(np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    hashes: Array = np.add.reduceat(mixed, rows.offsets[:-1])
    return hashes
