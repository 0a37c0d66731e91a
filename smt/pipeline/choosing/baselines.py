"""The baseline of each candidate tokeniser, and the one that the run goes on with."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from decoder.base.runtime import Runtime
from smt.pipeline.choosing.candidates import label_of, settings_of
from smt.pipeline.data import Corpus
from smt.pipeline.experiment import ExperimentFile
from smt.pipeline.experiment_steps import ExperimentSteps
from smt.pipeline.report.tables import BASELINE
from smt.pipeline.steps import Step, Steps

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Baseline:
    file: ExperimentFile  # With the settings of this baseline's tokeniser.
    experiment: ExperimentSteps
    steps: Steps
    tuned: Step
    # If there was a choice: what `results.json` says of it, and the steps of the other candidates.
    choice: dict[str, Any] | None = None
    other_steps: tuple[Step, ...] = ()


def best_baseline(file: ExperimentFile, corpus: Corpus, runtime: Runtime, folder: Path) -> Baseline:
    """Each candidate keeps its steps in its own subfolder of `folder`."""
    files = {
        label_of(candidate): file.changed(**settings_of(candidate))
        for candidate in file.settings.choose_tokenizer
    } or {"": file}
    steps = {label: Steps(folder / label) for label in files}
    experiments = {
        label: ExperimentSteps(files[label], corpus, runtime, steps[label]) for label in files
    }
    for experiment in experiments.values():
        experiment.prepare()
        experiment.keep_texts()
    corpus.free_training_text()
    baselines, scores = {}, {}
    for label, experiment in experiments.items():
        if label:
            logger.info("Trying %s", label)
        untuned = experiment.build_untuned()
        experiment.build_memory()
        tuned = experiment.tune(BASELINE, untuned, {})
        baselines[label] = Baseline(files[label], experiment, steps[label], tuned)
        if not label:
            return baselines[label]
        scores[label] = experiment.score_on_dev(tuned).result
    chosen = max(scores, key=scores.__getitem__)
    logger.info("Going on with %s", chosen)
    others = (step for label in steps if label != chosen for step in steps[label].labelled())
    choice = {"chosen": chosen, "dev": scores}
    return replace(baselines[chosen], choice=choice, other_steps=tuple(others))
