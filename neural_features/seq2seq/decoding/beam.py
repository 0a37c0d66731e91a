"""Translating with the network alone, for a batch of sentences at once."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from decoder import Array
from neural_features.common.prefixes import Prefixes

_STEPS_BETWEEN_KEEPS = 8


class States(Protocol):
    """A network's states for a batch of sentences. Each prefix of a translation is a node."""

    prefixes: Prefixes
    starts: Array  # The node of each sentence's empty prefix.
    longest: Array  # The most subwords of each sentence's translation, counting `end`.
    end: int
    never_written: list[int]

    def predictions(self, nodes: Array) -> Tensor: ...

    def keep(self, nodes: Array) -> None: ...


class Finished(NamedTuple):
    total: float
    subwords: list[int]


def beam_search(
    states: States,
    beam: int,
    normalisation: float,
    guide: Callable[[Tensor, Array, Array], Tensor] | None = None,
) -> list[list[Finished]]:
    """Each sentence's translations, best first by log p / length ** normalisation.

    Whenever a translation ends, its sentence's beam narrows by one (Bahdanau et al. 2015).
    `guide` may change the predictions, given each row's sentence and the subwords written so far.
    """
    count = len(states.starts)
    finished: list[list[Finished]] = [[] for _ in range(count)]
    room = np.full(count, beam)
    sentence, nodes, totals = np.arange(count), states.starts, np.zeros(count)
    written = np.empty((count, 0), np.int64)
    while len(nodes):
        length = written.shape[1] + 1
        predictions = states.predictions(nodes)
        if guide:
            predictions = guide(predictions, sentence, written)
        predictions = _permitted(states, predictions, length, sentence)
        best = predictions.topk(min(beam, predictions.shape[1]))
        candidates = totals[:, None] + best.values.cpu().numpy()
        parent, column = _best_of_each(candidates, sentence, room)
        sentence, totals = sentence[parent], candidates[parent, column]
        written = np.column_stack([written[parent], best.indices.cpu().numpy()[parent, column]])
        ends = written[:, -1] == states.end
        for row, total, subwords in zip(sentence[ends], totals[ends], written[ends], strict=True):
            finished[row].append(Finished(total / length**normalisation, subwords[:-1].tolist()))
        room -= np.bincount(sentence[ends], minlength=count)
        sentence, totals, written = sentence[~ends], totals[~ends], written[~ends]
        nodes = states.prefixes.children(nodes[parent[~ends]], written[:, -1])
        if length % _STEPS_BETWEEN_KEEPS == 0:
            states.keep(nodes)
    return [sorted(translations, reverse=True) for translations in finished]


def best_chances(states: States) -> Array:
    """For each sentence and subword, the highest log probability at any step of greedy search."""
    nodes = states.starts
    sentence, length = np.arange(len(nodes)), 1
    predictions = states.predictions(nodes)
    best = predictions.cpu().numpy().copy()
    while len(sentence):
        subwords = _permitted(states, predictions, length, sentence).argmax(1).cpu().numpy()
        goes_on = subwords != states.end
        sentence, length = sentence[goes_on], length + 1
        nodes = states.prefixes.children(nodes[goes_on], subwords[goes_on])
        predictions = states.predictions(nodes)
        best[sentence] = np.maximum(best[sentence], predictions.cpu().numpy())
    return best


def _permitted(states: States, predictions: Tensor, length: int, sentence: Array) -> Tensor:
    """Rule out, in place, the subwords that may not be written at this length."""
    must_end = torch.from_numpy(states.longest[sentence] <= length).to(predictions.device)
    ending = predictions[must_end, states.end]
    predictions[:, states.never_written + [states.end] * (length == 1)] = -torch.inf
    predictions[must_end] = -torch.inf
    predictions[must_end, states.end] = ending
    return predictions


def _best_of_each(candidates: Array, sentence: Array, room: Array) -> tuple[Array, Array]:
    """The rows and columns of each sentence's best candidates. `sentence` ascends."""
    owner, scores = np.repeat(sentence, candidates.shape[1]), candidates.ravel()
    order = np.lexsort((-scores, owner))
    rank = np.arange(len(order)) - np.searchsorted(owner, owner)
    rows, columns = np.divmod(
        order[(rank < room[owner]) & np.isfinite(scores[order])], candidates.shape[1]
    )
    return rows, columns
