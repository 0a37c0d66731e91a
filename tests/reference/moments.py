"""The moments of n-best lists, a list at a time."""

from itertools import pairwise

import numpy as np


def moments(features, offsets, statistics, weights, least_probability):
    """`features` and `statistics` have a row for each hypothesis."""
    count, expected, covariance = len(weights), 0, 0
    for start, stop in pairwise(offsets):
        odds = np.exp(features[start:stop] @ weights)
        odds[odds <= least_probability * odds.max()] = 0
        rows = np.hstack([features[start:stop], statistics[start:stop]])
        expected += np.average(statistics[start:stop], axis=0, weights=odds)
        covariance += np.cov(rows, rowvar=False, aweights=odds, bias=True)
    return expected, covariance[:count, :count], covariance[:count, count:]
