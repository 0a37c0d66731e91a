from typing import TypeAlias

from decoder.base.ragged import Array, Ragged
from decoder.model.reordering import ReorderingModel
from smt.extraction.lexical import CorpusSide

Rows: TypeAlias = tuple[Array, Array]  # The values and offsets of a Ragged.

SPARE_BYTES: int  # This many bytes must follow the records of a bucket.

class CountedEntries:
    buckets: Rows
    count_of_counts: Array

class CountArrays:
    sources: Rows
    entries_per_source: Array
    targets: Rows
    record_number: Array
    target_count: Array
    target_partners: Array
    inverse_lexical: Array
    direct_lexical: Array
    orientations: Array
    distinct_links: Rows
    links: Array

class EntryBucket:
    kind: Array
    pair_count: Array
    source_count: Array
    source_partners: Array
    def __init__(self, records: Array, *, vocabulary_size: int) -> None: ...
    def sorted_counts(self, kept: Array, reordering: ReorderingModel | None) -> CountArrays: ...

def occurrences(
    *,
    source: CorpusSide,
    target: CorpusSide,
    vocabulary_size: int,
    max_length: int,
    hierarchical: bool,
    buckets: int,
    expected_bytes: int,
) -> Rows: ...
def entries(
    records: Array, *, vocabulary_size: int, splitters: Ragged, kinds: int, highest_count: int
) -> CountedEntries: ...
