"""Translating with the network alone, for a batch of sentences at once."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from decoder import Array
from neural_features.common.prefixes import Prefixes

_STEPS_BETWEEN_KEEPS = 16

# Takes nodes, a count, each node's sentence and its subwords so far. Returns as `continuations`.
Guided = Callable[[Array, int, Array, Array], tuple[Array, Array]]


class States(Protocol):
    """A network's states for a batch of sentences. Each prefix of a translation is a node."""

    prefixes: Prefixes
    starts: Array  # The node of each sentence's empty prefix.
    longest: Array  # The most subwords of each sentence's translation, counting `end`.
    end: int

    def continuations(self, nodes: Array, count: int) -> tuple[Array, Array]:
        """Log probabilities and subwords: for each node, `end` and then the `count` best others."""
        ...

    def predictions(self, nodes: Array) -> Array:
        """The log probability of every subword after each node."""
        ...

    def keep(self, nodes: Array) -> None: ...


class Finished(NamedTuple):
    total: float
    subwords: list[int]
    log_probability: float


def beam_search(
    states: States, beam: int, normalisation: float, guided: Guided | None = None
) -> list[list[Finished]]:
    """Each sentence's translations, best first by log p / length ** normalisation.

    Whenever a translation ends, its sentence's beam narrows by one (Bahdanau et al. 2015).
    """
    count = len(states.starts)
    finished: list[list[Finished]] = [[] for _ in range(count)]
    room = np.full(count, beam)
    sentence, nodes, totals = np.arange(count), states.starts, np.zeros(count)
    written = np.empty((count, 0), np.int64)
    while len(nodes):
        length = written.shape[1] + 1
        scores, subwords = (
            guided(nodes, beam, sentence, written) if guided else states.continuations(nodes, beam)
        )
        candidates = totals[:, None] + _permitted(scores, length, states.longest[sentence])
        parent, column = _best_of_each(candidates, sentence, room)
        sentence, totals = sentence[parent], candidates[parent, column]
        written, ends = np.column_stack([written[parent], subwords[parent, column]]), column == 0
        for row, total, ids in zip(sentence[ends], totals[ends], written[ends], strict=True):
            finished[row].append(Finished(total / length**normalisation, ids[:-1].tolist(), total))
        room -= np.bincount(sentence[ends], minlength=count)
        sentence, totals, written = sentence[~ends], totals[~ends], written[~ends]
        nodes = states.prefixes.children(nodes[parent[~ends]], written[:, -1])
        if length % _STEPS_BETWEEN_KEEPS == 0:
            states.keep(nodes)
    return [sorted(translations, reverse=True) for translations in finished]


def best_chances(states: States) -> Array:
    """For each sentence and subword, the highest log probability at any step of greedy search."""
    nodes = states.starts
    sentence, length, best = np.arange(len(nodes)), 1, np.empty(0)
    while len(nodes):
        scores, subwords = states.continuations(nodes, 1)
        predictions = states.predictions(nodes)
        best = predictions if length == 1 else best
        best[sentence] = np.maximum(best[sentence], predictions)
        goes_on = _permitted(scores, length, states.longest[sentence]).argmax(1) > 0
        sentence, length = sentence[goes_on], length + 1
        nodes = states.prefixes.children(nodes[goes_on], subwords[goes_on, -1])
    return best


def _permitted(scores: Array, length: int, longest: Array) -> Array:
    """Rule out, in place, the continuations that would make a translation empty or too long."""
    must_end = longest <= length
    scores[must_end, 1:] = -np.inf
    if length == 1:
        scores[~must_end, 0] = -np.inf
    return scores


def _best_of_each(candidates: Array, sentence: Array, room: Array) -> tuple[Array, Array]:
    """The rows and columns of each sentence's best candidates. `sentence` ascends."""
    owner, scores = np.repeat(sentence, candidates.shape[1]), candidates.ravel()
    order = np.lexsort((-scores, owner))
    rank = np.arange(len(order)) - np.searchsorted(owner, owner)
    rows, columns = np.divmod(
        order[(rank < room[owner]) & np.isfinite(scores[order])], candidates.shape[1]
    )
    return rows, columns
