"""Joining a source-pivot and a pivot-target phrase table (Wu and Wang 2007).

p(t | s) is the sum over the pivot phrases p of p(t | p) p(p | s). The inverse probability and the
two lexical weights are summed in the same way (Cohn and Lapata 2007).
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Text
from decoder.model.phrase_table import PhraseTable
from decoder.model.table_writer import write_table
from decoder.model.tables.part import DIRECT_PHRASE, SCORE_COUNT, TablePart
from decoder.search.decoder import Decoder
from smt.display.progress_bars import tracked
from smt.phrase_tables.mixing.entries import (
    Entries,
    best_of_each,
    find,
    phrase_hashes,
    word_hashes,
)

# The most pivot phrases of a source phrase, translations of a pivot phrase, and entries kept.
_PIVOTS, _TARGETS, _KEPT = 20, 20, 20
# A longer source phrase must have been seen this often for its pivot phrase to be searched.
_LEAST_COUNT = 2
_LONGEST_TARGET = 20
_POWERS = np.array([1, 0.3, 2, 0.3])


def _merit(scores: Array) -> Array:
    """A weighted product of the four scores, which decides the entries that are kept."""
    merit: Array = (scores**_POWERS).prod(axis=1)
    return merit


class _Continuations:
    """The best entries of the second table, for the pivot phrases that the first table has."""

    def __init__(self, first: PhraseTable, second: PhraseTable) -> None:
        self._of_words = word_hashes(first.target_vocabulary)
        wanted = np.unique(
            np.concatenate(
                [phrase_hashes(first.pairs(some)[1], self._of_words) for some in first.stretches()]
            )
        )
        of_words, parts = word_hashes(second.source_vocabulary), []
        for _, part in second.parts():
            is_wanted = find(phrase_hashes(part.sources, of_words), wanted) >= 0
            entries = Entries.of(part)
            best = best_of_each(part.phrase_of_entry, _merit(entries.scores), _TARGETS)
            parts.append(entries.take(best[is_wanted[part.phrase_of_entry[best]]]))
        self.entries = Entries.joined(parts)
        hashes = phrase_hashes(self.entries.sources, of_words)
        self._hashes, sizes = np.unique(hashes, return_counts=True)
        # A pivot phrase that is not found gets the last row, which is empty.
        self._rows = Ragged(np.argsort(hashes, kind="stable"), offsets_of(np.append(sizes, 0)))

    def of(self, pivots: Ragged) -> Ragged:
        """For each pivot phrase, its rows of `entries`."""
        found = find(phrase_hashes(pivots, self._of_words), self._hashes)
        return self._rows.take(found % len(self._rows))


def triangulate(first: PhraseTable, second: Decoder, folder: Path) -> None:
    """The new table has reordering scores if both tables have the same kind."""
    table = second.features.standard.table
    continuations = _Continuations(first, table)
    if not len(continuations.entries.sources):
        raise UserError(
            "no translation of the first model is a source phrase of the second; give the "
            "source-pivot model first, and the pivot-target model second"
        )
    model = table.reordering_model if table.reordering_model == first.reordering_model else None
    orientations = len(model.orientations) if model else 0
    pivot_words = first.target_vocabulary.words()
    target_ids = {word: number for number, word in enumerate(table.target_vocabulary.words())}

    def parts() -> Iterator[TablePart]:
        for _, part in tracked("Joining the tables", first.parts(), len(first.stretches())):
            entries = Entries.of(part)
            best = best_of_each(part.phrase_of_entry, _merit(entries.scores), _PIVOTS)
            entries, phrase = entries.take(best), part.phrase_of_entry[best]
            rows = continuations.of(entries.targets)
            paths = [(entries.take(rows.rows), continuations.entries.take(rows.values))]
            is_best = np.diff(phrase, prepend=-1) > 0
            is_trusted = (entries.sources.lengths == 1) | (entries.counts[:, 2] >= _LEAST_COUNT)
            stranded = entries.take(np.flatnonzero(is_best & is_trusted & (rows.lengths == 0)))
            paths += _searched(stranded, pivot_words, second, target_ids)
            joined = Entries.joined([_chained(*path, orientations) for path in paths])
            if len(joined.sources):
                joined = joined.summed(joined.scores[:, DIRECT_PHRASE])
                kept = best_of_each(phrase_hashes(joined.sources), _merit(joined.scores), _KEPT)
                yield joined.take(kept).as_part()

    write_table(
        folder,
        parts(),
        source_vocabulary=first.source_vocabulary,
        target_vocabulary=table.target_vocabulary,
        score_count=SCORE_COUNT,
        reordering_model=model,
    )


def _searched(
    stranded: Entries, pivot_words: list[str], second: Decoder, target_ids: dict[str, int]
) -> Iterator[tuple[Entries, Entries]]:
    """Translate pivot phrases that the second table has only in parts, by searching."""
    name, done = str(second.model.name_of("phrase_table")), 0
    width = second.features.standard.table.reordering_count
    for lists in second.batches(Text(pivot_words, stranded.targets).sentences()):
        firsts = stranded.take(done + lists.derivations.sentence)
        done += len(lists.batch.source)
        targets = lists.target().renumbered(target_ids, -1)
        starts, ends = lists.derivations.links(lists.batch)
        patterns = starts.with_values(
            np.column_stack([starts.values, ends.values]).astype(np.uint8)
        )
        links = [patterns[row].tobytes() for row in range(len(patterns))]
        scores = np.exp(lists.features[:, second.layout.columns[name]][:, :SCORE_COUNT])
        reordering = np.zeros((len(targets), width))
        seconds = Entries(
            firsts.targets, targets, scores, reordering, firsts.counts, np.array(links, object)
        )
        is_spelt = targets.with_values(targets.values < 0).sums() == 0
        rows = np.flatnonzero(
            is_spelt & (targets.lengths > 0) & (targets.lengths <= _LONGEST_TARGET)
        )
        yield firsts.take(rows), seconds.take(rows)


def _chained(first: Entries, second: Entries, orientations: int) -> Entries:
    """The source-target pair that each row of `first` makes with the same row of `second`."""
    counts = second.counts[:, 0], first.counts[:, 1], np.minimum(first.counts, second.counts)[:, 2]
    return Entries(
        first.sources,
        second.targets,
        first.scores * second.scores,
        _chained_orientations(first.reordering, second.reordering, orientations),
        np.column_stack(counts),
        np.array(list(map(_chained_links, first.links, second.links)), object),
    )


def _chained_orientations(first: Array, second: Array, orientations: int) -> Array:
    """A monotone step keeps the other step's orientation, and two swaps undo each other.

    Where the second step has no probabilities, it is taken to be monotone.
    """
    if not orientations:
        return first[:, :0]
    shape = len(first), first.shape[1] // orientations, orientations
    one, two = first.reshape(shape), second.reshape(shape).copy()
    two[..., 0] += two.sum(axis=2) == 0
    chained: Array = one * two[..., :1] + one[..., :1] * two
    chained[..., 0] = (one[..., :2] * two[..., :2]).sum(axis=2)
    chained[..., 2:] += (1 - chained.sum(axis=2, keepdims=True)).clip(0) / (orientations - 2)
    return chained.reshape(first.shape)


@lru_cache(maxsize=1 << 18)
def _chained_links(first: bytes, second: bytes) -> bytes:
    """A source and a target word are linked if both are linked to one pivot word."""
    links = {
        (source, target)
        for source, pivot in zip(first[::2], first[1::2], strict=True)
        for same, target in zip(second[::2], second[1::2], strict=True)
        if pivot == same
    }
    return bytes(end for link in sorted(links) for end in link)
