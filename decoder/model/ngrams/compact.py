"""Version 2 of the n-gram model. `native/lm/compact_ngrams.h` explains its arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from decoder.base.packed import Packed, width_for
from decoder.base.ragged import Array, offsets_of
from decoder.base.vocabulary import Vocabulary
from decoder.files.array_damage import blocks_of, check_between, check_fit, check_scores, damage_in
from decoder.files.stored_arrays import StoredArrays

GROUP_SLOTS = 8
_FIRST_SLOT, _DISTANCE, _BACKOFF = range(3)  # The fields of a state.
_LEVEL_BITS, _FLOAT_BITS = 8, 32
# The log10 values that a quantised model can hold. Their steps are finest near 0, where the likely
# words are: 0.025 at a probability of 0.1, and 0.05 at 0.0001.
LEVELS = (-10 * np.linspace(0, 1, 1 << _LEVEL_BITS) ** 2).astype(np.float32)


class Outline(NamedTuple):
    """What a writer must know before the first state."""

    order: int
    unigrams: Array  # Rows in the layout of the native `Unigram`.
    slot_count: int
    has_dead_ends: bool

    def state_widths(self, *, exact: bool) -> list[int]:
        most_states_of_a_word = self.unigrams[:, 1].max()
        backoff = _FLOAT_BITS if exact else _LEVEL_BITS
        return [width_for(self.slot_count), width_for(most_states_of_a_word), backoff]


class StateRuns(NamedTuple):
    """Consecutive states with their slots, as `native/lm/laying_out.h` makes them."""

    slot_counts: Array
    distances: Array
    backoffs: Array
    next_states: Array
    log_probabilities: Array

    @classmethod
    def of_a_blank_state(cls, free_slots: int) -> Self:
        """A model starts with such a state for the empty context, and ends with another."""
        state, slots = np.zeros(1, np.uint32), np.zeros(free_slots, np.uint32)
        return cls(state, state, state.view(np.float32), slots, slots.view(np.float32))

    @property
    def fits_the_levels(self) -> bool:
        scores = np.concatenate([self.backoffs, self.log_probabilities])
        return bool(np.all((scores <= 0) & (scores >= LEVELS[-1])))

    def state_rows(self, first_slot: int, *, exact: bool) -> Array:
        backoffs = self.backoffs.view(np.uint32) if exact else _nearest_levels(self.backoffs)
        first_slots = first_slot + offsets_of(self.slot_counts)[:-1]
        return np.column_stack([first_slots, self.distances, backoffs])

    def stored_probabilities(self, *, exact: bool) -> Array:
        return self.log_probabilities if exact else _nearest_levels(self.log_probabilities)


def _nearest_levels(scores: Array) -> Array:
    levels: Array = np.rint(np.sqrt((scores / LEVELS[-1]).clip(0, 1)) * (len(LEVELS) - 1))
    return levels.astype(np.uint8)


@dataclass(frozen=True, eq=False)
class CompactNgrams:
    order: int
    unigrams: Array
    states: Packed
    next_states: Array
    probabilities: Array  # Floats in an exact model, and otherwise indices into `levels`.
    levels: Array
    has_dead_ends: bool

    @classmethod
    def exact(cls, outline: Outline, runs: StateRuns) -> Self:
        """A model in memory. `runs` holds all the states but the empty context."""
        parts = StateRuns.of_a_blank_state(0), runs, StateRuns.of_a_blank_state(GROUP_SLOTS)
        runs = StateRuns._make(map(np.concatenate, zip(*parts, strict=True)))
        states = Packed.of(runs.state_rows(0, exact=True), outline.state_widths(exact=True))
        slots = runs.next_states, runs.log_probabilities
        return cls(outline.order, outline.unigrams, states, *slots, LEVELS, outline.has_dead_ends)

    @classmethod
    def read(cls, stored: StoredArrays, vocabulary: Vocabulary) -> Self:
        order, has_dead_ends = stored.details["order"], stored.details["has_dead_ends"]
        states = stored.packed("states", 3, scattered=True)
        kinds = {_FLOAT_BITS: np.float32, _LEVEL_BITS: np.uint8}
        if not (isinstance(order, int) and order > 0 and states.widths[_BACKOFF] in kinds):
            raise stored.wrong_header("n-gram model")
        unigrams = stored.array("unigrams", np.uint32, (None, 4))
        next_states = stored.array("next_states", np.uint32, (None,), scattered=True)
        kind = kinds[states.widths[_BACKOFF]]
        probabilities = stored.array("probabilities", kind, (None,), scattered=True)
        levels = stored.array("levels", np.float32, LEVELS.shape)
        check_fit(0 < len(unigrams) == len(vocabulary), unigrams, vocabulary.spellings.offsets)
        check_fit(unigrams[-1, :2].sum() == len(states) - 1, unigrams, states.bytes)
        slot_count = states[-1:].sum()
        check_fit(slot_count + GROUP_SLOTS == len(next_states), states.bytes, next_states)
        check_fit(len(probabilities) == len(next_states), probabilities, next_states)
        return cls(order, unigrams, states, next_states, probabilities, levels, bool(has_dead_ends))

    @property
    def is_exact(self) -> bool:
        return self.states.widths[_BACKOFF] == _FLOAT_BITS

    @property
    def outline(self) -> Outline:
        slot_count = len(self.next_states) - GROUP_SLOTS
        return Outline(self.order, self.unigrams, slot_count, self.has_dead_ends)

    def runs(self) -> Iterator[StateRuns]:
        """All the states but the empty context, a block at a time."""
        for block in blocks_of(len(self.states) - 2):
            states = slice(block.start + 1, block.stop + 1)
            first_slots = self.states.field(_FIRST_SLOT, slice(states.start, states.stop + 1))
            slots = slice(first_slots[0], first_slots[-1])
            backoffs = self.states.field(_BACKOFF, states).astype(np.uint32)
            probabilities = self.probabilities[slots]
            yield StateRuns(
                slot_counts=np.diff(first_slots),
                distances=self.states.field(_DISTANCE, states),
                backoffs=backoffs.view(np.float32) if self.is_exact else self.levels[backoffs],
                next_states=self.next_states[slots],
                log_probabilities=probabilities if self.is_exact else self.levels[probabilities],
            )

    def verify(self) -> None:
        first_states, state_counts, log_probabilities, following = self.unigrams.T
        if not np.array_equal(first_states, 1 + offsets_of(state_counts)[:-1]):
            raise damage_in(self.unigrams)
        check_scores(log_probabilities.view(np.float32))
        check_scores(self.levels)
        check_scores(self.probabilities)
        for next_states in (following, self.next_states):
            check_between(next_states, 0, len(self.states) - 2)
        first = 1
        for runs in self.runs():
            states = first + np.arange(len(runs.distances))
            is_finite = np.isfinite(runs.backoffs)
            if not np.all((runs.slot_counts >= 0) & (runs.distances < states) & is_finite):
                raise damage_in(self.states.bytes)
            first += len(states)
