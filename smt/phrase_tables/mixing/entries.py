"""Phrase pairs in no particular order, which can be matched with those of another table."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Vocabulary
from decoder.model.phrase_table import to_floored_log
from decoder.model.tables.part import SCORE_COUNT, EntryCounts, EntryLinks, TablePart

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def word_hashes(vocabulary: Vocabulary) -> Array:
    return np.array([xxh3_64_intdigest(word.encode()) for word in vocabulary.words()], np.uint64)


def mixed(first: Array, second: Array) -> Array:
    """One hash of each pair of hashes."""
    hashes = (first * _MIXER + second) * _MIXER
    scrambled: Array = (hashes ^ hashes >> np.uint64(31)) * _MIXER
    return scrambled


def phrase_hashes(phrases: Ragged, of_words: Array | None = None) -> Array:
    """With the `word_hashes` of their vocabularies, two tables give a phrase the same hash."""
    words = phrases.values.astype(np.uint64) if of_words is None else of_words[phrases.values]
    sums = np.append(np.uint64(0), mixed(words + _MIXER, phrases.positions.astype(np.uint64)))
    return np.diff(sums.cumsum()[phrases.offsets])


def find(hashes: Array, among: Array) -> Array:
    """The index of each hash in the sorted array `among`, or -1."""
    if not len(among):
        return np.full(len(hashes), -1)
    rows = np.minimum(np.searchsorted(among, hashes), len(among) - 1)
    return np.where(among[rows] == hashes, rows, -1)


def best_of_each(groups: Array, merits: Array, count: int) -> Array:
    """The rows with the `count` highest merits of each group, by group and then best first."""
    order = np.lexsort((-merits, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    best: Array = order[ranks < count]
    return best


class Entries(NamedTuple):
    """Every field has a row for each phrase pair."""

    sources: Ragged
    targets: Ragged
    scores: Array  # The four standard scores as probabilities, not logarithms.
    reordering: Array  # Probabilities too.
    counts: Array  # The columns of `EntryCounts`.
    links: Array  # Objects of the type bytes, each a row of `EntryLinks.distinct`.

    @classmethod
    def of(cls, part: TablePart) -> Self:
        patterns, of_entry = np.unique(part.links.of_entry, return_inverse=True)
        links = np.array([part.links.distinct[row].tobytes() for row in patterns], object)
        return cls(
            part.sources.take(part.phrase_of_entry),
            part.targets,
            np.exp(part.scores[:, :SCORE_COUNT], dtype=float),
            np.exp(part.reordering),
            np.column_stack(part.counts),
            links[of_entry],
        )

    @classmethod
    def joined(cls, parts: Sequence["Entries"]) -> Self:
        fields: list[Any] = [
            Ragged.joined(*field) if isinstance(field[0], Ragged) else np.concatenate(field)
            for field in zip(*parts, strict=True)
        ]
        return cls(*fields)

    def take(self, rows: Array) -> Self:
        fields: list[Any] = [
            field.take(rows) if isinstance(field, Ragged) else field[rows] for field in self
        ]
        return type(self)(*fields)

    def scaled(self, factors: Array) -> Self:
        return self._replace(scores=self.scores * factors[:, None])

    def summed(self, weights: Array) -> Self:
        """One entry for each distinct pair, with the sums of its scores and of its pair counts.

        Its reordering probabilities are a weighted mean, and its links are the heaviest entry's.
        """
        hashes = mixed(phrase_hashes(self.sources), phrase_hashes(self.targets))
        order = np.lexsort((-weights, hashes))
        _, starts = np.unique(hashes[order], return_index=True)

        def sums(values: Array) -> Array:
            return Ragged(values[order], np.append(starts, len(order))).sums()

        heaviest, weights = self.take(order[starts]), weights[:, None] + np.finfo(np.float32).tiny
        return heaviest._replace(
            scores=sums(self.scores),
            reordering=sums(self.reordering * weights) / sums(weights),
            counts=np.column_stack([heaviest.counts[:, :2], sums(self.counts[:, 2])]),
        )

    def as_part(self) -> TablePart:
        """The pairs must be distinct, and the source vocabulary sorted."""
        words = np.full((self.sources.lengths.max(), len(self.sources)), -1)
        words[self.sources.positions, self.sources.rows] = self.sources.values
        order = np.lexsort(words[::-1])
        starts = np.flatnonzero(np.append(True, np.diff(words[:, order]).any(axis=0)))
        entries = self.take(order)
        patterns = {links: number for number, links in enumerate(dict.fromkeys(entries.links))}
        distinct = np.frombuffer(b"".join(patterns), np.uint8)
        return TablePart(
            sources=entries.sources.take(starts),
            entries_per_source=np.diff(starts, append=len(order)),
            targets=entries.targets,
            scores=to_floored_log(np.minimum(entries.scores, 1)).astype(np.float32),
            reordering=to_floored_log(entries.reordering).astype(np.float32),
            counts=EntryCounts(*entries.counts.T.astype(np.float32, order="C")),
            links=EntryLinks(
                Ragged(distinct, offsets_of(list(map(len, patterns)))),
                np.array(list(map(patterns.__getitem__, entries.links)), np.int32),
            ),
        )
