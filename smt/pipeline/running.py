"""Running an experiment: the order of its steps."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from decoder.base.errors import UserError
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.files.lines import StrPath
from decoder.files.scratch import claimed, scratch_folder
from smt.corpus.numbering import reading_once
from smt.pipeline.choosing.baselines import Baseline, best_baseline
from smt.pipeline.data import Corpus, read_corpus
from smt.pipeline.experiment import ExperimentFile
from smt.pipeline.experiment_steps import PREPARE_STEP, ExperimentSteps
from smt.pipeline.normaliser.data import Tables, read_tables
from smt.pipeline.normaliser.running import run_normaliser
from smt.pipeline.output_folder import STEPS_FOLDER, OutputFolder
from smt.pipeline.presets import LEAST_GAIN
from smt.pipeline.publishing import FinishedRun, publish
from smt.pipeline.report.tables import BASELINE, HYBRID
from smt.pipeline.steps import Step, Steps
from smt.pipeline.systems.building import MODEL_FOLDER
from smt.sharding.off_heap import off_heap
from smt.sharding.resources import Size, with_resources
from smt.translating.memory.commands import renew_journal
from smt.translating.memory.learnt.forgetting import without_forgotten

logger = logging.getLogger(__name__)


def run(
    experiment: StrPath,
    *,
    threads: int | None = None,
    device: Device = "auto",
    memory: Size | None = None,
    temp_dir: StrPath | None = None,
    cluster: str | None = None,
) -> dict[str, Any]:
    """Train, tune and test as the experiment file says. Returns what `results.json` holds."""
    file = ExperimentFile(Path(experiment))
    settings, output = file.settings, file.resolve(file.settings.output)
    runtime = with_resources(
        Runtime(thread_count(threads), device, settings.seed),
        output / STEPS_FOLDER / "scratch",
        settings.memory if memory is None else memory,
        temp_dir or (settings.temp_dir and file.resolve(settings.temp_dir)),
        cluster or settings.cluster,
    )
    corpus: Corpus | Tables
    if settings.preset == "normaliser":
        corpus = read_tables(file)
    else:
        with off_heap(runtime):
            corpus = read_corpus(file, partial(without_forgotten, model=output / MODEL_FOLDER))
    if output.is_file():
        raise UserError(f"{output} is a file; name a folder as the output")
    with claimed(output / STEPS_FOLDER, shown=output):
        folder = OutputFolder(output)
        models = [MODEL_FOLDER, BASELINE] if _has_hybrid(file) else [MODEL_FOLDER]
        folder.check(models, [Path(experiment), *_data_files(file)])
        folder.start()
        with scratch_folder(runtime.temp_dir) as scratch, off_heap(runtime), reading_once():
            runtime = replace(runtime, temp_dir=scratch)
            if isinstance(corpus, Tables):
                return run_normaliser(settings, corpus, replace(runtime, cluster=None), folder)
            finished = _run_steps(file, corpus, runtime, folder.steps)
            results = publish(finished, settings, corpus, folder)
        renew_journal(output / MODEL_FOLDER)
        return results


def _has_hybrid(file: ExperimentFile) -> bool:
    return bool(file.features) or file.settings.tuning.combiner == "neural"


def _data_files(file: ExperimentFile) -> list[Path]:
    data = file.settings.data
    corpora = filter(None, [*data.train, data.dev, data.test])
    paths = [
        *data.monolingual,
        *data.network_paths,
        *(path for corpus in corpora for path in corpus.paths),
    ]
    return list(map(file.resolve, paths))


def _run_steps(file: ExperimentFile, corpus: Corpus, runtime: Runtime, folder: Path) -> FinishedRun:
    baseline = best_baseline(file, corpus, runtime, folder)
    experiment, steps, tuned = baseline.experiment, baseline.steps, {BASELINE: baseline.tuned}
    network_text = experiment.network_text() if file.has_network_text else None
    trained = {
        name: experiment.train(name, request, network_text)
        for name, request in file.features.items()
    }
    left_out: dict[str, float] = {}
    if _has_hybrid(file):
        hybrid = experiment.tune(HYBRID, tuned[BASELINE], trained)
        left_out = _unhelpful(file, tuned[BASELINE], hybrid)
        kept = {name: step for name, step in trained.items() if name not in left_out}
        if not left_out:
            tuned[HYBRID] = hybrid
        elif kept or file.settings.tuning.combiner == "neural":
            tuned[HYBRID] = experiment.tune(f"{HYBRID}-again", tuned[BASELINE], kept)
    prepared, other_steps = steps.finished(PREPARE_STEP), list(baseline.other_steps)
    if corpus.with_dev:
        branch = steps.branch("with-dev")
        kept = {name: step for name, step in trained.items() if name not in left_out}
        if retrained := _retrained(baseline, corpus.with_dev, runtime, branch, tuned, kept):
            prepared, tuned = branch.finished(PREPARE_STEP), retrained
        other_steps += branch.labelled()
    tested: dict[str, Step] = {}
    for name, step in tuned.items():
        tested[name] = experiment.test(name, step, tested.get(BASELINE))
    all_steps, has_dev = [*steps.done, *other_steps], prepared is not steps.finished(PREPARE_STEP)
    return FinishedRun(
        prepared, trained, tuned, tested, all_steps, left_out, baseline.choice, has_dev
    )


def _retrained(
    baseline: Baseline,
    corpus: Corpus,
    runtime: Runtime,
    steps: Steps,
    tuned: dict[str, Step],
    trained: dict[str, Step],
) -> dict[str, Step] | None:
    """The `tuned` systems with tables from the larger `corpus`, if their weights still apply."""
    logger.info("Training again, with the held-out dev pairs")
    experiment = ExperimentSteps(baseline.file, corpus, runtime, steps)
    experiment.prepare(like=baseline.steps.finished(PREPARE_STEP))
    experiment.keep_texts()
    corpus.free_training_text()
    untuned = experiment.build_untuned()
    if experiment.preorders != baseline.experiment.preorders:
        logger.warning("The dev pairs change whether preordering helps, so they stay out")
        return None
    experiment.build_memory()
    systems = {BASELINE: experiment.tune(BASELINE, untuned, {}, like=tuned[BASELINE])}
    if HYBRID in tuned:
        systems[HYBRID] = experiment.tune(HYBRID, systems[BASELINE], trained, like=tuned[HYBRID])
    return systems


def _unhelpful(file: ExperimentFile, baseline: Step, hybrid: Step) -> dict[str, float]:
    """The networks to leave out, with the gain. A feature that the file names is always kept."""
    held_out = hybrid.result.get("held_out")
    if held_out is None or (gain := held_out - baseline.result["score"]) >= LEAST_GAIN:
        return {}
    return {name: gain for name in file.features if name not in file.settings.features}
