"""The compiled phrase table, with each pair's reordering scores beside its phrase scores.

A "phrase" is the number of a source phrase, in lexicographic order. An "entry" is the number of a
phrase pair; the entries of one phrase are consecutive.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from decoder import _native
from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.array_damage import check_fit, damage_in, verify_vocabulary
from decoder.files.fingerprint import fingerprint
from decoder.files.stored_arrays import ArrayFormat, StoredArrays
from decoder.model.reordering import ReorderingModel
from decoder.model.tables.arrays import ArrayTable
from decoder.model.tables.coded import CodedTable
from decoder.model.tables.part import EntryCounts, EntryLinks, TablePart

LOWEST_SCORE = -100.0
_HASHED_ENTRIES = 128
_PHRASES_AT_ONCE, _ENTRIES_AT_ONCE = 50_000, 200_000

Rows = Array | slice
Layout = CodedTable | ArrayTable
_ALL = slice(None)


def to_floored_log(probabilities: Array) -> Array:
    """Turn probabilities into scores, in place."""
    with np.errstate(divide="ignore"):
        np.log(probabilities, out=probabilities)
    np.maximum(probabilities, LOWEST_SCORE, out=probabilities)
    return probabilities


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """Use the two vocabularies, `reordering_model` and the methods.

    Only `native/tables/` reads the other fields, so that the format can change.
    """

    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    reordering_model: ReorderingModel | None
    first_source: Array  # By source word: the first phrase that starts with it or a later word.
    link_patterns: Ragged  # As in `EntryLinks`.
    layout: Layout

    def __len__(self) -> int:
        return self.layout.entry_count

    @property
    def source_count(self) -> int:
        return self.layout.source_count

    @property
    def score_count(self) -> int:
        return self.layout.score_count

    @property
    def reordering_count(self) -> int:
        return self.layout.reordering_count

    def source_text(self) -> Text:
        """A row for each phrase."""
        return Text(self.source_vocabulary.words(), Ragged(*self._sources(_ALL).words))

    def target_text(self, entries: Rows = _ALL) -> Text:
        """A row for each entry."""
        return Text(self.target_vocabulary.words(), self._targets(entries))

    def source_of(self, entries: Array) -> Array:
        """The phrase of each entry."""
        phrases = _native.phrases_of_entries(self, _numbers(entries, len(self)))
        if np.any(phrases == self.source_count):
            raise damage_in(self.first_source)
        return phrases

    def look_up(self, words: Sequence[str]) -> range:
        """The entries that translate these source words, if there are any."""
        return range(*_native.look_up_phrase(self, list(words)))

    def grouped_by_source(self, values: Array) -> Ragged:
        """Cut an array with a value for each entry into a row for each phrase."""
        return Ragged(values, offsets_of(self._sources(_ALL).entry_counts))

    def source_lengths(self) -> Array:
        """By entry, the number of source words."""
        sources = self._sources(_ALL)
        return np.repeat(Ragged(*sources.words).lengths, sources.entry_counts)

    def phrase_scores(self, entries: Rows = _ALL) -> Array:
        """A row of `score_count` natural logarithms for each entry."""
        return self._column(entries, lambda read: read.scores, self.score_count)

    def reordering_scores(self, entries: Rows = _ALL) -> Array:
        """A row of `reordering_count` natural logarithms for each entry."""
        return self._column(entries, lambda read: read.reordering, self.reordering_count)

    def entry_counts(self, entries: Rows = _ALL) -> EntryCounts:
        return EntryCounts(*self._column(entries, lambda read: read.counts, 3).T)

    def source_frequencies(self) -> Array:
        """By phrase, how often it was extracted."""
        return self.entry_counts(self._sources(_ALL).first_entries).source

    def links(self, entry: int) -> list[tuple[int, int]]:
        """The source and target position of each word link inside the phrase pair."""
        (pattern,) = _native.read_entries(self, np.array([entry]), False).link_pattern
        positions = self.link_patterns[pattern].tolist()
        return list(zip(positions[::2], positions[1::2], strict=True))

    def stretches(self) -> list[slice]:
        """Ranges of phrases that cover the table, each small enough to read at once."""
        firsts = range(0, self.source_count, _PHRASES_AT_ONCE)
        return [slice(first, first + _PHRASES_AT_ONCE) for first in firsts]

    def pairs(self, phrases: slice) -> tuple[Ragged, Ragged]:
        """The source and the target of each entry of these phrases, as word ids."""
        sources = self._sources(phrases)
        of_entry = np.repeat(np.arange(*phrases.indices(self.source_count)), sources.entry_counts)
        return Ragged(*self._sources(of_entry).words), self._targets(_entries_of(sources))

    def parts(self) -> Iterator[tuple[slice, TablePart]]:
        """The whole table, with the range of entries that each part holds."""
        for sources in map(self._sources, self.stretches()):
            entries = _entries_of(sources)
            read = _native.read_entries(self, _numbers(entries, len(self)), False)
            count = len(read.link_pattern)
            part = TablePart(
                sources=Ragged(*sources.words),
                entries_per_source=sources.entry_counts,
                targets=Ragged(*read.targets),
                scores=read.scores.reshape(count, self.score_count),
                reordering=read.reordering.reshape(count, self.reordering_count),
                counts=EntryCounts(*read.counts.reshape(count, 3).T.copy()),
                links=EntryLinks(self.link_patterns, read.link_pattern),
            )
            yield entries, part

    def hash(self) -> str:
        """A hash of the size and of evenly spaced entries, so that a large table takes no longer.

        Stored scores record this hash, so a change to it is a change to their format.
        """
        entries = np.arange(_HASHED_ENTRIES if len(self) else 0) * len(self) // _HASHED_ENTRIES
        sources = Ragged(*self._sources(self.source_of(entries)).words)
        targets = self._targets(entries)
        return fingerprint(
            len(self), sources.tolist(), targets.tolist(), self.phrase_scores(entries)
        )

    def verify(self) -> None:
        """Read every value, to see that it is possible."""
        verify_vocabulary(self.source_vocabulary)
        verify_vocabulary(self.target_vocabulary)
        _native.verify_table(self)

    @staticmethod
    def open(folder: Path) -> "PhraseTable":
        return FORMAT.open(folder)

    def _sources(self, phrases: Rows) -> _native.SourceArrays:
        return _native.read_sources(self, _numbers(phrases, self.source_count))

    def _targets(self, entries: Rows) -> Ragged:
        return Ragged(*_native.read_entries(self, _numbers(entries, len(self)), True).targets)

    def _column(
        self, entries: Rows, pick: Callable[[_native.EntryArrays], Array], width: int
    ) -> Array:
        numbers = _numbers(entries, len(self))
        column = np.empty((len(numbers), width), np.float32)
        for first in range(0, len(numbers), _ENTRIES_AT_ONCE):
            block = slice(first, first + _ENTRIES_AT_ONCE)
            column[block].ravel()[:] = pick(_native.read_entries(self, numbers[block], False))
        return column


def _numbers(rows: Rows, count: int) -> Array:
    if isinstance(rows, slice):
        return np.arange(*rows.indices(count))
    return np.ascontiguousarray(rows, np.int64)


def _entries_of(sources: _native.SourceArrays) -> slice:
    first = int(sources.first_entries[0])
    return slice(first, first + int(sources.entry_counts.sum()))


def _read(layout_class: type[Layout], stored: StoredArrays) -> PhraseTable:
    name = stored.details["reordering"]
    try:
        model = ReorderingModel.parse(str(name)) if name else None
    except UserError:
        raise stored.wrong_header("reordering model") from None
    layout = layout_class.read(stored)
    sources, targets = map(stored.vocabulary, ("source_vocabulary", "target_vocabulary"))
    first_source = stored.array("first_source", np.int64, (None,))
    if layout.reordering_count != (model.score_count if model else 0):
        raise stored.wrong_header("reordering model that fits reordering.npy")
    check_fit(len(first_source) == len(sources) + 1, first_source, sources.spellings.offsets)
    check_fit(first_source[-1] == layout.source_count, first_source, layout.source_index)
    if isinstance(layout, CodedTable):
        for palette, vocabulary in ((layout.source_words, sources), (layout.target_words, targets)):
            check_fit(len(palette) == len(vocabulary), palette, vocabulary.spellings.offsets)
    link_patterns = stored.ragged("link_patterns", np.uint8)
    return PhraseTable(sources, targets, model, first_source, link_patterns, layout)


FORMAT = ArrayFormat("phrase table", {1: partial(_read, ArrayTable), 2: partial(_read, CodedTable)})
