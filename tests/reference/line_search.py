"""MERT's line search by trying a point between every two crossings."""

from itertools import combinations, pairwise

import numpy as np
from sacrebleu.metrics import BLEU


def bleu_at(weights, features, offsets, statistics):
    scores = features @ weights
    totals = sum(statistics[a + np.argmax(scores[a:b])] for a, b in pairwise(offsets)).tolist()
    return BLEU.compute_bleu(totals[2:6], totals[6:], totals[0], totals[1], "exp").score


def best_bleu(weights, direction, radius, features, offsets, statistics):
    intercepts, slopes = features @ weights, features @ direction
    crossings = {
        round((intercepts[i] - intercepts[j]) / (slopes[j] - slopes[i]), 9)
        for a, b in pairwise(offsets)
        for i, j in combinations(range(a, b), 2)
        if slopes[i] != slopes[j]
    }
    edges = sorted({-radius, radius, *(x for x in crossings if abs(x) < radius)})
    return max(
        bleu_at(weights + direction * (a + b) / 2, features, offsets, statistics)
        for a, b in pairwise(edges)
    )
