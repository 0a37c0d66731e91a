"""Minimum error rate training (Och 2003), with random directions (Cer et al. 2008)."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from decoder.ragged import Array
from smt.tuning import _native
from smt.tuning.pool import Pool

_RESTARTS = 8
_SCATTER = 0.5  # How far from the current weights the restarts begin.
_RANDOM_DIRECTIONS = 10
_MOST_SWEEPS = 5
_LEAST_GAIN = 0.01  # BLEU points in one sweep.
# Lists say little about weights far from those that produced them, so steps are bounded.
_RADIUS = 0.3
# Optima this close to the best, in BLEU points, differ mostly by noise, and are averaged.
_NEAR_BEST = 0.3


def normalised(weights: Array, tunable: Array) -> Array:
    """Scale the tunable weights so that their sizes sum to 1."""
    return np.where(tunable, weights / (np.abs(weights[tunable]).sum() or 1), weights)


def optimise(
    pool: Pool, weights: Array, tunable: Array, random: np.random.Generator, threads: int
) -> Array:
    """Weights under which the pool's best hypotheses score a higher BLEU."""
    offsets = pool.offsets
    # Only differences within a list matter, and they keep more precision than the values.
    differences = pool.features - pool.features[offsets[pool.sentence]]
    columns = np.ascontiguousarray(differences.T)
    free = tunable & columns.any(axis=1)
    if not free.any():
        return weights

    def climb(restart: int, random: np.random.Generator) -> tuple[float, Array]:
        start = weights + (_SCATTER * _random_direction(free, random) if restart else 0)
        search = _native.LineSearch(columns, offsets, pool.statistics)
        return _climb(search, normalised(start, tunable), tunable, free, random)

    with ThreadPoolExecutor(threads) as workers:
        optima = list(workers.map(climb, range(_RESTARTS), random.spawn(_RESTARTS)))
    optima.sort(key=lambda optimum: -optimum[0])
    best = [point for score, point in optima if score >= optima[0][0] - _NEAR_BEST]
    return normalised(np.mean(best, axis=0), tunable)


def _random_direction(free: Array, random: np.random.Generator) -> Array:
    return normalised(random.standard_normal(len(free)) * free, free)


def _climb(
    search: _native.LineSearch,
    weights: Array,
    tunable: Array,
    free: Array,
    random: np.random.Generator,
) -> tuple[float, Array]:
    axes = np.eye(len(weights))[free]
    for _ in range(_MOST_SWEEPS):
        before = score = search.move_to(weights)
        directions = [*axes, *(_random_direction(free, random) for _ in range(_RANDOM_DIRECTIONS))]
        for direction in random.permutation(directions):
            step, reached = search.best_step(direction, _RADIUS)
            if reached > score:
                search.advance(step)
                weights, score = weights + step * direction, reached
        weights = normalised(weights, tunable)
        if score - before < _LEAST_GAIN:
            break
    return score, weights
