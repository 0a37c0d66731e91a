"""Finding the transliterations among linked words, without examples (Sajjad et al. 2012).

EM fits a mixture of an edit model, which spells both words together, and of two letter models,
which spell them apart. An edit pairs a letter with a letter or with nothing.

    p(f, e) = λ Σ_edits Π p(edit) + (1 - λ) Π p(f_i) Π p(e_j)
"""

from collections.abc import Sequence

import numpy as np

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text

_ROUNDS = 6
# Spelling together must beat spelling apart by this much log probability a letter. Unrelated words
# can beat it by a little, since the edits also learn that vowels and consonants take turns.
_LEAST_LEAD = 0.3
_SMOOTHING = 1e-3
_NOTHING = 0  # The id of the missing letter of an insertion or a deletion.


def _letters(words: Sequence[str]) -> tuple[Array, Array]:
    """A padded column of letter ids for each word, and the word's probability by its letters."""
    text = Text.of(words)
    ids, shares = text.ids, text.frequencies() / len(text.ids.values)
    padded = np.full((ids.lengths.max(), len(words)), _NOTHING)
    padded[ids.positions, ids.rows] = ids.values + 1
    return padded, np.exp(ids.with_values(np.log(shares)[ids.values]).sums())


def _forward(edits: Array, source: Array, target: Array) -> Array:
    """By i, j and pair: the probability of spelling the first i and j letters of the two words."""
    deleted, inserted = edits[source, _NOTHING], edits[_NOTHING, target]
    sums = np.zeros((len(source) + 1, len(target) + 1, source.shape[1]))
    sums[0, 0] = 1
    for i, row in enumerate(sums):
        if i:
            row += sums[i - 1] * deleted[i - 1]
            row[1:] += sums[i - 1, :-1] * edits[source[i - 1], target]
        for j, probability in enumerate(inserted):
            row[j + 1] += row[j] * probability
    return sums


def _expect(edits: Array, source: Array, target: Array) -> tuple[Array, list[Array]]:
    """Each pair's probability, and the posteriors of its substitutions, deletions and insertions.

    Padding must cost nothing, and be passed in only one way. Each pair's sums therefore end at its
    true lengths, and the backward sums come from the reversed words.
    """
    pairs, lengths = np.arange(source.shape[1]), [(side > 0).sum(0) for side in (source, target)]
    left = [
        n - np.arange(len(side) + 1)[:, None]
        for n, side in zip(lengths, (source, target), strict=True)
    ]
    reversed_words = (
        np.where(rest[1:] >= 0, side[rest[1:], pairs], _NOTHING)
        for rest, side in zip(left, (source, target), strict=True)
    )
    forward, backward = _forward(edits, source, target), _forward(edits, *reversed_words)
    totals = forward[lengths[0], lengths[1], pairs]
    i, j = left[0][:, None], left[1][None]
    backward = np.where((i >= 0) & (j >= 0), backward[i, j, pairs], 0) / totals
    return totals, [
        forward[:-1, :-1] * edits[source[:, None], target] * backward[1:, 1:],
        (forward[:-1] * backward[1:]).sum(1) * edits[source, _NOTHING],
        (forward[:, :-1] * backward[:, 1:]).sum(0) * edits[_NOTHING, target],
    ]


def mine(pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], list[str]]:
    """The pairs that are transliterations, each with what every source letter becomes."""
    if not pairs:
        return {}
    (source, of_source), (target, of_target) = map(_letters, zip(*pairs, strict=True))
    shape, share = (source.max() + 1, target.max() + 1), 0.5
    cells = source[:, None] * shape[1] + target, source * shape[1], target
    edits = np.full(shape, 1 / np.prod(shape))
    for number in range(_ROUNDS):
        totals, posteriors = _expect(edits, source, target)
        mixed = share * totals / (share * totals + (1 - share) * of_source * of_target)
        # Uniform edits explain no pair better than chance does, so all pairs teach the first round.
        weights = mixed if number else np.ones(len(pairs))
        counts = _SMOOTHING + sum(
            np.bincount(cell.ravel(), (posterior * weights).ravel(), edits.size)
            for cell, posterior in zip(cells, posteriors, strict=True)
        )
        edits, share = np.reshape(counts / np.sum(counts), shape), min(weights.mean(), 0.5)
    letters = np.count_nonzero(source, axis=0) + np.count_nonzero(target, axis=0)
    leads = np.log(totals / (of_source * of_target)) / letters
    return {
        pairs[row]: _by_letter(*pairs[row], posteriors[0][:, :, row])
        for row in np.flatnonzero(leads >= _LEAST_LEAD).tolist()
    }


def _by_letter(source: str, target: str, substitutions: Array) -> list[str]:
    """An inserted letter goes with the letter before it."""
    outputs, owner = [""] * len(source), 0
    for letter, posteriors in zip(target, substitutions.T, strict=False):
        if posteriors.max() > 0.5:
            owner = max(owner, int(posteriors.argmax()))
        outputs[owner] += letter
    return outputs
