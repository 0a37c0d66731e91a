"""The log probabilities of finished translations, of which only the best need be read to the end.

A log probability only falls as more subwords are read. So a few promising translations of each
sentence are read first, and set a bar. The others are then read side by side, and each is given up
as soon as it falls below its bar. The best translations stay exactly the same.
"""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.runs import ranks
from neural_features.pretrained.translating.states import States
from neural_features.seq2seq.decoding.finished import raise_bars

_SPARE_SCOUTS = 3  # More scouts set a higher bar, but cost more states.
EXPECTED_COST = 1.5  # A guess at -log p of a subword that the network has not read.


def log_probabilities(
    states: States, sentence: Array, target: Ragged, leads: Array, places: int
) -> tuple[Array, Array]:
    """The log probability of each row of `target`, and whether the row was read to its end.

    A row's standing is its lead plus its log probability. Of each sentence, at least the `places`
    rows with the best standing are read to the end. Any other gets the score of a prefix.
    """
    paths, lengths = states.paths(states.starts[sentence], target), target.lengths
    totals, read = np.zeros(len(target)), np.zeros(len(target), int)
    # Rows without subwords were scored in an earlier call, and need no scouts to stand in for them.
    hopes = np.where(lengths > 0, leads - EXPECTED_COST * lengths, np.inf)
    scouts = np.flatnonzero(ranks(sentence, hopes) < places + _SPARE_SCOUTS)
    nodes = paths.take(scouts)
    totals[scouts] = nodes.with_values(states.scores(nodes.values)).sums()
    read[scouts] = lengths[scouts]
    bars = np.full(len(states.starts), -np.inf)
    while True:
        standing, done = leads + totals, np.flatnonzero(read == lengths)
        raise_bars(bars, sentence[done], standing[done], places)
        alive = np.flatnonzero((read < lengths) & (standing >= bars[sentence]))
        if not len(alive):
            return totals, read == lengths
        totals[alive] += states.scores(paths.values[paths.offsets[alive] + read[alive]])
        read[alive] += 1
