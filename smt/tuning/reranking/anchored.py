"""Weights for reranking that stay near the search's weights, so that they hold on unseen text.

Fitting every weight afresh learns the noise of a few hundred lines. The *anchored* weights keep the
proportions among the search's features, and fit only the search's share of the total, the word
penalty and the features that rescore. Tuning returns a mixture of the two fits.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from decoder.base.ragged import Array
from decoder.features.feature_set import FeatureSet
from smt.tuning.optimisers import smoothed
from smt.tuning.optimisers.problem import Problem, normalised

Optimiser = Callable[[Problem, Array, np.random.Generator], Array]

_REPEATS = 3  # Cross-validation halves the set this many times.
_FEWEST_LINES = 100  # On fewer lines, cross-validation would only measure noise.
# The free fit gets half of the mixture, unless one of the fits alone holds out this much better.
_CLEAR_LEAD = 0.3


@dataclass(frozen=True, eq=False)
class Anchor:
    search_weights: Array
    only_rescores: Array  # A mask over the feature vector.

    @classmethod
    def of(cls, features: FeatureSet) -> Self | None:
        if features.search_weights is None:
            return None
        only_rescores = np.zeros(features.layout.size, bool)
        for name in features.replayed.keys() - features.in_search.keys():
            only_rescores[features.layout.columns[name]] = True
        return cls(features.search_weights, only_rescores)

    def optimise(
        self, free_fit: Optimiser, problem: Problem, weights: Array, random: np.random.Generator
    ) -> Array:
        """An optimiser that mixes the anchored weights with those of `free_fit`."""
        anchored = self._fit(problem, weights)
        free = normalised(free_fit(problem, weights, random), problem.tunable)
        share = self._share_of_free_fit(problem, weights)
        return normalised(anchored + share * (free - anchored), problem.tunable)

    def held_out_score(self, problem: Problem, weights: Array) -> float | None:
        """The score of anchored weights on lines that they were not fit to, if there are enough."""
        if len(problem.pool.offsets) <= _FEWEST_LINES:
            return None
        return _held_out_scores(problem, lambda half: [self._fit(half, weights)])[0]

    def _share_of_free_fit(self, problem: Problem, weights: Array) -> float:
        def mixtures(half: Problem) -> list[Array]:
            start = normalised(weights, half.tunable)
            free = normalised(smoothed.optimise(half, start), half.tunable)
            anchored = self._fit(half, weights)
            return [anchored, (anchored + free) / 2, free]

        if len(problem.pool.offsets) <= _FEWEST_LINES:
            return 0.5
        scores = np.add(_held_out_scores(problem, mixtures), [0, _CLEAR_LEAD, 0])
        return int(scores.argmax()) / 2

    def _fit(self, problem: Problem, weights: Array) -> Array:
        """The anchored weights. Those that are not tunable stay as they are in `weights`."""
        tunable, is_free = problem.tunable, problem.tunable & self.only_rescores
        search = normalised(np.where(tunable & ~is_free, self.search_weights, 0), tunable)
        start = [np.abs(weights[tunable & ~is_free]).sum(), *weights[is_free], 1.0]
        basis = [search, *np.eye(len(weights))[is_free], np.where(tunable, 0, weights)]
        if problem.length_column is not None:
            start.insert(0, 0.0)
            basis.insert(0, np.eye(len(weights))[problem.length_column])
        movable = np.arange(len(basis)) < len(basis) - 1
        reduced = Problem(problem.pool.projected(np.array(basis)), movable, threads=problem.threads)
        fitted = smoothed.optimise(reduced, normalised(np.array(start), movable))
        return normalised(fitted @ np.array(basis), tunable)


def _held_out_scores(problem: Problem, fit: Callable[[Problem], list[Array]]) -> list[float]:
    """The mean score of each of the weights that `fit` returns, on lines that `fit` did not see."""
    by_fold = [
        [held_out.pool.score_of(held_out.scores(weights)) for weights in fit(seen)]
        for seen, held_out in _folds(problem)
    ]
    scores: list[float] = np.mean(by_fold, axis=0).tolist()
    return scores


def _folds(problem: Problem) -> Iterator[tuple[Problem, Problem]]:
    random, lines = np.random.default_rng(0), len(problem.pool.offsets) - 1
    for _ in range(_REPEATS):
        first, second = (
            replace(problem, pool=problem.pool.of_lines(half))
            for half in np.array_split(random.permutation(lines), 2)
        )
        yield first, second
        yield second, first
