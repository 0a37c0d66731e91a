"""The steps from one phrase pair to the next, and their orientations."""

from typing import NamedTuple

import numpy as np

from decoder import Array, Batch, Ragged
from neural_features.common.word_ids import END, START, WordIds
from neural_features.phrase_vectors.phrases import cut_out, distinct_rows

# There are four moves but three orientations, because both jumps count as discontinuous.
MONOTONE, SWAP, JUMP_BACK, JUMP_AHEAD = range(4)
ORIENTATIONS, MOVES = 3, 4


def orientations(moves: Array) -> Array:
    return np.minimum(moves, JUMP_BACK)


class Pairs(NamedTuple):
    """Phrase pairs with their source spans.

    The real pairs come first. A marker pair for the start of each sentence follows, and then a
    marker pair for the end of each sentence.
    """

    source: Ragged
    target: Ragged
    start: Array
    stop: Array
    sentences: int

    @classmethod
    def of(cls, source: Ragged, target: Ragged, start: Array, lengths: Array) -> "Pairs":
        count = len(lengths)
        ends = Ragged(np.repeat(np.array([START, END], np.int32), count), np.arange(2 * count + 1))
        start = np.concatenate([start, np.full(count, -1), lengths], dtype=np.int32)
        source = Ragged.joined(source, ends)
        stop = (start + source.lengths).astype(np.int32)
        return cls(source, Ragged.joined(target, ends), start, stop, count)

    @classmethod
    def in_batch(cls, batch: Batch, source_ids: WordIds, target_ids: WordIds) -> "Pairs":
        source, options = source_ids.encode(batch.source_phrases()), batch.options
        target = target_ids.encode(options.target)
        return cls.of(source, target, options.start, batch.source.ids.lengths)

    def starts(self, sentence: Array) -> Array:
        return self.ends(sentence) - self.sentences

    def ends(self, sentence: Array) -> Array:
        return sentence.astype(np.int64) + (len(self.start) - self.sentences)

    def moves(self, previous: Array, current: Array) -> Array:
        jump = self.start[current] - self.stop[previous]
        swapped = self.stop[current] == self.start[previous]
        moves: Array = (jump != 0) * (JUMP_BACK + (jump > 0) - swapped)
        return moves


class Transitions(NamedTuple):
    """The distinct transitions that a set of derivations takes, sorted by sentence."""

    sentence: Array
    previous: Array  # `previous` and `current` are rows of `Pairs`.
    current: Array
    taken: Ragged  # The transitions that each derivation takes.

    @classmethod
    def of(cls, pairs: Pairs, sentence: Array, steps: Ragged) -> "Transitions":
        previous = np.insert(steps.values, steps.offsets[:-1], pairs.starts(sentence))
        current = np.insert(steps.values, steps.offsets[1:], pairs.ends(sentence))
        keys = previous.astype(np.int64) * len(pairs.start) + current
        _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        owner = np.repeat(sentence, steps.lengths + 1)[first]
        order = np.argsort(owner, kind="stable")
        taken = Ragged(order.argsort()[numbers], steps.offsets + np.arange(len(steps) + 1))
        return cls(owner[order], previous[first[order]], current[first[order]], taken)


def forced_transitions(
    source: Ragged, target: Ragged, sentence: Array, steps: Ragged
) -> tuple[Pairs, Transitions]:
    """The phrase pairs and transitions of a corpus, given its forced derivations."""
    pairs, taken = forced_pairs(source, target, sentence, steps)
    return pairs, Transitions.of(pairs, sentence, taken)


def forced_pairs(
    source: Ragged, target: Ragged, sentence: Array, steps: Ragged
) -> tuple[Pairs, Ragged]:
    """The distinct phrase pairs of forced derivations, and the pairs that each derivation takes."""
    step_sentence = sentence[steps.rows]
    first, pair = distinct_rows(np.column_stack([step_sentence, steps.values]))
    pair_sentence, (start, stop, target_start, target_stop) = (
        step_sentence[first],
        steps.values[first].T,
    )
    phrases = (
        cut_out(source, pair_sentence, start, stop),
        cut_out(target, pair_sentence, target_start, target_stop),
    )
    return Pairs.of(*phrases, start, source.lengths), steps.with_values(pair)
