"""The log probabilities of finished translations, whose common prefixes are computed once.

A log probability only falls as more subwords are read. So a translation can be given up once it is
behind enough translations that have been read to their end. This is branch and bound, and the best
translations stay exactly the same.

A sentence's bar is the total that a translation must reach to be among the best. Until the bar is
known, only a few promising translations, the scouts, are read ahead in order to set it.
"""

import math

import numpy as np

from decoder import Array, Ragged
from neural_features.common.contexts import with_end
from neural_features.seq2seq.decoding.states import States
from neural_features.seq2seq.network import Network
from neural_features.training.devices import threaded, threads_for

# Translations are scored in parts of at most about this many subwords, which bounds the memory.
_SUBWORDS_AT_ONCE = {"cpu": 40_000, "cuda": 200_000}
_FEWEST_SUBWORDS = 2000
_SPARE_SCOUTS = 3  # More scouts set a higher bar, but cost more states.
_EXPECTED_COST = 2.0  # The guessed -log p of an unread subword. It only serves to choose scouts.
# Scores are returned as float32. The bar is lowered by this margin, so that rounding cannot lift an
# abandoned translation above the best.
_ROUNDING = 1e-3


def log_probabilities(
    network: Network, source: Ragged, sentence: Array, target: Ragged, leads: Array, places: int
) -> Array:
    """The log probability of row i of `target` as a translation of row `sentence[i]` of `source`.

    A row's standing is `leads[i]` plus its log probability. The result is exact for the `places`
    rows of each sentence with the best standing. Any other row may get the log probability of just
    a prefix, if that already puts the row below the best.
    """
    if not len(target):
        return np.zeros(0)
    device, target = network.vectors.device, with_end(target)

    def score(rows: Array) -> Array:
        needed, place = np.unique(sentence[rows], return_inverse=True)
        states = States(network, source.take(needed))
        return _race(states, place, target.take(rows), leads[rows], places)

    threads, total = threads_for(device), len(target.values)
    count = threads * math.ceil(total / _SUBWORDS_AT_ONCE[device.type] / threads)
    part = target.offsets[:-1] * min(count, math.ceil(total / _FEWEST_SUBWORDS)) // total
    parts = np.split(np.arange(len(target)), np.flatnonzero(np.diff(part)) + 1)
    return np.concatenate(threaded(score, parts, threads))


def _race(states: States, sentence: Array, target: Ragged, leads: Array, places: int) -> Array:
    """Read all translations subword by subword, and abandon each that falls below its bar."""
    nodes, totals = states.starts[sentence], np.zeros(len(target))
    cursor, ends = target.offsets[:-1].copy(), target.offsets[1:]
    bars = np.full(len(states.starts), -np.inf)
    while True:
        standing, done = leads + totals, np.flatnonzero(cursor == ends)
        raise_bars(bars, sentence[done], standing[done], places)
        alive = np.flatnonzero((cursor < ends) & (standing >= bars[sentence]))
        if not len(alive):
            return totals
        # Until a sentence has a bar, states are computed only for its scouts. The scouts are the
        # translations that have been read furthest, with ties going to the best expected total.
        read, hopes = cursor - target.offsets[:-1], standing - _EXPECTED_COST * (ends - cursor)
        scouts = ranks(sentence[alive], read[alive], hopes[alive]) < places + _SPARE_SCOUTS
        states.compute(nodes[alive[scouts | np.isfinite(bars[sentence[alive]])]])
        rows = alive[states.prefixes.has_slot(nodes[alive])]
        subwords = target.values[cursor[rows]]
        totals[rows] += states.scores(nodes[rows], subwords)
        nodes[rows] = states.prefixes.children(nodes[rows], subwords)
        cursor[rows] += 1


def raise_bars(bars: Array, sentence: Array, standing: Array, places: int) -> None:
    """Set the bar of each sentence that has `places` rows among these finished ones."""
    is_last_placed = ranks(sentence, standing) == places - 1
    bars[sentence[is_last_placed]] = standing[is_last_placed] - _ROUNDING


def ranks(sentence: Array, *scores: Array) -> Array:
    """Each row's rank in its sentence, from 0 for the best score. Later scores break ties."""
    order = np.lexsort([*(-score for score in reversed(scores)), sentence])
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(sentence[order], sentence[order])
    return places
