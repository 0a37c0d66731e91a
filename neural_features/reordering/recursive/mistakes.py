"""The mistakes of each node of a derivation, judged by the reference and its word links."""

import numpy as np

from decoder import Array, Joins, Ragged
from neural_features.common.word_ids import MASKED
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.phrases import cut_out
from neural_features.reordering.recursive.inputs import REACH


class References:
    """`pair`, and the `sentence` of joins, hold rows of the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        source, target, links = corpus.source, corpus.target, corpus.links
        self._source, self._size = source, len(corpus.target_ids)
        self._words = np.unique(self._keys(target.rows, target.values))
        self._bigrams = np.unique(self._bigram_keys(target.rows, target)[1])
        linked = source.offsets[links.source.rows] + links.source.values
        counts = np.bincount(linked, minlength=len(source.values))
        # For each source word, the mean of its links' target positions, and the words there.
        sums = np.bincount(linked, links.target.values, len(counts))
        self._places = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)
        words = target.values[target.offsets[links.target.rows] + links.target.values]
        self._linked = Ragged(
            words[np.argsort(linked, kind="stable")], np.append(0, counts.cumsum())
        )

    def in_phrases(self, pair: Array, start: Array, stop: Array, target: Ragged) -> Array:
        """Counts the words and bigrams that the reference lacks, and linked words left out."""
        count, rows = len(target), target.rows
        wrong_words = rows[~_holds(self._words, self._keys(pair[rows], target.values))]
        places, bigrams = self._bigram_keys(pair[rows], target)
        wrong_bigrams = rows[places[~_holds(self._bigrams, bigrams)]]
        firsts = self._source.offsets[pair]
        bounds = (self._linked.offsets[firsts + at] for at in (start, stop))
        wanted = cut_out(self._linked, np.zeros(count, int), *bounds)
        keys = np.unique(self._keys(wanted.rows, wanted.values))
        missing = keys[~np.isin(keys, self._keys(rows, target.values))] // self._size
        return np.bincount(np.concatenate([wrong_words, wrong_bigrams, missing]), minlength=count)

    def at_seams(self, pair: Array, words: Array) -> Array:
        """Whether the reference lacks the bigram at each seam."""
        keys = self._keys(self._keys(pair, words[:, 0]), words[:, 1])
        wrong: Array = ~_holds(self._bigrams, keys) & (words != MASKED).all(1)
        return wrong

    def in_order(self, joins: Joins) -> tuple[Array, Array]:
        """The pairs of linked words that each join puts in the wrong order, and in the right one.

        Only the REACH words on each side of the join's middle count.
        """
        near = joins.middle[:, None] + np.arange(-REACH, REACH)
        inside = (near >= joins.start[:, None]) & (near < joins.stop[:, None])
        places = self._places.take(self._source.offsets[joins.sentence, None] + near, mode="clip")
        left, right = np.hsplit(np.where(inside, places, np.nan).astype(np.float32), 2)
        swapped = (left[:, :, None] > right[:, None]).sum((1, 2))
        kept = (left[:, :, None] < right[:, None]).sum((1, 2))
        return np.where(joins.inverted, kept, swapped), np.where(joins.inverted, swapped, kept)

    def _keys(self, owners: Array, words: Array) -> Array:
        keys: Array = owners.astype(np.int64) * self._size + words
        return keys

    def _bigram_keys(self, pair: Array, text: Ragged) -> tuple[Array, Array]:
        """Where each bigram ends, and its key. `pair` has a row for each word of `text`."""
        ends = np.flatnonzero(text.positions)
        return ends, self._keys(self._keys(pair[ends], text.values[ends - 1]), text.values[ends])


def _holds(ascending: Array, keys: Array) -> Array:
    if not len(ascending):
        return np.zeros(len(keys), bool)
    found: Array = ascending.take(np.searchsorted(ascending, keys), mode="clip") == keys
    return found
