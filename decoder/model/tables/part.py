"""A stretch of a phrase table in memory. Whole tables are read and written in such parts."""

from typing import NamedTuple, Self

import numpy as np

from decoder.base.ragged import Array, Ragged

# The columns of an extracted table: p(f|e), lex(f|e), p(e|f) and lex(e|f).
SCORE_COUNT = 4
INVERSE_PHRASE, INVERSE_LEXICAL, DIRECT_PHRASE, DIRECT_LEXICAL = range(SCORE_COUNT)
SCORE_STEP = 0.125  # A multiple of this takes one or two bytes in a table, and not five.


class EntryCounts(NamedTuple):
    """By entry, how often its phrases were extracted. A count is 0 where it is not known."""

    target: Array
    source: Array
    pair: Array


class EntryLinks(NamedTuple):
    """The word links inside phrase pairs. Most pairs have the same links as many others."""

    distinct: Ragged  # A row of bytes has the source and target position of each link, in turn.
    of_entry: Array  # By entry: a row of `distinct`.


class TablePart(NamedTuple):
    """Sorted source phrases, with all their entries. From `targets` on, a row is an entry."""

    sources: Ragged
    entries_per_source: Array
    targets: Ragged
    scores: Array  # Natural logarithms, as are the reordering scores.
    reordering: Array
    counts: EntryCounts
    links: EntryLinks

    @property
    def phrase_of_entry(self) -> Array:
        return np.repeat(np.arange(len(self.sources)), self.entries_per_source)

    def take(self, entries: Array) -> Self:
        """Only these entries, which must be in ascending order, and the phrases that have any."""
        phrases, entries_per_source = np.unique(self.phrase_of_entry[entries], return_counts=True)
        return self._replace(
            sources=self.sources.take(phrases),
            entries_per_source=entries_per_source,
            targets=self.targets.take(entries),
            scores=self.scores[entries],
            reordering=self.reordering[entries],
            counts=EntryCounts._make(counts[entries] for counts in self.counts),
            links=self.links._replace(of_entry=self.links.of_entry[entries]),
        )

    def rounded(self) -> Self:
        """With the scores that do not follow from counts rounded to `SCORE_STEP`."""
        scores = np.rint(self.scores / SCORE_STEP) * SCORE_STEP
        from_counts = slice(INVERSE_PHRASE, DIRECT_PHRASE + 1, DIRECT_PHRASE - INVERSE_PHRASE)
        scores[:, from_counts] = self.scores[:, from_counts]
        return self._replace(scores=scores)
