"""Counting n-grams in buckets, by ranges of their last word but one.

All n-grams with one context then lie in one bucket, as do their suffixes down to the bigram. So a
bucket needs only the unigrams and the discounts from elsewhere to estimate its probabilities.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from smt.lm import _native
from smt.sharding.disk_arrays import (
    DiskArray,
    DiskRagged,
    by_bucket,
    discard,
    even_runs,
    read_joined,
    spill,
    spill_ragged,
)
from smt.sharding.workers import Workers

HIGHEST_COUNT = 5  # In the counts of counts, any higher count is taken as this count.
# A shard takes _TOKEN_BYTES + order * _ORDER_BYTES of memory for each token.
_TOKEN_BYTES, _ORDER_BYTES = 40, 30
_COMFORTABLE_SHARD = 50_000_000


class CountedBucket(NamedTuple):
    """The members of a native `ContextTree`; see `native/context_tree.h`."""

    contexts: DiskArray
    successors: DiskArray
    unigram_counts: DiskArray
    longer_contexts: DiskArray
    count_of_counts: Array
    ngram_count: int
    slot_count: int


@dataclass(frozen=True, eq=False)
class Passes:
    """The two passes of counting: `windows` over each shard of text, `count` over each bucket."""

    thresholds: list[int]  # For each order, n-grams with at most this count are pruned.
    lm_ids: DiskArray  # By word of the text: its id in the model.
    first_words: Array  # The first word id of each bucket, and then the size of the vocabulary.
    start: int  # The id of <s>.
    end: int  # The id of </s>.
    folder: Path

    @property
    def vocabulary_size(self) -> int:
        return int(self.first_words[-1])

    def windows(self, shard: DiskRagged) -> DiskRagged:
        sizes = np.diff(self.first_words)
        bucket_of_word = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        rows, offsets = _native.windows(
            self, shard.read(), lm_ids=self.lm_ids.read(), bucket_of_word=bucket_of_word
        )
        return spill_ragged(self.folder, Ragged(rows.reshape(-1, len(self.thresholds)), offsets))

    def count(self, numbered_bucket: tuple[int, list[DiskArray]]) -> CountedBucket:
        number, windows = numbered_bucket
        first_word, last_word = self.first_words[number : number + 2]
        tree = _native.count_contexts(
            self, read_joined(windows), first_word=first_word, last_word=last_word
        )
        contexts, successors, unigram_counts, longer_contexts = spill(
            self.folder, tree.contexts, tree.successors, tree.unigram_counts, tree.longer_contexts
        )
        return CountedBucket(
            contexts,
            successors,
            unigram_counts,
            longer_contexts,
            tree.count_of_counts.reshape(-1, HIGHEST_COUNT + 1),
            tree.ngram_count,
            tree.slot_count,
        )


def count_ngrams(
    text: Text, ids: dict[str, int], thresholds: list[int], workers: Workers
) -> list[CountedBucket]:
    """`ids` numbers the words of the text and the markers."""
    sizes, start, end = text.ids.lengths + 1, ids["<s>"], ids["</s>"]
    job_bytes = (_TOKEN_BYTES + _ORDER_BYTES * len(thresholds)) * sizes.sum()
    count = workers.shard_count(job_bytes, _COMFORTABLE_SHARD)
    lm_ids = np.array([ids[word] for word in text.words], np.uint32)
    frequencies = np.bincount(lm_ids, text.frequencies(), len(ids))
    frequencies[start] = len(text)
    first_words = np.array([0, *(stop for _, stop in even_runs(frequencies, count))])
    (stored_ids,) = spill(workers.folder, lm_ids)
    passes = Passes(thresholds, stored_ids, first_words, start, end, workers.folder)
    shards = (
        spill_ragged(workers.folder, text.ids.between(*run)) for run in even_runs(sizes, count)
    )
    windows = list(workers.map(passes.windows, shards))
    buckets = list(workers.map(passes.count, enumerate(by_bucket(windows))))
    discard(windows)
    return buckets
