"""Tuning on a few hundred lines, which are too few to determine the weights.

The rounds climb only the smoothed objective, since exact line searches would fit the noise. The
weights w that they find are then shrunk towards the starting weights w0, as a Gaussian prior would
shrink them. With n lines, and a prior that is worth n0 lines,

    w* = w0 + n / (n + n0) (w - w0)
"""

import logging
from dataclasses import replace

import numpy as np

from decoder.base.ragged import Array
from smt.tuning.optimisers import mert, smoothed
from smt.tuning.optimisers.problem import Problem, normalised
from smt.tuning.tuning_set import Trial, TuningSet

logger = logging.getLogger(__name__)

# On fewer lines, scores are too coarse to show whether the starting weights deserve any trust.
_SMALL = range(50, 500)
_PRIOR_LINES = 85
# Fitting the noise of n lines gains about this many points, divided by n. If shrinking costs more,
# the starting weights are really worse, so they get less say.
_POINTS_FROM_NOISE = 200
# Changes to the word penalty, smallest first, on the scale of normalised weights.
_LENGTH_STEPS = sorted(np.linspace(-0.2, 0.2, 161), key=abs)


def is_small(tuning_set: TuningSet) -> bool:
    """Weights that only rerank are left out, since `reranking/anchored.py` restrains them."""
    return tuning_set.line_count in _SMALL and tuning_set.decoder.features.search_weights is None


def optimise(problem: Problem, weights: Array, random: np.random.Generator) -> Array:
    """Where the smoothed objective clearly misleads, line searches take over."""
    start = normalised(weights, problem.tunable)
    found = normalised(smoothed.optimise(problem, start), problem.tunable)
    before, after = (problem.pool.score_of(problem.scores(each)) for each in (start, found))
    noise = _POINTS_FROM_NOISE / (len(problem.pool.offsets) - 1)
    return found if after >= before - noise else mert.optimise(problem, weights, random)


def shrunk(tuning_set: TuningSet, problem: Problem, start: Array, fitted: Trial) -> Trial:
    """The trial to keep in place of `fitted`. `problem` holds the lists of the rounds."""
    lines, tunable = tuning_set.line_count, problem.tunable
    start, found = normalised(start, tunable), normalised(fitted.weights, tunable)
    least_share = lines / (lines + _PRIOR_LINES)
    for share in (least_share, (1 + least_share) / 2):
        weights = _with_best_length(problem, start + share * (found - start))
        weights = with_shrunk_length(problem, start, weights)
        trial = tuning_set.trial(normalised(weights, tunable).round(6))
        if trial.score >= fitted.score - _POINTS_FROM_NOISE / lines:
            logger.info(
                "The set is small, so the weights move only %.0f%% of the way: %s %.2f",
                *(100 * share, tuning_set.objective.title, trial.score),
            )
            return trial
    return fitted


def _with_best_length(problem: Problem, weights: Array) -> Array:
    """Fit the word penalty again, since the other weights change the output's length."""
    if problem.length_column is None:
        return weights
    basis = np.array([weights, np.eye(len(weights))[problem.length_column]])
    two_weights = replace(problem, pool=problem.pool.projected(basis), tunable=np.ones(2, bool))
    scale, step = smoothed.optimise(two_weights, np.array([1.0, 0.0]))
    corrected: Array = weights + step / scale * basis[1] if scale > 0 else weights
    return corrected


def with_shrunk_length(problem: Problem, start: Array, weights: Array) -> Array:
    """Keep only the part of the change in length that the set's noise cannot explain.

    If `weights` make the output d longer than `start` does, and the references' total length has
    the standard error s, the change becomes d (1 - s² / d²), or nothing (James and Stein 1961).
    """
    if problem.length_column is None:
        return weights
    pool, column = problem.pool, problem.length_column

    def lengths(scores: Array) -> Array:
        """Both objectives' statistics start with the output's length and the reference's."""
        return pool.statistics[pool.best_by(scores), :2].T.astype(float)

    scores, before = problem.scores(weights), lengths(problem.scores(start))[0].sum()
    output, references = lengths(scores)
    change, variance = output.sum() - before, len(output) * (output - references).var()
    goal = before + change * max(1 - variance / max(change**2, 1), 0)
    penalties = problem.differences[:, column]
    step = min(_LENGTH_STEPS, key=lambda by: abs(lengths(scores + by * penalties)[0].sum() - goal))
    shifted: Array = weights + step * np.eye(len(weights))[column]
    return shifted
