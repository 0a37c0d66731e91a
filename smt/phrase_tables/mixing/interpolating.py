"""A linear mixture of a large phrase table and a small one: (1 - share) p1 + share p2.

The share of a source phrase grows with its count c in the small table, as 0.6 c / (c + 2).
"""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from decoder.base.vocabulary import Text, Vocabulary
from decoder.model.phrase_table import PhraseTable
from decoder.model.table_writer import write_table
from decoder.model.tables.part import DIRECT_PHRASE, SCORE_COUNT, TablePart
from smt.phrase_tables.mixing.entries import Entries, find, phrase_hashes

_LARGEST_SHARE, _COUNT_FOR_HALF = 0.6, 2


def interpolate(large: PhraseTable, small: PhraseTable, folder: Path) -> None:
    """Both tables must have the same kind of reordering scores. `small` is held in memory."""
    words = {
        table: (table.source_vocabulary.words(), table.target_vocabulary.words())
        for table in (large, small)
    }
    source_ids, target_ids = (
        {word: number for number, word in enumerate(sorted({*of_large, *of_small}))}
        for of_large, of_small in zip(*words.values(), strict=True)
    )

    def entries_of(table: PhraseTable) -> Iterator[Entries]:
        for _, part in table.parts():
            sources = Text(words[table][0], part.sources).renumbered(source_ids, -1)
            targets = Text(words[table][1], part.targets).renumbered(target_ids, -1)
            yield Entries.of(part._replace(sources=sources, targets=targets))

    def parts() -> Iterator[TablePart]:
        added = Entries.joined(list(entries_of(small)))
        counts = added.counts[:, 1]
        shares = _LARGEST_SHARE * counts / (counts + _COUNT_FOR_HALF)
        known, firsts = np.unique(phrase_hashes(added.sources), return_index=True)
        added, rests = added.scaled(shares), np.append(1 - shares[firsts], 1)
        sources, done = added.sources.tolist(), 0
        for entries in entries_of(large):
            stop = bisect_right(sources, entries.sources[len(entries.sources) - 1].tolist())
            scaled = entries.scaled(rests[find(phrase_hashes(entries.sources), known)])
            both = Entries.joined([scaled, added.take(np.arange(done, stop))])
            yield both.summed(both.scores[:, DIRECT_PHRASE]).as_part()
            done = stop
        if done < len(sources):
            yield added.take(np.arange(done, len(sources))).as_part()

    write_table(
        folder,
        parts(),
        source_vocabulary=Vocabulary.of(source_ids),
        target_vocabulary=Vocabulary.of(target_ids),
        score_count=SCORE_COUNT,
        reordering_model=large.reordering_model,
    )
