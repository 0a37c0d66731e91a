"""Tuning a model: the independent runs, the neural combiner, and storing the best result."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from decoder.base.runtime import Device, Runtime, thread_count
from decoder.features.combiner import Combiner
from decoder.files.lines import StrPath
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable
from decoder.search.decoder import Decoder
from smt.corpus.parallel_text import as_paths, read_parallel
from smt.sharding.replicas import Replicas
from smt.submodels.jobs import checkpoints_for
from smt.translating.confidence.calibration import Calibration
from smt.translating.source_lines import LineReader, check_line_lengths
from smt.tuning.calibrating import fit_calibration
from smt.tuning.memory_weights import replay_set, with_memory_weights
from smt.tuning.objectives import OBJECTIVES, Scorer
from smt.tuning.optimisers.problem import normalised
from smt.tuning.pool import Pool
from smt.tuning.rounds import Rounds, best_of
from smt.tuning.settings import TuningSettings
from smt.tuning.small_sets.mismatches import matched_lines
from smt.tuning.tuning_set import Trial, TuningSet

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TuningResult:
    """All scores are values of the objective on the tuning set."""

    objective: str
    score: float
    history: list[float]  # The score before tuning, and then the score of each later trial.
    runs: list[float]  # The score of the best round of each run.
    weights: dict[str, list[float]]
    combiner: str
    # If the search keeps its weights: the score to expect on such text, by cross-validation.
    held_out: float | None = None


def describe_runs(scores: Sequence[float]) -> str:
    return (
        f"{len(scores)} runs, mean {np.mean(scores):.2f}, standard deviation "
        f"{np.std(scores, ddof=1):.2f}, from {min(scores):.2f} to {max(scores):.2f}"
    )


def tune(
    model: StrPath,
    source: StrPath,
    references: StrPath | Sequence[StrPath],
    *,
    method: str | None = None,
    combiner: str | None = None,
    objective: str | None = None,
    rounds: int | None = None,
    nbest: int | None = None,
    runs: int | None = None,
    sampler: str | None = None,
    layout: str | None = None,
    mode: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
    seed: int = 1,
    cluster: str | None = None,
) -> TuningResult:
    """Store in the model the weights that score best on this set, and confidences that fit them.

    If no weights beat the model's present ones, the model stays as it is.
    """
    settings = TuningSettings().changed(
        method=method,
        combiner=combiner,
        objective=objective,
        rounds=rounds,
        nbest=nbest,
        runs=runs,
        sampler=sampler,
        layout=layout,
        mode=mode,
    )
    files = [source, *as_paths(references)]
    runtime = Runtime(thread_count(threads), device, seed, cluster=cluster)
    # Weights suit only the features that they were tuned with, so other changes have to wait.
    with Model(model).in_turn():
        return tune_model(
            Path(model), files, settings, runtime, Path(model), encoding, calibrates=True
        )


def tune_model(
    folder: Path,
    files: Sequence[StrPath],
    settings: TuningSettings,
    runtime: Runtime,
    home: Path,
    encoding: str = "utf-8",
    *,
    calibrates: bool = False,
    is_untuned: bool = False,
) -> TuningResult:
    """`files` are the source and then each reference. Checkpoints go in the folder `home`.

    An untuned model has no weights to defend, so the first round's score serves as its score.
    """
    decoder = Decoder(folder, threads=runtime.threads, device=runtime.device)
    lines = read_parallel(files, encoding)
    model, objective = decoder.model, OBJECTIVES[settings.objective]
    if decoder.features.search_weights is not None:
        logger.info("The search keeps its weights; those that rank its lists are tuned")
    reader = LineReader(decoder)
    source_lines = reader.in_context(list(map(reader.read, lines[0])))
    check_line_lengths(source_lines, decoder.max_words, f"{files[0]}, ")
    matched = matched_lines(lines)
    lines = [[side[number] for number in matched] for side in lines]
    source_lines = [source_lines[number] for number in matched]
    sentences = [part.sentence for line in source_lines for part in line.sentences]
    sizes = [len(line.sentences) for line in source_lines]
    references = [[reader.text.target.split(line) for line in reference] for reference in lines[1:]]
    scorer = Scorer(objective, references)
    inputs = [*_contents(model), lines[0], references, settings.objective, settings.nbest]
    replicas = Replicas(
        partial(_replica, folder.resolve(), runtime.device), folder, runtime.cluster
    )
    with checkpoints_for(home / "tuning", *inputs, owner=home) as checkpoints:
        if any(checkpoints.glob("*.npz")):
            logger.info("Resuming: rounds that were decoded before are read from %s", checkpoints)
        tuning_set = TuningSet(
            decoder, sentences, objective, scorer, settings.nbest, checkpoints, replicas, sizes
        )
        weights = decoder.layout.join(model.weights)
        first = tuning_set.narrowed() if is_untuned else tuning_set
        initial = first.trial(weights, Combiner.of_model(model), model.combiner_mode)
        rounds = Rounds(tuning_set, settings, runtime.threads)
        tuned, trials, by_run, pool = _search(rounds, initial, runtime.seed)
        if (held_out := rounds.held_out_score(pool, initial.weights)) is not None:
            logger.info("By cross-validation: %s %.2f", objective.title, held_out)
        tuned = tuned if tuned.score > initial.score else initial
        if replay := replay_set(tuning_set, reader.text, source_lines, lines[1:], runtime.threads):
            tuned = with_memory_weights(tuned, replay, runtime)
        if tuned is initial:
            logger.warning("Nothing did better on this set, so the model stays as it was")
            if calibrates and not model.config.calibration:
                logger.info("To give its translations confidences, run 'smt calibrate'")
        elif calibrates:
            decoder.set_tuned(tuned.weights, tuned.combiner, tuned.mode)
            calibration = fit_calibration(decoder, reader, source_lines, lines[1:], runtime.threads)
            _store(decoder, tuned, checkpoints, calibration)
        else:
            _store(decoder, tuned, checkpoints)
    history = [initial.score, *(trial.score for trial in trials[0 if initial.combiner else 1 :])]
    kind = "neural" if tuned.combiner else "linear"
    by_feature = decoder.layout.split(tuned.weights)
    return TuningResult(
        settings.objective, tuned.score, history, by_run, by_feature, kind, held_out
    )


def _contents(model: Model) -> list[object]:
    """What identifies the model in the fingerprint of tuning's checkpoints.

    The configuration holds a checksum of each part, unless the first release wrote it. The phrase
    table is then represented by a hash of sampled entries, since reading it may take minutes.
    """
    if model.config.parts:
        return [model.config.model_dump()]
    folders = [model.folder / path for path in model.paths]
    others = (folder for folder in folders if folder != model.table_folder)
    return [model.config.model_dump(), PhraseTable.open(model.table_folder).hash(), *others]


def _replica(folder: Path, device: Device) -> Decoder:
    decoder = Decoder(folder, threads=1, device=device)
    LineReader(decoder)  # A reader tells its decoder to keep markup out of the translations.
    return decoder


def _search(
    rounds: Rounds, initial: Trial, seed: int
) -> tuple[Trial, list[Trial], list[float], Pool]:
    """Do every run of tuning.

    Returns the trial to keep, all trials, each run's score, and the last run's pool.
    """
    trials, winners = [], []
    for run in range(rounds.settings.runs):
        run_trials, winner, pool = rounds.linear(initial.weights, seed + run)
        # Every run starts with the same trial, which is listed only once.
        trials += run_trials[1 if run else 0 :]
        winners.append(winner)
    tuned = winners[0]
    if len(winners) > 1:
        tunable = rounds.tuning_set.decoder.features.tunable
        mean = np.mean([normalised(winner.weights, tunable) for winner in winners], axis=0)
        tuned, lists = rounds.tuning_set.decode(normalised(mean, tunable).round(6))
        pool.add(*lists)
        trials.append(tuned)
        if tuned.score < initial.score:
            logger.warning("The mean of the runs' weights does badly, so the best run is kept")
            tuned = best_of(winners)
    if (restrained := rounds.restrained(initial.weights, tuned, pool)) is not tuned:
        trials.append(tuned := restrained)
    if rounds.settings.combiner == "neural":
        networks = rounds.neural(tuned, pool, seed)
        trials += networks
        tuned = best_of([tuned, *networks])
        if not tuned.combiner:
            logger.warning("The neural combiner does not help on this set, so it is left out")
    return tuned, trials, [winner.score for winner in winners], pool


def _store(
    decoder: Decoder, trial: Trial, scratch: Path, calibration: Calibration | None = None
) -> None:
    split, combiner, calibrated = decoder.layout.split, None, None
    if trial.combiner:
        trial.combiner.save(combiner := scratch / "combiner", decoder.layout)
    if calibration:
        calibration.save(calibrated := scratch / "calibration")
    for_search = (
        None if decoder.features.search_weights is None else split(decoder.features.search_weights)
    )
    decoder.model.set_weights(split(trial.weights), combiner, trial.mode, for_search, calibrated)
