"""Filling the output folder of a run: its models, test translations, results and report."""

import json
from typing import Any, NamedTuple

from decoder.model.folder import Model
from smt.pipeline.data import Corpus
from smt.pipeline.experiment import Experiment
from smt.pipeline.output_folder import REPORT_FILE, RESULTS_FILE, OutputFolder
from smt.pipeline.report.page import html_report
from smt.pipeline.report.tables import BASELINE
from smt.pipeline.steps import Step
from smt.pipeline.systems.building import MODEL_FOLDER
from smt.pipeline.systems.preordering import PREORDER_STEP
from smt.pipeline.testing import OUTPUT_FILE, sentences_in
from smt.submodels.description import describe

_RESULTS_VERSION = 1


class FinishedRun(NamedTuple):
    prepared: Step
    trained: dict[str, Step]  # By feature.
    tuned: dict[str, Step]  # By system. The last system is the run's model.
    tested: dict[str, Step]  # By system.
    all_steps: list[Step]
    left_out: dict[str, float]  # The preset's networks that did not help, with their gains.
    tokenizer_choice: dict[str, Any] | None
    trained_on_dev: bool  # Whether the held-out dev pairs went back into the final tables.


def publish(
    run: FinishedRun, settings: Experiment, corpus: Corpus, output: OutputFolder
) -> dict[str, Any]:
    """Fill `output` from the folders of the steps, and return what `results.json` holds."""
    final = list(run.tuned)[-1]
    for name, tuned in reversed(run.tuned.items()):
        model = Model(tuned.folder / MODEL_FOLDER)
        output.write_model(MODEL_FOLDER if name == final else name, model)
    if final == BASELINE:
        output.drop_model(BASELINE)
    output.write_text(OUTPUT_FILE, (run.tested[final].folder / OUTPUT_FILE).read_bytes().decode())
    results = _results(run, settings, corpus)
    output.write_text(RESULTS_FILE, json.dumps(results, indent=2) + "\n")
    sentences = {name: sentences_in(step.folder) for name, step in run.tested.items()}
    output.write_text(REPORT_FILE, html_report(results, sentences))
    return results


def _results(run: FinishedRun, settings: Experiment, corpus: Corpus) -> dict[str, Any]:
    verdicts = [step.result for step in run.all_steps if step.name == PREORDER_STEP]
    return {
        "format": _RESULTS_VERSION,
        "languages": dict(settings.languages),
        "held_out": corpus.held_out,
        "trained_on_dev": run.trained_on_dev,
        **({"tokenizer": run.tokenizer_choice} if run.tokenizer_choice else {}),
        "in_train": corpus.in_train,
        **run.prepared.result,
        **({"preordering": verdicts[0]} if verdicts else {}),
        "losses": {
            name: describe(step.folder / MODEL_FOLDER).losses or []
            for name, step in run.trained.items()
        },
        "left_out": run.left_out,
        "systems": {
            name: {**run.tested[name].result, "tuning": tuned.result}
            for name, tuned in run.tuned.items()
        },
        "steps": {
            step.name: {"seconds": step.seconds, "reused": step.reused} for step in run.all_steps
        },
    }
