"""Word links, from the attention of a network's alignment head."""

import numpy as np

from decoder import Ragged, Text
from neural_features.seq2seq.decoding.states import States
from neural_features.seq2seq.methods.encoding import part_numbers
from neural_features.seq2seq.runners.protocol import Runner

# A word is linked to the source word that it attends to most, if that gets at least this share.
_LEAST_SHARE = 0.15


def word_links(runner: Runner, given: Ragged, target: Text) -> tuple[Ragged, Ragged]:
    """For each pair, the source and the target positions of its links. `given` is encoded."""
    states, words = States(runner, given), runner.subwords.by_word(target)
    sentence_offsets = words.offsets[target.ids.offsets]
    subwords = Ragged(words.values, sentence_offsets)
    _, before = states.prefixes.walk(states.starts, subwords, states.compute)
    shares = states.attention(before)

    opened = np.append(0, runner.subwords.opens_word[given.values].cumsum())
    source_word = opened[1:] - 1 - np.repeat(opened[given.offsets[:-1]], given.lengths)
    in_sentence = np.flatnonzero(part_numbers(given) == 0)
    # What goes to END or to a companion lands in the last column, which is no word.
    columns = source_word[in_sentence].max(initial=0) + 2
    word_at = np.full((len(given), shares.shape[1]), columns - 1)
    word_at[given.rows[in_sentence], given.positions[in_sentence]] = source_word[in_sentence]
    cells = words.rows[:, None] * columns + word_at[subwords.rows]
    sums = np.bincount(cells.ravel(), shares.ravel(), len(words) * columns)
    by_word = sums.reshape(len(words), columns)[:, :-1] / words.lengths[:, None]

    linked = np.flatnonzero(by_word.max(1) >= _LEAST_SHARE)
    offsets = linked.searchsorted(target.ids.offsets)
    source_positions, target_positions = by_word[linked].argmax(1), target.ids.positions[linked]
    return Ragged(source_positions, offsets), Ragged(target_positions, offsets)
