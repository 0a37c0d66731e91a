"""The order that word links give the source words, and how close another order comes to it."""

import numpy as np

from decoder.base.ragged import Array, Ragged
from smt.corpus.parallel_text import AlignedCorpus


def target_ranks(corpus: AlignedCorpus) -> Ragged:
    """For each source word, the mean position of its target words, or NaN if it has no link."""
    words, (linked, _) = corpus.source.ids, corpus.links.tokens(corpus.source, corpus.target)
    sums = np.bincount(linked, corpus.links.target.values, len(words.values))
    counts = np.bincount(linked, minlength=len(words.values))
    ranks = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)
    return words.with_values(ranks.astype(np.float32))


def kendalls_tau(ranks: Ragged) -> float:
    """The mean over the sentences: 1 if the ranks rise, and -1 if they fall.

    Only pairs of words with different ranks count. Where no sentence has such a pair, tau is 1.
    """
    taus = [tau for row in range(len(ranks)) if (tau := _tau_of(ranks[row])) is not None]
    return float(np.mean(taus)) if taus else 1.0


def _tau_of(ranks: Array) -> float | None:
    rising = np.count_nonzero(np.triu(ranks[:, None] < ranks))
    falling = np.count_nonzero(np.triu(ranks[:, None] > ranks))
    return float((rising - falling) / (rising + falling)) if rising + falling else None
