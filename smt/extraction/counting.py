"""The phrase pairs of an aligned corpus, counted in buckets on disk.

Occurrences are bucketed by target phrase, which gives the counts of pairs and of targets. The
distinct pairs are then bucketed by ranges of source phrases, which is the order of the table.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.model.reordering import ReorderingModel
from decoder.model.tables.part import EntryLinks
from smt.corpus.parallel_text import AlignedCorpus
from smt.display.progress_bars import tracked
from smt.extraction import _native
from smt.extraction.lexical import Lexicon, Shard
from smt.extraction.thinning import KINDS, Thinning
from smt.sharding.disk_arrays import (
    DiskArray,
    DiskRagged,
    by_bucket,
    discard,
    even_runs,
    read_joined,
    spill_ragged,
)
from smt.sharding.workers import Workers

HIGHEST_COUNT = 10  # The counts of counts treat any higher count as this count.
# The memory that a shard takes for each of its tokens, and for each byte of its records.
_TOKEN_BYTES, _RECORD_GROWTH = 100, 10
_COMFORTABLE_SHARD = 60_000_000  # The records of such a shard stay in the CPU's cache.
_SAMPLED_PAIRS, _SAMPLES_FOR_A_BUCKET = 300, 200


class PhraseCounts(NamedTuple):
    """Sorted source phrases, with all their entries. From `targets` on, a row is an entry."""

    sources: Ragged
    entries_per_source: Array
    targets: Ragged
    pair_count: Array
    source_count: Array
    source_partners: Array  # The number of distinct target phrases that the source phrase has.
    target_count: Array
    target_partners: Array  # The number of distinct source phrases that the target phrase has.
    inverse_lexical: Array
    direct_lexical: Array
    orientations: Array  # A count for each column of the reordering model.
    links: EntryLinks


@dataclass(frozen=True)
class Counter:
    """The three native passes, each of which a worker runs on one shard or bucket."""

    vocabulary_size: int  # The larger of the two languages' sizes.
    max_length: int
    reordering: ReorderingModel | None
    folder: Path

    def occurrences(
        self, lexicon: Lexicon, buckets: int, expected_bytes: int, shard: Shard
    ) -> DiskRagged:
        source, target = lexicon.sides(shard)
        records = _native.occurrences(
            source=source,
            target=target,
            vocabulary_size=self.vocabulary_size,
            max_length=self.max_length,
            hierarchical=bool(self.reordering and self.reordering.hierarchical),
            buckets=buckets,
            expected_bytes=expected_bytes,
        )
        return spill_ragged(self.folder, Ragged(*records))

    def entries(self, splitters: Ragged, bucket: list[DiskArray]) -> tuple[DiskRagged, Array]:
        counted = _native.entries(
            read_joined(bucket, _native.SPARE_BYTES),
            vocabulary_size=self.vocabulary_size,
            splitters=splitters,
            kinds=KINDS,
            highest_count=HIGHEST_COUNT,
        )
        return spill_ragged(self.folder, Ragged(*counted.buckets)), counted.count_of_counts.reshape(
            KINDS, -1
        )

    def counts(self, bucket: list[DiskArray], thinning: Thinning | None) -> PhraseCounts:
        """The counts of the phrases include the pairs that `thinning` leaves out."""
        entries = _native.EntryBucket(
            read_joined(bucket, _native.SPARE_BYTES), vocabulary_size=self.vocabulary_size
        )
        kept = (
            np.flatnonzero(thinning.keeps(entries.kind, entries.pair_count, entries.source_count))
            if thinning
            else np.arange(len(entries.kind))
        )
        arrays = entries.sorted_counts(kept, self.reordering)
        columns = self.reordering.score_count if self.reordering else 0
        return PhraseCounts(
            sources=Ragged(*arrays.sources),
            entries_per_source=arrays.entries_per_source,
            targets=Ragged(*arrays.targets),
            pair_count=entries.pair_count[arrays.record_number],
            source_count=entries.source_count[arrays.record_number],
            source_partners=entries.source_partners[arrays.record_number],
            target_count=arrays.target_count,
            target_partners=arrays.target_partners,
            inverse_lexical=arrays.inverse_lexical,
            direct_lexical=arrays.direct_lexical,
            orientations=arrays.orientations.reshape(len(kept), columns),
            links=EntryLinks(Ragged(*arrays.distinct_links), arrays.links),
        )


def count_phrases(
    corpus: AlignedCorpus, counter: Counter, workers: Workers
) -> tuple[list[DiskRagged], Array]:
    """Return the distinct pairs, in buckets for `counter.counts`, and their counts of counts.

    These have a row for each kind of pair.
    """
    sizes = corpus.source.ids.lengths + corpus.target.ids.lengths
    whole = _spilled(corpus, workers.folder)

    def shards(count: int) -> list[Shard]:
        return [
            Shard._make([rows.between(*run) for rows in part] for part in whole)
            for run in even_runs(sizes, count)
        ]

    text_bytes = _TOKEN_BYTES * sizes.sum()
    lexicon = Lexicon.of(shards(workers.shard_count(text_bytes)), counter.vocabulary_size, workers)
    record_bytes = _record_bytes(corpus, counter, lexicon)
    count = workers.shard_count(text_bytes + _RECORD_GROWTH * record_bytes, _COMFORTABLE_SHARD)
    expected_bytes = int(1.2 * record_bytes / count)
    extracted = workers.map(
        partial(counter.occurrences, lexicon, count, expected_bytes), shards(count)
    )
    occurrences = list(tracked("Extracting phrases", extracted, count))
    splitters = _splitters(corpus.source.ids, counter.max_length, count)
    counted = workers.map(partial(counter.entries, splitters), by_bucket(occurrences))
    entries, counts_of_counts = zip(*tracked("Counting phrases", counted, count), strict=True)
    discard(occurrences)
    return list(entries), np.sum(counts_of_counts, axis=0)


def _spilled(corpus: AlignedCorpus, folder: Path) -> Shard:
    parts = (corpus.source.ids, corpus.target.ids), (corpus.links.source, corpus.links.target)
    return Shard._make([spill_ragged(folder, rows) for rows in part] for part in parts)


def _record_bytes(corpus: AlignedCorpus, counter: Counter, lexicon: Lexicon) -> float:
    """Estimate the size of the first pass's records from a sample of the corpus.

    The number of tokens would not tell, since a corpus with few links has many more phrase pairs.
    """
    pairs = len(corpus.source)
    rows = np.random.default_rng(0).choice(pairs, min(pairs, _SAMPLED_PAIRS), replace=False)
    sample = counter.occurrences(lexicon, 1, 0, _spilled(corpus.take(rows), counter.folder))
    return len(sample.values) * pairs / len(rows)


def _splitters(text: Ragged, max_length: int, buckets: int) -> Ragged:
    """Phrases that cut the sorted phrases of the text into about equal parts."""
    count = buckets * _SAMPLES_FOR_A_BUCKET
    starts = np.random.default_rng(0).integers(len(text.values), size=count)
    ends = text.offsets[np.searchsorted(text.offsets, starts, side="right")]
    stops = np.minimum(starts + max_length, ends)
    sample = sorted(text.values[a:b].tolist() for a, b in zip(starts, stops, strict=True))
    return Ragged.of(sample[_SAMPLES_FOR_A_BUCKET::_SAMPLES_FOR_A_BUCKET])
