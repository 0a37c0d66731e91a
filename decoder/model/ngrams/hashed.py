"""Version 1 of the n-gram model, in which one hash table holds all the transitions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.ragged import Array
from decoder.base.vocabulary import Vocabulary
from decoder.files.array_damage import blocks_of, check_between, check_fit, check_scores, damage_in
from decoder.files.stored_arrays import StoredArrays

_SAMPLED_TRANSITIONS = 32


@dataclass(frozen=True, eq=False)
class HashedNgrams:
    """The rows of the three tables are the records of `native/lm/hashed_ngrams.h`."""

    order: int
    states: Array
    unigrams: Array
    transitions: Array

    @classmethod
    def read(cls, stored: StoredArrays, vocabulary: Vocabulary) -> Self:
        states, unigrams, transitions = (
            stored.array(name, np.uint32, (None, 4), scattered=True)
            for name in ("states", "unigrams", "transitions")
        )
        states_up_to_order = stored.array("states_up_to_order", np.int64, (None,))
        for array in (states, transitions, states_up_to_order):
            if not len(array):
                raise damage_in(array)
        check_fit(len(unigrams) == len(vocabulary), unigrams, vocabulary.spellings.offsets)
        check_fit(states_up_to_order[-1] == len(states), states_up_to_order, states)
        _check_sampled_transitions(states, transitions)
        return cls(len(states_up_to_order) - 1, states, unigrams, transitions)

    def verify(self) -> None:
        last_state = len(self.states) - 1
        for rows in blocks_of(len(self.states)):
            backoff, shorter = self.states[rows, 2:].T
            check_scores(backoff.view(np.float32))
            if np.any(shorter >= np.arange(rows.start, rows.stop).clip(1)):
                raise damage_in(self.states)
        for table in (self.unigrams, self.transitions):
            for rows in blocks_of(len(table)):
                state, word, log_probability, following = table[rows].T
                check_between(state, 0, last_state)
                check_between(word, 0, len(self.unigrams) - 1)
                check_scores(log_probability.view(np.float32))
                check_between(following, 0, last_state)


def _check_sampled_transitions(states: Array, transitions: Array) -> None:
    """No size ties the hash table to the states, but each state has a filter of its words."""
    state, word = transitions[:_SAMPLED_TRANSITIONS, :2].T
    state, word = state[state > 0], word[state > 0]
    check_fit(np.all(state < len(states)), transitions, states)
    # This is `successor_bit` of `native/lm/hashed_ngrams.h`.
    bits = word * np.uint32(0x9E3779B1) >> 26
    check_fit(np.all(states.view(np.uint64)[state, 0] >> bits & 1), transitions, states)
