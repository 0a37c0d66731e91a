"""Training pairs in words, with what the methods know of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from decoder import Array, Text
from smt import Links

LONGEST_PHRASE = 4
_NEVER = np.iinfo(np.int64).max


class Phrases(NamedTuple):
    """Occurrences of phrase pairs, in the corpus's order. Edges count the words of a whole text."""

    pair: Array
    source_start: Array
    source_stop: Array
    target_start: Array
    target_stop: Array

    def take(self, rows: Array) -> "Phrases":
        return Phrases(*(column[rows] for column in self))


@dataclass(frozen=True, eq=False)
class WordPairs:
    source: Text
    target: Text
    links: Links | None = None  # Present if a method needs them.
    companions: Sequence[Text] = ()  # Other translations, which are read beside the source.

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: Array) -> "WordPairs":
        links, companions = self.links and self.links.take(rows), self.companions
        texts = self.source.take(rows), self.target.take(rows)
        return WordPairs(*texts, links, [text.take(rows) for text in companions])

    def turned(self) -> "WordPairs":
        """The pairs from target to source."""
        links = self.links and Links(self.links.target, self.links.source)
        return WordPairs(self.target, self.source, links)

    @property
    def linked_words(self) -> tuple[Array, Array]:
        """The two ends of each link, counted through the whole texts."""
        assert self.links is not None
        return self.links.tokens(self.source, self.target)

    @cached_property
    def phrases(self) -> Phrases:
        """The short phrase pairs that no link leaves, and that have links at all four edges."""
        source, target = self.linked_words
        first, last = _reach(source, target, len(self.source.ids.values))
        back_first, back_last = _reach(target, source, len(self.target.ids.values))
        pair, found = self.source.ids.rows, []
        start = np.flatnonzero(last >= 0)
        low, high = first[start], last[start]
        for length in range(1, LONGEST_PHRASE + 1):
            fits = start + length <= self.source.ids.offsets[pair[start] + 1]
            start, end = start[fits], start[fits] + length - 1
            low, high = np.minimum(low[fits], first[end]), np.maximum(high[fits], last[end])
            is_pair = (last[end] >= 0) & (high - low < LONGEST_PHRASE)
            for within in range(LONGEST_PHRASE):
                word = np.minimum(low + within, high)
                is_pair &= (back_first[word] >= start) & (back_last[word] <= end)
            found.append(np.stack([pair[start], start, end + 1, low, high + 1])[:, is_pair])
        columns = np.concatenate(found, axis=1)
        return Phrases(*columns[:, np.argsort(columns[1], kind="stable")])


def _reach(words: Array, partners: Array, count: int) -> tuple[Array, Array]:
    """Each word's first and last partner. A word without any gets a huge number, and -1."""
    first, last = np.full(count, _NEVER), np.full(count, -1)
    np.minimum.at(first, words, partners)
    np.maximum.at(last, words, partners)
    return first, last
