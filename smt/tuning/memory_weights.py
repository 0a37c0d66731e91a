"""Tuning the weights of the translation memory, by replaying the tuning set in its order.

The other weights are tuned first, without the memory, and stay as they are. Each line is then
decoded twice: as the stored memory alone sees it, and after the references of all earlier lines
have been learnt (Denkowski et al. 2014). One set of weights thus suits a model that learns and a
model that does not. Lines with an exact match are never searched, so they take no part.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from decoder.base.runtime import Runtime
from decoder.model.config import MEMORY_TYPE
from smt.text.processing import TextProcessor
from smt.translating.memory.entries import Pair
from smt.translating.memory.memory import TranslationMemory
from smt.translating.memory.settings import LEAST_WEIGHTS
from smt.translating.recalling import Recaller
from smt.translating.source_lines import SourceLine
from smt.tuning.objectives import Scorer
from smt.tuning.optimisers import bounded
from smt.tuning.optimisers.problem import Problem
from smt.tuning.pool import Pool
from smt.tuning.tuning_set import Trial, TuningSet

logger = logging.getLogger(__name__)

_ROUNDS = 3
# On fewer lines, or for a smaller gain in points, new weights would only fit noise.
_FEWEST_LINES, _LEAST_GAIN = 200, 0.15


def pairs_of(lines: Sequence[SourceLine], references: Sequence[Sequence[str]]) -> list[Pair]:
    return [
        Pair(line.text, target)
        for side in references
        for line, target in zip(lines, side, strict=True)
    ]


def before_and_during_learning(
    recaller: Recaller,
    lines: Sequence[SourceLine],
    references: Sequence[str],
    *,
    in_turns: bool = False,
) -> list[tuple[int, SourceLine]]:
    """Each line with its number, looked up before any learning and after the earlier lines.

    With `in_turns`, even lines are looked up only in the first way, and odd lines in the second.
    """
    step = 2 if in_turns else 1
    views = list(zip(range(0, len(lines), step), recaller.looked_up(lines[::step]), strict=True))
    pairs = pairs_of(lines, [references])
    records = iter(recaller.memory.analysed(pair for pair in pairs if pair.has_both_sides))
    for number, (line, pair) in enumerate(zip(lines, pairs, strict=True)):
        if number % 2 or not in_turns:
            views.append((number, recaller.looked_up([line])[0]))
        if pair.has_both_sides:
            recaller.memory.add([next(records)])
    return views


def replayed(
    recaller: Recaller, lines: Sequence[SourceLine], references: Sequence[str]
) -> list[tuple[int, SourceLine]]:
    """The lines that get hints, before and during learning. Each comes with its number."""
    return [
        (number, line)
        for number, line in before_and_during_learning(recaller, lines, references)
        if any(part.sentence.hints for part in line.sentences)
        and not any(part.recalled for part in line.sentences)
    ]


def replay_set(
    plain: TuningSet,
    text: TextProcessor,
    lines: Sequence[SourceLine],
    references: Sequence[Sequence[str]],
    threads: int,
) -> TuningSet | None:
    """`references` holds one or more translations of all the lines. Returns None if too few lines
    have hints, or the model has no memory.
    """
    model = plain.decoder.model
    if not model.name_of(MEMORY_TYPE):
        return None
    memory = TranslationMemory.for_measuring(model, text, pairs_of(lines, references))
    views = replayed(Recaller(memory, text, threads), lines, references[0])
    if len(views) < _FEWEST_LINES:
        return None
    tokens = [[text.target.split(side[number]) for number, _ in views] for side in references]
    (plain.checkpoints / "memory").mkdir(exist_ok=True)
    return replace(
        plain,
        sentences=[part.sentence for _, line in views for part in line.sentences],
        sentence_counts=[len(line.sentences) for _, line in views],
        scorer=Scorer(plain.objective, tokens),
        checkpoints=plain.checkpoints / "memory",
        fixed_lists=[],
    ).narrowed()


def with_memory_weights(tuned: Trial, replay: TuningSet, runtime: Runtime) -> Trial:
    """The trial with better weights for the memory, or the very same trial if none were found."""
    decoder, random = replay.decoder, np.random.default_rng(runtime.seed)
    columns = decoder.layout.columns[str(decoder.model.name_of(MEMORY_TYPE))]
    others = tuned.weights.copy()
    others[columns] = 0
    # The optimiser sees the memory's scores, and before them the weighted sum of all other scores.
    pool = Pool(1 + columns.stop - columns.start, replay.objective)
    weights, trials = tuned.weights, []
    for number in range(_ROUNDS + 1):
        trial, lists = replay.decode(weights, tuned.combiner, tuned.mode)
        trials.append(trial)
        logger.info("Memory round %d: %s %.2f", number, replay.objective.title, trial.score)
        if number == _ROUNDS:
            break
        rest = np.einsum("nf,f->n", lists.features, others)
        values = np.column_stack([rest, lists.features[:, columns]]).astype(np.float32)
        pool.add(lists.sentence, values, lists.statistics)
        problem = Problem(pool, np.ones(values.shape[1], bool), threads=runtime.threads)
        found = bounded.optimise(problem, weights[columns], np.array(LEAST_WEIGHTS), random)
        if problem.gain(np.append(1.0, weights[columns]), np.append(1.0, found)) < _LEAST_GAIN:
            break
        weights = others.copy()
        weights[columns] = found.round(6)
    best = max(trials, key=lambda trial: trial.score)
    return (
        replace(tuned, weights=best.weights)
        if best.score >= trials[0].score + _LEAST_GAIN
        else tuned
    )
