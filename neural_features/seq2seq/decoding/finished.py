"""The log probabilities of finished translations, whose common prefixes are computed once.

A log probability only falls as more subwords are read. So a translation can be given up once it is
behind enough translations that have been read to their end. This is branch and bound, and the best
translations stay exactly the same.

A sentence's bar is the total that a translation must reach to be among the best. Until the bar is
known, only a few promising translations, the scouts, are read ahead in order to set it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from decoder import Array, Ragged
from neural_features.common.contexts import with_end
from neural_features.common.placement import Workers
from neural_features.common.runs import ranks
from neural_features.seq2seq.decoding.states import States
from neural_features.seq2seq.methods.encoding import without_companions
from neural_features.seq2seq.runners.protocol import Runner

# Translations are scored in parts of about this many steps' worth of subwords, to bound the memory.
_STEPS_AT_ONCE, _FEWEST_SUBWORDS = 128, 2000
_SPARE_SCOUTS = 3  # More scouts set a higher bar, but cost more states.
_EXPECTED_COST = 2.0  # The guessed -log p of an unread subword. It only serves to choose scouts.
# Scores are returned as float32. The bar is lowered by this margin, so that rounding cannot lift an
# abandoned translation above the best.
_ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class Contest:
    """Row i of `target` translates row `sentence[i]` of `source`.

    A row's standing is its lead, plus its log probability in each direction times that direction's
    weight. Only the `places` rows of each sentence with the best standing need exact scores.
    `known` holds the forward log probabilities that have been computed before, and otherwise NaN.
    """

    source: Ragged
    sentence: Array
    target: Ragged
    leads: Array
    weights: Array
    places: int
    known: Array

    @classmethod
    def of_pairs(cls, source: Ragged, target: Ragged) -> Self:
        """Each sentence has a single translation."""
        rows, unknown = np.arange(len(source)), np.full(len(source), np.nan)
        return cls(source, rows, target, np.zeros(len(source)), np.ones(1), 1, unknown)

    def part(self, rows: Array) -> Self:
        needed, sentence = np.unique(self.sentence[rows], return_inverse=True)
        source, target = self.source.take(needed), self.target.take(rows)
        return replace(
            self,
            source=source,
            sentence=sentence,
            target=target,
            leads=self.leads[rows],
            known=self.known[rows],
        )


def log_probabilities(runners: Sequence[Runner], contest: Contest, workers: Workers) -> Array:
    """A column for each direction. A row that cannot be placed may get the score of a prefix."""
    if not len(contest.target):
        return np.zeros((0, len(runners)))
    if contest.weights[0] <= 0 or contest.weights[-1] < 0:
        contest = replace(contest, weights=np.ones(len(runners)), places=len(contest.target))
    firsts = contest.target.offsets[:-1] + np.arange(len(contest.target))
    most = _STEPS_AT_ONCE * runners[0].rows_at_once
    runs = workers.slices(firsts[-1] + 1, _FEWEST_SUBWORDS, most)
    cuts = np.unique(np.searchsorted(firsts, [run.start for run in runs]))
    parts = np.split(np.arange(len(firsts)), cuts[1:])
    return np.concatenate(workers.map(lambda rows: _scored(runners, contest.part(rows)), parts))


def _scored(runners: Sequence[Runner], contest: Contest) -> Array:
    race = _Race(runners[0], contest)
    has_losers = contest.places < np.bincount(contest.sentence).max()
    race.run(np.full(len(contest.source), -np.inf), contest.places if has_losers else None)
    if len(runners) == 1:
        return race.totals[:, None]
    # The reverse direction can only lower a standing too. So it scores the leaders, whose whole
    # standings set the true bars, and then the few other rows that still reach those bars.
    sentence, reverse = contest.sentence, np.zeros(len(contest.target))
    score_source = partial(_scores_of_source, runners[1], contest)
    is_leader = ranks(sentence, 1.0 * race.is_finished, race.standings) < contest.places
    leaders, bars = np.flatnonzero(is_leader), np.full(len(contest.source), -np.inf)
    reverse[leaders] = score_source(leaders)
    whole = race.standings + contest.weights[1] / contest.weights[0] * reverse
    raise_bars(bars, sentence[leaders], whole[leaders], contest.places)
    race.run(bars)
    others = np.flatnonzero(~is_leader & (race.standings >= bars[sentence]))
    reverse[others] = score_source(others)
    return np.column_stack([race.totals, reverse])


def _scores_of_source(reverse: Runner, contest: Contest, rows: Array) -> Array:
    source = without_companions(contest.source).take(contest.sentence[rows])
    pairs = Contest.of_pairs(contest.target.take(rows), source)
    scores = [
        _scored([reverse], pairs.part(np.arange(part.start, part.stop)))[:, 0]
        for part in Workers().slices(len(rows), 1, reverse.rows_at_once)
    ]
    return np.concatenate([np.zeros(0), *scores])


class _Race:
    """Reads translations subword by subword. Standings are in units of the log probability."""

    def __init__(self, runner: Runner, contest: Contest) -> None:
        self._states, self._sentence = States(runner, contest.source), contest.sentence
        self._target, self._leads = with_end(contest.target), contest.leads / contest.weights[0]
        self._nodes, offsets = self._states.starts[contest.sentence], self._target.offsets
        self._cursor = np.where(np.isnan(contest.known), offsets[:-1], offsets[1:])
        self.totals = np.nan_to_num(contest.known)

    @property
    def standings(self) -> Array:
        standings: Array = self._leads + self.totals
        return standings

    @property
    def is_finished(self) -> Array:
        finished: Array = self._cursor == self._target.offsets[1:]
        return finished

    def run(self, bars: Array, places: int | None = None) -> None:
        """Read until each row is finished or below its bar. With `places`, the bars rise."""
        states, sentence, target = self._states, self._sentence, self._target
        nodes, cursor = self._nodes, self._cursor
        while True:
            standing, done = self.standings, self.is_finished
            if places:
                raise_bars(bars, sentence[done], standing[done], places)
            alive = np.flatnonzero(~done & (standing >= bars[sentence]))
            if not len(alive):
                return
            # Until a sentence has a bar, states are computed only for its scouts. The scouts are
            # the rows that have been read furthest, with ties going to the best expected total.
            goes_on = np.isfinite(bars[sentence[alive]]) | (places is None)
            if places and len(waiting := alive[~goes_on]):
                read = cursor[waiting] - target.offsets[waiting]
                unread = target.offsets[waiting + 1] - cursor[waiting]
                hopes = standing[waiting] - _EXPECTED_COST * unread
                goes_on[~goes_on] = ranks(sentence[waiting], read, hopes) < places + _SPARE_SCOUTS
            states.compute(nodes[alive[goes_on]])
            rows = alive[states.prefixes.has_slot(nodes[alive])]
            subwords = target.values[cursor[rows]]
            self.totals[rows] += states.scores(nodes[rows], subwords)
            nodes[rows] = states.prefixes.children(nodes[rows], subwords)
            cursor[rows] += 1


def raise_bars(bars: Array, sentence: Array, standing: Array, places: int) -> None:
    """Set the bar of each sentence that has `places` rows among these finished ones."""
    is_last_placed = ranks(sentence, standing) == places - 1
    bars[sentence[is_last_placed]] = standing[is_last_placed] - _ROUNDING
