"""Counts of linked words, and sets of word pairs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text, Vocabulary
from smt.corpus.key_counts import summed
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.sharding.off_heap import row_runs
from smt.submodels.meaning import _native

UNKNOWN = -1


def keys_of(first: Array, second: Array) -> Array:
    """A number for each pair of word ids. A pair with an `UNKNOWN` word gets a negative number."""
    keys: Array = first.astype(np.int64) << 32 | second
    return keys


def values_at(wanted: Array, sorted_keys: Array, values: Array) -> Array:
    """The value of each wanted key, or 0 where `sorted_keys` lacks the key."""
    if not len(sorted_keys):
        return np.zeros(len(wanted), values.dtype)
    places = np.searchsorted(sorted_keys, wanted).clip(max=len(sorted_keys) - 1)
    found: Array = values[places] * (sorted_keys[places] == wanted)
    return found


def is_among(wanted: Array, sorted_keys: Array) -> Array:
    return values_at(wanted, sorted_keys, np.broadcast_to(True, sorted_keys.shape))


def count_by_row(rows: Ragged, is_counted: Array) -> Array:
    """For each row, how many of its values `is_counted` marks."""
    row = np.searchsorted(rows.offsets, np.flatnonzero(is_counted), side="right") - 1
    return np.bincount(row, minlength=len(rows))


def lack_a_partner(phrases: Ragged, is_watched: Array, others: Ragged, partners: Array) -> Array:
    """For each phrase, how many watched words have no partner in the same row of `others`.

    `is_watched` marks values of `phrases`, and `partners` holds the sorted keys of word pairs.
    """
    return _native.lack_a_partner(phrases, is_watched=is_watched, others=others, partners=partners)


def turned(corpus: AlignedCorpus) -> AlignedCorpus:
    """The corpus with its two languages swapped."""
    links = Links(corpus.links.target, corpus.links.source)
    return AlignedCorpus(corpus.target, corpus.source, links)


def chosen_parts(corpus: AlignedCorpus, is_chosen: Array) -> Iterator[AlignedCorpus]:
    """The chosen sentence pairs in order, few enough at a time to work on in memory."""
    for start, stop in row_runs(corpus.source.ids, corpus.target.ids):
        yield corpus.between(start, stop).take(np.flatnonzero(is_chosen[start:stop]))


def tally(parts: Iterable[Array]) -> tuple[Array, Array]:
    """The distinct keys of all parts in order, and how often each occurs."""
    keys: Array = np.empty(0, np.int64)
    counts: Array = np.empty(0)
    for part in parts:
        new_keys, new_counts = np.unique(part, return_counts=True)
        keys, counts = summed([keys, new_keys], [counts, new_counts])
    return keys, counts


class WordIds:
    """Renumbers texts by a stored vocabulary. A word that the vocabulary lacks gets `UNKNOWN`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._ids = {word: number for number, word in enumerate(vocabulary.words())}
        # All parts of a phrase table share one list of words, which is thus looked up only once.
        self._latest: tuple[Sequence[str], Array] = (), np.empty(0, np.int32)

    def of(self, text: Text) -> Ragged:
        words, ids = self._latest
        if words is not text.words:
            ids = np.array([self._ids.get(word, UNKNOWN) for word in text.words], np.int32)
            self._latest = text.words, ids
        return text.ids.with_values(ids.take(text.ids.values))


@dataclass(frozen=True, eq=False)
class LinkCounts:
    """How often each `word` is linked to each `partner` in the other language."""

    word: Array
    partner: Array
    count: Array

    @classmethod
    def of(cls, corpus: AlignedCorpus, is_chosen: Array | None = None) -> Self:
        """Count from source to target, in the chosen sentence pairs or in all."""

        def links_of(part: AlignedCorpus) -> Array:
            source, target = part.links.tokens(part.source, part.target)
            return keys_of(part.source.ids.values[source], part.target.ids.values[target])

        parts = corpus.parts() if is_chosen is None else chosen_parts(corpus, is_chosen)
        keys, counts = tally(map(links_of, parts))
        return cls(keys >> 32, keys & 0xFFFFFFFF, counts)

    @property
    def keys(self) -> Array:
        """The key of each pair, in ascending order."""
        return keys_of(self.word, self.partner)

    def turned(self) -> "LinkCounts":
        order = np.argsort(self.partner, kind="stable")
        return LinkCounts(self.partner[order], self.word[order], self.count[order])
