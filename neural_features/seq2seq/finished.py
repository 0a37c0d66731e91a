"""The log probabilities of finished translations, whose common prefixes are computed once."""

import math

import numpy as np
import torch

from decoder import Array, Ragged
from neural_features.contexts import with_end
from neural_features.devices import single_threaded_pool
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.states import States

# Translations are scored in parts of at most about this many subwords, which bounds the memory.
_SUBWORDS_AT_ONCE = {"cpu": 40_000, "cuda": 200_000}
_FEWEST_SUBWORDS = 2000


def log_probabilities(network: Network, source: Ragged, sentence: Array, target: Ragged) -> Array:
    """Of each row of `target`, as a translation of its `sentence` in `source`."""
    device, target = network.vectors.device.type, with_end(target)

    def score(rows: Array) -> Array:
        needed, place = np.unique(sentence[rows], return_inverse=True)
        states, own = States(network, source.take(needed)), target.take(rows)
        _, before = states.prefixes.walk(states.starts[place], own, states.compute)
        return own.with_values(states.scores(before, own.values).astype(np.float64)).sums()

    if not len(target):
        return np.zeros(0)
    threads, total = torch.get_num_threads() if device == "cpu" else 1, len(target.values)
    count = threads * math.ceil(total / _SUBWORDS_AT_ONCE[device] / threads)
    part = target.offsets[:-1] * min(count, math.ceil(total / _FEWEST_SUBWORDS)) // total
    parts = np.split(np.arange(len(target)), np.flatnonzero(np.diff(part)) + 1)
    if threads == 1 or len(parts) == 1:
        return np.concatenate(list(map(score, parts)))
    # A step is many small operations, which torch's own threads share badly.
    with single_threaded_pool(threads) as pool:
        return np.concatenate(list(pool.map(score, parts)))
