"""N-best lists that new weights can only put into another order, and so are decoded just once."""

from collections.abc import Iterable, Iterator

import numpy as np

from decoder.base.ragged import Array
from decoder.search.decoder import Decoder
from smt.tuning.line_lists import DecodedBatch


def whole_length(decoder: Decoder) -> int:
    """The most translations that the final ranking chooses from."""
    return decoder.settings.rescore + sum(each.suggestions for each in decoder.features.suggesters)


def reranked(batches: Iterable[DecodedBatch], weights: Array, count: int) -> Iterator[DecodedBatch]:
    """The best `count` translations of each sentence under these weights."""
    for batch in batches:
        totals = np.einsum("nf,f->n", batch.features, weights)
        order = np.lexsort((-totals, batch.sentence))
        ranks = np.arange(len(order)) - np.searchsorted(batch.sentence, batch.sentence)
        rows = order[ranks < count]
        yield DecodedBatch(
            batch.sentence_count,
            batch.sentence[rows],
            batch.features[rows],
            totals[rows],
            batch.target.take(rows),
        )
