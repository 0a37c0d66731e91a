"""The outer loop of tuning: decode, merge the lists, optimise, and keep the best round."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array
from smt.display.progress_bars import progress
from smt.tuning.combiner.training import connections, train_combiner
from smt.tuning.narrowing import LEAST_BEAM
from smt.tuning.optimisers import mert, mira, ranking
from smt.tuning.optimisers.problem import Problem
from smt.tuning.optimisers.screening import unsupported
from smt.tuning.pool import Pool
from smt.tuning.reranking.anchored import Anchor, Optimiser
from smt.tuning.settings import TuningSettings
from smt.tuning.small_sets import shrinking
from smt.tuning.tuning_set import Trial, TuningSet

logger = logging.getLogger(__name__)

_OPTIMISERS: dict[str, Optimiser] = {
    "mert": mert.optimise,
    "mira": mira.optimise,
    "pro": ranking.pro,
    "rank": ranking.rank,
}
# Tuning has settled once a round adds less than this share to the pool.
_LEAST_GROWTH = 0.02
# It has also settled once the optimiser finds fewer points than this, in so many rounds running.
_LEAST_PROMISE, _QUIET_ROUNDS = 0.1, 2
# Rounds at the narrowest beam have a large set, whose scores are steady. There it is enough that
# a round gains under _LEAST_PROMISE on the best before it, and that its lists promise under this.
_LEAST_PROMISE_AFTER_STALLING = 0.25
# A network that gains fewer points than this on held-out sentences is fitting noise.
_LEAST_GAIN = 0.1
_NETWORK_ROUNDS = 3


def best_of(trials: Iterable[Trial]) -> Trial:
    """The trial with the highest score, or the earliest such trial in a tie."""
    return max(trials, key=lambda trial: trial.score)


def _has_stalled(trials: list[Trial], promise: float) -> bool:
    *earlier, last = (trial.score for trial in trials)
    gain = last - max(earlier, default=-np.inf)
    return gain < _LEAST_PROMISE and promise < _LEAST_PROMISE_AFTER_STALLING


class Run(NamedTuple):
    trials: list[Trial]  # One for each round.
    best: Trial  # Of the trials that were searched with the model's beam.
    pool: Pool


@dataclass(frozen=True, eq=False)
class Rounds:
    tuning_set: TuningSet
    settings: TuningSettings
    threads: int

    def linear(self, weights: Array, seed: int) -> Run:
        """Tune linear weights, starting at `weights`.

        If the rounds search narrowly, the weights that they end with are tried with the full beam.
        """
        settings, random = self.settings, np.random.default_rng(seed)
        optimise, narrow = _OPTIMISERS[settings.method or "mert"], self.tuning_set.narrowed()
        if optimise is mert.optimise and shrinking.is_small(self.tuning_set):
            optimise = shrinking.optimise
        if anchor := Anchor.of(self.tuning_set.decoder.features):
            optimise = partial(anchor.optimise, optimise)
        pool, trials, quiet_rounds = Pool(len(weights), self.tuning_set.objective), [], 0
        with progress("Tuning", settings.rounds + 1) as advance:
            for number in range(settings.rounds + 1):
                is_last = number == settings.rounds or quiet_rounds == _QUIET_ROUNDS
                if is_last and narrow.beam:
                    trials.append(self._verified(weights))
                    break
                trial, lists = narrow.decode(weights)
                trials.append(trial)
                added = pool.add(*lists)
                self._log(f"Tuning round {number}", trial, added)
                advance(1)
                if is_last or added < _LEAST_GROWTH * len(pool):
                    break
                problem, start = self._screened(self._problem(pool), weights, random)
                if not problem.free.any():
                    break
                weights = optimise(problem, start, random).round(6)
                promise = problem.gain(trial.weights, weights)
                quiet_rounds = quiet_rounds + 1 if promise < _LEAST_PROMISE else 0
                if narrow.beam == LEAST_BEAM and _has_stalled(trials, promise):
                    quiet_rounds = _QUIET_ROUNDS
        if (best := best_of(trials)).beam:
            trials.append(self._verified(best.weights))
        return Run(trials, best_of(trial for trial in trials if not trial.beam), pool)

    def restrained(self, start: Array, fitted: Trial, pool: Pool) -> Trial:
        """On a small set, the trial of weights between `start` and the fitted weights."""
        if not shrinking.is_small(self.tuning_set) or np.array_equal(start, fitted.weights):
            return fitted
        return shrinking.shrunk(self.tuning_set, self._problem(pool), start, fitted)

    def held_out_score(self, pool: Pool, weights: Array) -> float | None:
        anchor = Anchor.of(self.tuning_set.decoder.features)
        return anchor.held_out_score(self._problem(pool), weights) if anchor else None

    def _verified(self, weights: Array) -> Trial:
        trial = self.tuning_set.trial(weights)
        title = self.tuning_set.objective.title
        logger.info("With the model's beam: %s %.2f", title, trial.score)
        return trial

    def neural(self, linear: Trial, pool: Pool, seed: int) -> list[Trial]:
        """Train a neural combiner on top of the `linear` trial, and return each round's trial.

        The list is empty if the network does not help on held-out sentences.
        """
        decoder, random = self.tuning_set.decoder, np.random.default_rng(seed)
        connected = connections(self.settings.layout or "dense", decoder.model)
        words = np.array([len(sentence.words) for sentence in self.tuning_set.sentences])
        mode, trials = self.settings.mode or "rescore", []
        # Rescoring does not change the lists, so further rounds would see nothing new.
        for number in range(1, 1 + (_NETWORK_ROUNDS if mode == "search" else 1)):
            trained = train_combiner(self._problem(pool), linear.weights, words, connected, random)
            if trained:
                title = pool.objective.title
                logger.info("The network gains %.2f %s on held-out sentences", trained.gain, title)
            if not trained or trained.gain < _LEAST_GAIN:
                break
            trial, lists = self.tuning_set.decode(linear.weights, trained.combiner, mode)
            trials.append(trial)
            self._log(f"Network round {number}", trial, pool.add(*lists))
        return trials

    def _problem(self, pool: Pool) -> Problem:
        decoder = self.tuning_set.decoder
        penalty = decoder.model.name_of("word_penalty")
        column = decoder.layout.columns[penalty].start if penalty else None
        sampler = self.settings.sampler or "pairwise"
        return Problem(pool, decoder.features.tunable, column, sampler, self.threads)

    def _screened(
        self, problem: Problem, weights: Array, random: np.random.Generator
    ) -> tuple[Problem, Array]:
        """Fix at 0 the weights of plugin features for which the pool gives no evidence."""
        refused = unsupported(problem, self.tuning_set.decoder.features.from_plugins, random)
        if not refused.any():
            return problem, weights
        logger.info("%d weights stay at 0, as the set shows no use for them", refused.sum())
        return replace(problem, tunable=problem.tunable & ~refused), np.where(refused, 0, weights)

    def _log(self, label: str, trial: Trial, added: int) -> None:
        title = self.tuning_set.objective.title
        logger.info("%s: %s %.2f, %s new hypotheses", label, title, trial.score, f"{added:,}")
