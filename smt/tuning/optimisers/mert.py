"""Minimum error rate training (Och 2003), with random directions (Cer et al. 2008).

    w* = argmax_w metric({argmax_e w·h(e, f) for each sentence f})

The search starts at the optimum of a smoothed metric (`smoothed.py`). From there, exact line
searches (`native/line_search.h`) climb along the axes and along random directions. Each of several
climbs sees a random half of the sentences. A climb fits the noise of its half as well as what all
sentences share, and only the second survives in the mean of the climbs.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from decoder.base.ragged import Array
from smt.tuning import _native
from smt.tuning.optimisers import smoothed
from smt.tuning.optimisers.problem import Problem, normalised

_CLIMBS = 8
_RANDOM_DIRECTIONS = 6
_MOST_SWEEPS = 3
_LEAST_GAIN = 0.05  # No sweep follows a sweep that gains fewer points of the objective than this.
# N-best lists say little about weights far from the decoder's, so each step is bounded.
_RADIUS = 0.15
_NOISE = 0.3  # The points that line searches can gain just by fitting a set's noise.
# Half of a smaller set says too little, so each climb then sees all of the set.
_FEWEST_TO_HALVE = 100

Climb = Callable[["_native._LineSearch", Array, np.random.Generator], Array]


def optimise(problem: Problem, weights: Array, random: np.random.Generator) -> Array:
    weights = normalised(weights, problem.tunable)
    smooth = normalised(smoothed.optimise(problem, weights), problem.tunable)
    sweep = partial(_sweep, problem.tunable, problem.free)
    return normalised(averaged_climbs(problem, weights, smooth, sweep, random), problem.tunable)


def averaged_climbs(
    problem: Problem, present: Array, smooth: Array, sweep: Climb, random: np.random.Generator
) -> Array:
    """Move to the mean of the points that `sweep` reaches, for as long as the whole set gains.

    The climbs start at the `smooth` optimum, unless the `present` weights are clearly better.
    """
    arrays, native = problem.arrays, problem.pool.objective.native
    whole, sentences = native.LineSearch(arrays), len(arrays.offsets) - 1

    def climb(start: Array, lists: Array, random: np.random.Generator) -> Array:
        return sweep(native.LineSearch(arrays, np.sort(lists).tolist()), start, random)

    weights = present if whole.move_to(present) > whole.move_to(smooth) + _NOISE else smooth
    score = whole.move_to(weights)
    with ThreadPoolExecutor(problem.threads) as workers:
        for _ in range(_MOST_SWEEPS):
            samples = [half for _ in range(_CLIMBS // 2) for half in _halves(sentences, random)]
            optima = workers.map(partial(climb, weights), samples, random.spawn(_CLIMBS))
            weights = np.mean(list(optima), axis=0)
            before, score = score, whole.move_to(weights)
            if score - before < _LEAST_GAIN:
                break
    return weights


def _halves(sentences: int, random: np.random.Generator) -> list[Array]:
    order = random.permutation(sentences)
    return np.array_split(order, 2) if sentences >= _FEWEST_TO_HALVE else [order, order]


def _sweep(
    tunable: Array,
    free: Array,
    search: "_native._LineSearch",
    weights: Array,
    random: np.random.Generator,
) -> Array:
    """Search once along each direction, and take each step that gains."""
    weights = normalised(weights, tunable)
    score = search.move_to(weights)
    scattered = random.standard_normal((_RANDOM_DIRECTIONS, len(free))) * free
    directions = [*np.eye(len(free))[free], *(normalised(row, free) for row in scattered)]
    for direction in random.permutation(directions):
        best = search.best_step(direction, _RADIUS)
        if best.score > score:
            search.advance(best.step)
            weights, score = weights + best.step * direction, best.score
    return weights
