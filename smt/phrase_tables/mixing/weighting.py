"""Weighing the corpora that one phrase table was extracted from (Sennrich 2012).

With a weight w(i) for each corpus, p(t | s) = sum of w(i) c(i, s, t) / sum of w(i) c(i, s), and the
same holds for p(s | t). Each pair keeps the discount that smoothing gave it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array
from decoder.model.phrase_table import PhraseTable
from decoder.model.table_writer import write_table
from decoder.model.tables.part import DIRECT_PHRASE, INVERSE_PHRASE, TablePart
from smt.phrase_tables.mixing.entries import find, mixed, phrase_hashes, word_hashes

_TARGET, _SOURCE, _PAIR = range(3)  # As in `EntryCounts`.


def _hashed_parts(table: PhraseTable) -> Iterator[tuple[TablePart, list[Array]]]:
    """With each part, the hashes of its entries' target phrases, source phrases and pairs."""
    of_sources, of_targets = map(word_hashes, (table.source_vocabulary, table.target_vocabulary))
    for _, part in table.parts():
        sources = phrase_hashes(part.sources, of_sources)[part.phrase_of_entry]
        targets = phrase_hashes(part.targets, of_targets)
        yield part, [targets, sources, mixed(sources, targets)]


class PhraseCounts:
    """How often the target phrases, source phrases and pairs of one corpus were extracted."""

    def __init__(self, table: PhraseTable) -> None:
        parts = [(hashes, part.counts) for part, hashes in _hashed_parts(table)]
        self._columns = []
        for column in (_TARGET, _SOURCE, _PAIR):
            hashes, counts = (np.concatenate([part[i][column] for part in parts]) for i in (0, 1))
            hashes, firsts = np.unique(hashes, return_index=True)
            self._columns.append((hashes, np.append(counts[firsts], 0)))

    def look_up(self, hashes: list[Array]) -> Array:
        columns = zip(hashes, self._columns, strict=True)
        return np.array([counts[find(wanted, known)] for wanted, (known, counts) in columns])


class Share(NamedTuple):
    """A part of the training data. One share may lack counts, and then has all that are left."""

    counts: PhraseCounts | None
    weight: float
    has_score: bool


def reweigh(table: PhraseTable, shares: Sequence[Share], folder: Path) -> None:
    """For each share that `has_score`, the new table has a score of -1 where it lacks the pair."""
    scored = [number for number, share in enumerate(shares) if share.has_score]
    weights = np.array([share.weight for share in shares])

    def parts() -> Iterator[TablePart]:
        for part, hashes in _hashed_parts(table):
            totals = np.array(part.counts, float)
            counts = np.array(
                [share.counts.look_up(hashes) if share.counts else 0 * totals for share in shares]
            )
            is_rest = [share.counts is None for share in shares]
            counts[is_rest] = np.maximum(totals - counts.sum(axis=0), 0)
            mean_weights = np.log(np.einsum("s,scn->cn", weights, counts) / counts.sum(axis=0))
            scores = np.column_stack([part.scores, *((counts[scored, _PAIR] > 0) - 1.0)])
            scores[:, DIRECT_PHRASE] += mean_weights[_PAIR] - mean_weights[_SOURCE]
            scores[:, INVERSE_PHRASE] += mean_weights[_PAIR] - mean_weights[_TARGET]
            yield part._replace(scores=np.minimum(scores, 0).astype(np.float32))

    write_table(
        folder,
        parts(),
        source_vocabulary=table.source_vocabulary,
        target_vocabulary=table.target_vocabulary,
        score_count=table.score_count + len(scored),
        reordering_model=table.reordering_model,
    )
