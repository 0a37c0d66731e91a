"""How often words are linked in the training pairs, and how far links jump."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.ragged import Array
from smt.corpus.key_counts import summed
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.translating.memory.aligned.word_codes import classes_of, codes_of, stems_of

# In place of a word's hash, these stand for all words, and for the lack of a link.
ANY, NONE = np.uint64(0), np.uint64(1)
LONGEST_JUMP = 15


def _keys(source: Array | np.uint64, target: Array | np.uint64) -> Array:
    return np.atleast_1d(source << np.uint64(32) | target)


@dataclass(frozen=True, eq=False)
class LinkCounts:
    """Counts by a source hash and a target hash, which are two word classes or two stems.

    (f, ANY) counts the tokens of f, and (f, NONE) counts those that have no link.
    """

    keys: Array  # Sorted.
    counts: Array
    jumps: Array  # A row for each direction, and a column for each jump from -LONGEST_JUMP on.
    totals: Array  # A row for each side: its tokens, and its unlinked tokens.

    @classmethod
    def of(cls, corpus: AlignedCorpus) -> Self:
        """Words are counted by their ids, and only the sums are turned into classes and stems."""
        words = corpus.source.words, corpus.target.words
        tokens, unlinked = ([np.zeros(len(side), np.int64) for side in words] for _ in range(2))
        pairs, together = np.empty(0, np.uint64), np.empty(0, np.int64)
        jumps = np.zeros((2, 2 * LONGEST_JUMP + 1), np.int64)
        for part in corpus.parts():
            ids = part.source.ids.values, part.target.ids.values
            ends = part.links.tokens(part.source, part.target)
            for side in (0, 1):
                is_unlinked = np.ones(len(ids[side]), bool)
                is_unlinked[ends[side]] = False
                tokens[side] += np.bincount(ids[side], minlength=len(words[side]))
                unlinked[side] += np.bincount(ids[side][is_unlinked], minlength=len(words[side]))
            jumps[0] += _jumps(part.links.source.values, ends[1], part.links)
            jumps[1] += _jumps(part.links.target.values, ends[0], part.links)
            linked = _keys(*(ids[side][ends[side]].astype(np.uint64) for side in (0, 1)))
            new_pairs, new_counts = np.unique(linked, return_counts=True)
            pairs, together = summed([pairs, new_pairs], [together, new_counts])
        keys, counts = [], []
        for hashes in (lambda side: classes_of(codes_of(side)), stems_of):
            f, e = map(hashes, words)
            keys += [_keys(f[pairs >> np.uint64(32)], e[pairs.astype(np.uint32)])]
            keys += [_keys(f, ANY), _keys(ANY, e), _keys(f, NONE), _keys(NONE, e)]
            counts += [together, *tokens, *unlinked]
        distinct, sums = summed(keys, counts)
        totals = np.array([[tokens[side].sum(), unlinked[side].sum()] for side in (0, 1)])
        return cls(distinct[sums > 0], sums[sums > 0].astype(np.uint32), jumps, totals)

    def count(self, source: Array | np.uint64, target: Array | np.uint64) -> Array:
        keys = _keys(source, target)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.counts[places], 0).astype(np.float32)

    def of_words(self, side: int, hashes: Array, partner: np.uint64 = ANY) -> Array:
        """How often each word of a side occurs or, with NONE, how often it has no link."""
        return self.count(partner, hashes) if side else self.count(hashes, partner)


def _jumps(positions: Array, generated_tokens: Array, links: Links) -> Array:
    """Count how far the links move from each linked token to the next in its sentence."""
    count = len(generated_tokens)
    by_token = np.full(generated_tokens.max(initial=0) + 1, count)
    np.minimum.at(by_token, generated_tokens, np.arange(count))
    first_links = by_token[by_token < count]
    in_one_pair = np.diff(links.source.rows[first_links]) == 0
    jumps = np.diff(positions[first_links])[in_one_pair].clip(-LONGEST_JUMP, LONGEST_JUMP)
    return np.bincount(jumps + LONGEST_JUMP, minlength=2 * LONGEST_JUMP + 1)
