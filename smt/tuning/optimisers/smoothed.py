"""Climbing the objective of the expected statistics (Smith and Eisner 2006).

    J(w) = metric(Σ_f Σ_e p(e|f) statistics(e)),    p(e|f) ∝ exp(sharpness · w·h(e, f))

J is smooth and has few local optima, unlike the metric of each list's best hypothesis. A dozen
steps along its natural gradient thus bring MERT's line searches near a broad optimum, which they
would otherwise take many rounds to reach. No step depends on the seed.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from decoder.base.ragged import Array, Ragged
from smt.tuning.objectives import Objective
from smt.tuning.optimisers.problem import Problem

# In the median list, the hypothesis of this rank has this much less log probability than the best.
_RANK, _LOG_ODDS = 20, 6
# A step's size is the standard deviation of the change that it makes to a list's log probabilities.
_STEP_SIZES = 0.8 ** np.arange(12)
# The ridge keeps rare features from leaping. It is a share of the features' mean variance, and it
# counts as much as this many lists, so the weights move more warily on a small set.
_RIDGE_LISTS = 10
_LEAST_PROBABILITY = 5e-4  # Beside the best of its list. Less likely hypotheses are left out.
# Slopes are taken over this share of each total, which rounds off the brevity penalty's corner.
_SLOPE_WIDTH = 0.003
_LARGEST_TOTAL = 1e8  # The metrics take integers, so the totals are scaled up before rounding.


def optimise(
    problem: Problem, weights: Array, allowed: Callable[[Array], Array] = lambda weights: weights
) -> Array:
    """`allowed` turns the weights after each step into the nearest weights that may be used."""
    lists, free = Ragged(problem.scores(weights), problem.pool.offsets), problem.free
    ranked = (np.sort(lists.values[start:stop])[-_RANK:] for start, stop in pairwise(lists.offsets))
    gaps = [scores[-1] - scores[0] for scores in ranked if scores[-1] > scores[0]]
    if not gaps:
        return weights
    sharpness = _LOG_ODDS / float(np.median(gaps))
    for size in _STEP_SIZES:
        gradient, fisher = _gradient_and_fisher(problem, sharpness * weights)
        if not (gradient.any() and weights[free].any()):
            break
        fisher += _RIDGE_LISTS / len(lists) * fisher.diagonal().mean() * np.eye(len(fisher))
        direction, present = np.linalg.solve(fisher, gradient), weights[free]
        # Larger weights always raise J, but rank the same, so that part of the direction goes.
        direction -= present * (present @ fisher @ direction) / (present @ fisher @ present)
        if not (length := np.sqrt(direction @ fisher @ direction)) > 1e-9:
            break
        weights = weights.copy()
        weights[free] += direction * size / (length * sharpness)
        weights = allowed(weights)
    return weights


def _gradient_and_fisher(problem: Problem, weights: Array) -> tuple[Array, Array]:
    """The gradient of J over the free weights, and the mean covariance of a list's features."""
    objective, free = problem.pool.objective, problem.free
    expected, with_features, with_statistics = objective.native.moments(
        problem.arrays, weights, least_probability=_LEAST_PROBABILITY, threads=problem.threads
    )
    fisher = with_features[free][:, free] / (len(problem.pool.offsets) - 1)
    return with_statistics[free] @ _slopes(objective, expected), fisher


def _slopes(objective: Objective, totals: Array) -> Array:
    """How fast the metric rises with each of the totals."""
    widths, scale = _SLOPE_WIDTH * totals, _LARGEST_TOTAL / max(totals.max(), 1)
    above, below = (
        objective.native.scores(np.rint(scale * (totals + sign * np.diag(widths))).astype(np.int32))
        for sign in (1, -1)
    )
    slopes: Array = (above - below) / np.where(widths > 0, 2 * widths, 1)
    return slopes
