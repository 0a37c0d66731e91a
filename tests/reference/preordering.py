"""The parser's network and its trees, written out from their definitions."""

import math
from functools import cache
from itertools import combinations

import numpy as np

WIDTH, REACHES, LENGTHS = 64, (1, 2, 1), 16


def join_scorer(weights, tokens):
    """A function from a join's start, split and stop to its straight and its inverted score."""
    weights = weights.astype(np.float64)
    matrices = list(weights[: 17 * WIDTH].reshape(17, WIDTH, WIDTH))
    biases, left_lengths, right_lengths, outputs, embeddings = np.split(
        weights[17 * WIDTH :], np.cumsum([len(REACHES), LENGTHS, LENGTHS, 2])
    )
    x = np.array([embeddings[a] + embeddings[b] for a, b in [(0, 0), *tokens, (0, 0)]])
    for reach, bias in zip(REACHES, biases, strict=True):
        padded = np.pad(x, ((reach, reach), (0, 0)))
        taps = (padded[at * reach :][: len(x)] @ matrices.pop(0) for at in range(3))
        x = x + np.maximum(bias + sum(taps), 0)
    starts, splits, stops = (x[:-1] @ matrices.pop(0) + x[1:] @ matrices.pop(0) for _ in range(3))
    in_left, in_right = (x[1:] @ matrix for matrix in matrices)

    @cache
    def score(a, b, c):
        left = starts[a] + splits[b] + left_lengths[min(b - a, LENGTHS) - 1] + in_left[a:b].max(0)
        right = stops[c] + right_lengths[min(c - b, LENGTHS) - 1] + in_right[b:c].max(0)
        return outputs @ np.maximum(left + right, 0)

    return score


def trees(score, start, stop, barred_kind=None):
    """The score and the order of each tree in normal form."""
    if stop - start == 1:
        yield 0.0, (start,)
    for split in range(start + 1, stop):
        for kind in {0, 1} - {barred_kind}:
            for left_score, left in trees(score, start, split):
                for right_score, right in trees(score, split, stop, kind):
                    total = score(start, split, stop)[kind] + left_score + right_score
                    yield total, right + left if kind else left + right


def ranked_orders(weights, tokens):
    return sorted(trees(join_scorer(weights, tokens), 0, len(tokens)), reverse=True)


def loss(weights, tokens, ranks, trust):
    every = fitting = 0.0
    for score, order in ranked_orders(weights, tokens):
        distance = sum(ranks[i] > ranks[j] for i, j in combinations(order, 2))
        every, fitting = every + math.exp(score), fitting + math.exp(trust * score - distance)
    return math.log(every) - math.log(fitting) / trust
