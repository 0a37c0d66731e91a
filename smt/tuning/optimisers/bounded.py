"""Minimum error rate training for a few weights that have lower bounds.

The first column of the pool holds the score of all other features, and keeps the weight 1. Exact
line searches climb along the axes, along the weights themselves and along random directions. The
climbs start and are averaged as in `mert.py`.
"""

from functools import partial

import numpy as np

from decoder.base.ragged import Array
from smt.tuning import _native
from smt.tuning.optimisers import smoothed
from smt.tuning.optimisers.mert import averaged_climbs
from smt.tuning.optimisers.problem import Problem

_RANDOM_DIRECTIONS = 8
# N-best lists say little about weights far from the decoder's, so each step is bounded.
_RADIUS = 0.04
_LEAST_FIRST_WEIGHT = 0.5  # No single step may more than double the other weights.


def optimise(problem: Problem, weights: Array, lowest: Array, random: np.random.Generator) -> Array:
    """`weights`, `lowest` and the result leave out the first column."""

    def allowed(point: Array) -> Array:
        return np.append(1.0, np.maximum(point[1:] / max(point[0], _LEAST_FIRST_WEIGHT), lowest))

    start, sweep = allowed(np.append(1.0, weights)), partial(_sweep, problem, lowest)
    smooth = smoothed.optimise(problem, start, allowed)
    return allowed(averaged_climbs(problem, start, smooth, sweep, random))[1:]


def _sweep(
    problem: Problem,
    lowest: Array,
    search: "_native._LineSearch",
    start: Array,
    random: np.random.Generator,
) -> Array:
    point, score = start[1:], search.move_to(start)
    scattered = random.standard_normal((_RANDOM_DIRECTIONS, len(point)))
    directions = np.vstack([np.eye(len(point)), point, scattered]) * problem.free[1:]
    for direction in random.permutation(directions[directions.any(axis=1)]):
        direction /= np.abs(direction).max()
        best = search.best_step(np.append(0.0, direction), *_steps_within(point, direction, lowest))
        if best.score > score:
            search.advance(best.step)
            point, score = point + best.step * direction, best.score
    return np.append(1.0, point)


def _steps_within(point: Array, direction: Array, lowest: Array) -> tuple[float, float]:
    """The radius and the centre of the steps along `direction` that keep to the bounds."""
    rising, falling = direction > 0, direction < 0
    first = ((lowest - point)[rising] / direction[rising]).max(initial=-_RADIUS)
    last = ((lowest - point)[falling] / direction[falling]).min(initial=_RADIUS)
    return max(last - first, 0) / 2, (first + last) / 2
