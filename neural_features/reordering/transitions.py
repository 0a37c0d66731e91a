"""The steps from one phrase pair to the next, and their orientations."""

from typing import NamedTuple

import numpy as np

from decoder import Array, Ragged
from neural_features.phrase_vectors.phrases import cut_out, distinct_rows, joined
from neural_features.word_ids import END, START

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3


class Pairs(NamedTuple):
    """Phrase pairs in their sentences. Each sentence's start and end count as pairs too."""

    source: Ragged
    target: Ragged
    start: Array
    stop: Array

    def with_ends(self, lengths: Array) -> "Pairs":
        """Adds the start of each sentence, and then the end of each."""
        count = len(lengths)
        ends = Ragged(np.repeat(np.array([START, END], np.int32), count), np.arange(2 * count + 1))
        start = np.append(np.full(count, -1), lengths)
        return Pairs(
            joined([self.source, ends]),
            joined([self.target, ends]),
            np.append(self.start, start),
            np.append(self.stop, start + 1),
        )

    def orientations(self, previous: Array, current: Array) -> Array:
        swapped = np.where(self.stop[current] == self.start[previous], SWAP, DISCONTINUOUS)
        return np.where(self.start[current] == self.stop[previous], MONOTONE, swapped)


class Transitions(NamedTuple):
    sentence: Array
    previous: Array  # Rows of the pairs.
    current: Array


def transitions_of(
    source: Ragged, target: Ragged, sentence: Array, steps: Ragged
) -> tuple[Pairs, Transitions]:
    """Each distinct transition of the derivations of a corpus."""
    of_step = sentence[steps.rows]
    first, pair = distinct_rows(np.column_stack([of_step, steps.values]))
    own, (start, stop, target_start, target_stop) = of_step[first], steps.values[first].T
    phrases = cut_out(source, own, start, stop), cut_out(target, own, target_start, target_stop)
    pairs = Pairs(*phrases, start, stop).with_ends(source.lengths)
    previous = np.insert(pair, steps.offsets[:-1], len(first) + sentence)
    current = np.insert(pair, steps.offsets[1:], len(first) + len(source) + sentence)
    kept, _ = distinct_rows(np.column_stack([previous, current]))
    sentences = np.repeat(sentence, steps.lengths + 1)
    return pairs, Transitions(sentences[kept], previous[kept], current[kept])
