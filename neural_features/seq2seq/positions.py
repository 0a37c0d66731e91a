"""The vectors that tell a transformer where each subword stands (Vaswani et al. 2017)."""

from functools import cache

import numpy as np

from decoder import Array, Ragged


def sinusoids(count: int, width: int) -> Array:
    """A row for each of the first `count` positions. Callers share the array."""
    return _table(1 << int(count).bit_length(), width)[:count]


@cache
def _table(count: int, width: int) -> Array:
    angles = np.arange(count)[:, None] * 1000.0 ** -np.linspace(0, 1, width // 2)
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def neighbours(sentences: Ragged, ahead: int, count: int) -> Array:
    """For each subword, the numbers of `count` subwords, backwards from `ahead` places after it.

    Beyond either end of the sentence, the number is -1.
    """
    shifts = ahead - np.arange(count)
    positions, lengths = sentences.positions[:, None] + shifts, sentences.lengths[sentences.rows]
    is_inside = (positions >= 0) & (positions < lengths[:, None])
    return np.where(is_inside, np.arange(len(positions))[:, None] + shifts, -1)
