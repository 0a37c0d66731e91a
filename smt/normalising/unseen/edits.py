"""Aligning the characters of two spellings (Ristad and Yianilos 1998; Jiampojamarn et al. 2007).

Each old character becomes a string of up to three modern characters, which may be empty. An edit
is such a character with its string. EM learns p(string | character) from the pairs alone, so the
two spellings may even use different scripts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from decoder.base.ragged import Array

LONGEST_OUTPUT = 3
_ITERATIONS = 4
# By the length of the output. Without these factors, EM would explain a word by a few long edits.
_LENGTH_PRIOR = np.array([0.3, 1.0, 0.1, 0.01])
_PRIOR_OF_A_COPY = 10.0
_NEGLIGIBLE, _UNSEEN = 1e-3, 1e-4
_CHARACTER_BITS, _HASH_FACTOR = 21, 1_000_003
_OUTPUT_BITS = 63 - _CHARACTER_BITS
_PAIRS_AT_ONCE = 2000


def can_align(old: str, modern: str) -> bool:
    return len(modern) <= LONGEST_OUTPUT * len(old)


def align_characters(pairs: Sequence[tuple[str, str]]) -> list[list[str]]:
    """For each pair, what each old character becomes. Every pair must pass `can_align`."""
    model = None
    for _ in range(_ITERATIONS):
        counted = [lattice.expected_counts() for _, lattice in _lattices(pairs, model)]
        model = _EditModel.of(*map(np.concatenate, zip(*counted, strict=True)))
    outputs: list[list[str]] = [[] for _ in pairs]
    for rows, lattice in _lattices(pairs, model):
        for row, cuts in zip(rows, lattice.best_cuts().tolist(), strict=True):
            outputs[row] = [pairs[row][1][cuts[i] : cuts[i + 1]] for i in range(len(cuts) - 1)]
    return outputs


@dataclass(frozen=True)
class _EditModel:
    keys: Array  # Sorted. The high bits are the old character, and the rest hash the output.
    probabilities: Array

    @classmethod
    def of(cls, keys: Array, counts: Array) -> "_EditModel":
        keys, edit = np.unique(keys, return_inverse=True)
        counts = np.bincount(edit, counts)
        _, character = np.unique(keys >> _OUTPUT_BITS, return_inverse=True)
        return cls(keys, counts / np.bincount(character, counts)[character])

    def look_up(self, keys: Array) -> Array:
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, self.probabilities[rows] + _UNSEEN, _UNSEEN)


class _Lattice:
    """All alignments of some pairs that have the same two lengths.

    The index [pair, i, j, k] is the edit by which old character i becomes `modern[j : j + k]`.
    """

    def __init__(self, old: Array, modern: Array, model: _EditModel | None) -> None:
        length = modern.shape[1]
        padded = np.pad(modern, ((0, 0), (0, LONGEST_OUTPUT)))
        outputs = np.zeros((len(modern), length + 1, LONGEST_OUTPUT + 1), np.int64)
        for k in range(LONGEST_OUTPUT):
            longer = outputs[:, :, k] * _HASH_FACTOR + padded[:, k : k + length + 1] + 1
            outputs[:, :, k + 1] = longer % (1 << _OUTPUT_BITS)
        self._keys = old[:, :, None, None] << _OUTPUT_BITS | outputs[:, None]
        if model:
            weights = model.look_up(self._keys)
        else:
            weights = np.where(outputs[:, None] == old[:, :, None, None] + 1, _PRIOR_OF_A_COPY, 1)
        ends = np.arange(length + 1)[:, None] + np.arange(LONGEST_OUTPUT + 1)
        self._weights = weights * _LENGTH_PRIOR * (ends <= length)

    def _backward(self, combine: np.ufunc) -> Array:
        """At [pair, i, j, k]: the weight of that edit, times that of the ways to finish."""
        pairs, characters, places, choices = self._weights.shape
        through: Array = np.empty_like(self._weights)
        later = np.zeros((pairs, places + LONGEST_OUTPUT))
        later[:, places - 1] = 1
        for i in reversed(range(characters)):
            after_edit = np.lib.stride_tricks.sliding_window_view(later, choices, axis=1)
            through[:, i] = self._weights[:, i] * after_edit
            later[:, :places] = combine.reduce(through[:, i], axis=2)
        return through

    def expected_counts(self) -> tuple[Array, Array]:
        """The keys of the likely edits, and their posterior probabilities."""
        through = self._backward(np.add)
        posteriors = through / np.maximum(through.sum(axis=3, keepdims=True), np.finfo(float).tiny)
        pairs, characters, places, choices = through.shape
        reached = np.zeros((pairs, places + LONGEST_OUTPUT))
        reached[:, 0] = 1
        for i in range(characters):
            posteriors[:, i] *= reached[:, :places, None]
            reached[:] = 0
            for k in range(choices):
                reached[:, k : k + places] += posteriors[:, i, :, k]
        is_likely = posteriors > _NEGLIGIBLE
        return self._keys[is_likely], posteriors[is_likely]

    def best_cuts(self) -> Array:
        """For each pair, where the output of each old character starts, and where the last ends."""
        through = self._backward(np.maximum)
        pairs, cuts = np.arange(len(through)), [np.zeros(len(through), np.int64)]
        for i in range(through.shape[1]):
            cuts.append(cuts[-1] + through[pairs, i, cuts[-1]].argmax(axis=1))
        return np.stack(cuts, axis=1)


def _lattices(
    pairs: Sequence[tuple[str, str]], model: _EditModel | None
) -> Iterator[tuple[list[int], _Lattice]]:
    by_lengths = defaultdict(list)
    for row, (old, modern) in enumerate(pairs):
        by_lengths[len(old), len(modern)].append(row)
    for group in by_lengths.values():
        for first in range(0, len(group), _PAIRS_AT_ONCE):
            rows = group[first : first + _PAIRS_AT_ONCE]
            old_ids, modern_ids = (
                np.array([list(map(ord, pairs[row][side])) for row in rows], np.int64)
                for side in (0, 1)
            )
            yield rows, _Lattice(old_ids, modern_ids, model)
