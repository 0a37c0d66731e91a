"""New pairs in which aligned phrases are replaced by others (Fadaee et al. 2017; Andreas 2020).

A phrase pair may replace another if their translations stood between the same two words, where all
but the commonest words count as the same. Rare phrases are preferred, so that the network meets
them in many sentences.
"""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.runs import hashes, slices_of
from neural_features.seq2seq.methods.data.splicing import Pieces, spliced
from neural_features.seq2seq.methods.seams import Epoch, PairMaker
from neural_features.seq2seq.methods.word_pairs import WordPairs

_COMMON_WORDS = 100
_TRIES = 3  # Phrases that are drawn in each sentence. One that overlaps an earlier one stays.


class Swaps(PairMaker):
    def learn(self, pairs: WordPairs) -> None:
        self._pairs, phrases = pairs, pairs.phrases
        self._offsets = phrases.pair.searchsorted(np.arange(len(pairs) + 1))
        contexts = _contexts(pairs)
        self._by_context = np.argsort(contexts, kind="stable")
        targets = slices_of(pairs.target.ids.values, phrases.target_start, phrases.target_stop)
        _, kind, counts = np.unique(hashes(targets), return_inverse=True, return_counts=True)
        self._running = np.append(0, np.cumsum(counts[kind[self._by_context]] ** -0.5))
        ordered = contexts[self._by_context]
        self._fellows = ordered.searchsorted(contexts), ordered.searchsorted(contexts, "right")

    def pairs(self, epoch: Epoch) -> WordPairs:
        pairs, phrases, random = self._pairs, self._pairs.phrases, epoch.random
        rows = np.repeat(np.flatnonzero(np.diff(self._offsets)), self.options.swaps or 0)
        bounds = self._offsets[rows, None], self._offsets[rows + 1, None]
        drawn = random.integers(*bounds, (len(rows), _TRIES))
        old, new = phrases.take(drawn), phrases.take(self._replacements(drawn, random))
        overlaps = (old.source_start[:, :, None] < old.source_stop[:, None]) & (
            old.source_stop[:, :, None] > old.source_start[:, None]
        )
        is_swapped = np.tril(overlaps, -1).sum(2) == 0
        source = _pieces(pairs.source.ids, rows, is_swapped, old[1:3], new[1:3])
        return spliced(pairs, source, _pieces(pairs.target.ids, rows, is_swapped, old[3:], new[3:]))

    def _replacements(self, drawn: Array, random: np.random.Generator) -> Array:
        first, stop = (edge[drawn] for edge in self._fellows)
        points = random.uniform(self._running[first], self._running[stop])
        found: Array = self._by_context[(self._running.searchsorted(points) - 1).clip(first)]
        return found


def _contexts(pairs: WordPairs) -> Array:
    """A number for the words before and after each target phrase."""
    words, phrases = pairs.target.ids, pairs.phrases
    rank = np.argsort(np.argsort(-pairs.target.frequencies(), kind="stable"))
    classes, edge = np.append(rank[words.values].clip(max=_COMMON_WORDS), 0), _COMMON_WORDS + 1
    start, stop = phrases.target_start, phrases.target_stop
    before = np.where(start == words.offsets[phrases.pair], edge, classes[start - 1])
    after = np.where(stop == words.offsets[phrases.pair + 1], edge, classes[stop])
    contexts: Array = before * (edge + 1) + after
    return contexts


def _pieces(
    words: Ragged, rows: Array, is_swapped: Array, old: tuple[Array, ...], new: tuple[Array, ...]
) -> Pieces:
    """On one side, what is kept of each sentence, alternating with the new phrases.

    `old` and `new` hold starts and stops. A phrase that is not swapped becomes an empty piece at
    the sentence's end.
    """
    first, end = words.offsets[rows, None], words.offsets[rows + 1, None]
    edges = np.where(is_swapped, np.stack([*old, *new]), end)
    order = np.argsort(edges[0], axis=1, kind="stable")
    old_start, old_stop, new_start, new_stop = np.take_along_axis(edges, order[None], 2)
    pieces = Pieces(*np.zeros((3, len(rows), 2 * _TRIES + 1), np.int64))
    pieces.start[:, ::2], pieces.start[:, 1::2] = np.hstack([first, old_stop]), new_start
    pieces.stop[:, ::2], pieces.stop[:, 1::2] = np.hstack([old_start, end]), new_stop
    pieces.origin[:, 1::2] = 1 + order
    return pieces
