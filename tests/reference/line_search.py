"""MERT's line search by trying a point between every two crossings."""

from itertools import combinations, pairwise

import numpy as np


def score_at(weights, metric, features, offsets, statistics):
    scores = features @ weights
    totals = sum(statistics[a + np.argmax(scores[a:b])] for a, b in pairwise(offsets)).tolist()
    return metric._compute_score_from_stats(totals).score


def best_score(weights, direction, radius, metric, features, offsets, statistics):
    intercepts, slopes = features @ weights, features @ direction
    crossings = {
        round((intercepts[i] - intercepts[j]) / (slopes[j] - slopes[i]), 9)
        for a, b in pairwise(offsets)
        for i, j in combinations(range(a, b), 2)
        if slopes[i] != slopes[j]
    }
    edges = sorted({-radius, radius, *(x for x in crossings if abs(x) < radius)})
    return max(
        score_at(weights + direction * (a + b) / 2, metric, features, offsets, statistics)
        for a, b in pairwise(edges)
    )
