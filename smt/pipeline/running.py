"""Running an experiment: the order of its steps."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from decoder.base.errors import UserError
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.files.lines import StrPath
from decoder.files.scratch import claimed, scratch_folder
from smt.corpus.numbering import reading_once
from smt.pipeline.data import Corpus, read_corpus
from smt.pipeline.experiment import ExperimentFile
from smt.pipeline.experiment_steps import ExperimentSteps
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
            finished = _run_steps(file, corpus, runtime, Steps(folder.steps))
            results = publish(finished, settings, corpus, folder)
        renew_journal(output / MODEL_FOLDER)
        return results


def _has_hybrid(file: ExperimentFile) -> bool:
    return bool(file.features) or file.settings.tuning.combiner == "neural"


def _data_files(file: ExperimentFile) -> list[Path]:
    data = file.settings.data
    corpora = filter(None, [*data.train, data.dev, data.test])
    paths = [*data.monolingual, *(path for corpus in corpora for path in corpus.paths)]
    return list(map(file.resolve, paths))


def _run_steps(file: ExperimentFile, corpus: Corpus, runtime: Runtime, steps: Steps) -> FinishedRun:
    experiment = ExperimentSteps(file, corpus, runtime, steps)
    prepared = experiment.prepare()
    experiment.keep_texts()
    corpus.free_training_text()
    untuned = experiment.build_untuned()
    experiment.build_memory()
    tuned = {BASELINE: experiment.tune(BASELINE, untuned, {})}
    back_translated = experiment.back_translate() if file.settings.back_translation else None
    trained = {
        name: experiment.train(name, request, back_translated)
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
    tested: dict[str, Step] = {}
    for name, step in tuned.items():
        tested[name] = experiment.test(name, step, tested.get(BASELINE))
    return FinishedRun(prepared, trained, tuned, tested, steps.done, left_out)


def _unhelpful(file: ExperimentFile, baseline: Step, hybrid: Step) -> dict[str, float]:
    """The networks to leave out, with the gain. A feature that the file names is always kept."""
    held_out = hybrid.result.get("held_out")
    if held_out is None or (gain := held_out - baseline.result["score"]) >= LEAST_GAIN:
        return {}
    return {name: gain for name in file.features if name not in file.settings.features}
