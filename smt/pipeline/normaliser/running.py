"""The steps of a normaliser's experiment, and what it writes to the output folder."""

import json
import time
from collections import Counter
from pathlib import Path
from typing import Any

from decoder.base.runtime import Runtime
from decoder.files.atomic import write_lines
from decoder.model.folder import Model
from smt.normalising.building import build_normaliser, weights_for
from smt.normalising.context import accuracy_by_weight, as_running_text
from smt.normalising.tables import Rows, SpellingData
from smt.pipeline.experiment import Experiment
from smt.pipeline.normaliser.data import Tables
from smt.pipeline.output_folder import REPORT_FILE, RESULTS_FILE, OutputFolder
from smt.pipeline.report import normaliser as report
from smt.pipeline.report.tables import BASELINE
from smt.pipeline.steps import Step, Steps
from smt.pipeline.systems.building import MODEL_FOLDER
from smt.pipeline.testing import OUTPUT_FILE
from smt.text.respelling.accuracy import MEASURES, percentage, words_of
from smt.text.respelling.pairing import by_old_word
from smt.translating.translator import Translator

_RESULTS_VERSION = 1
_LISTED_MISTAKES = 50


def run_normaliser(
    settings: Experiment, tables: Tables, runtime: Runtime, output: OutputFolder
) -> dict[str, Any]:
    steps = Steps(output.steps)

    def build(name: str, rows: Rows, context: float) -> Step:
        def work(folder: Path) -> None:
            data = SpellingData.of(rows, tables.monolingual)
            build_normaliser(data, settings.languages, context, runtime, folder / MODEL_FOLDER)

        options = settings.model_dump(include={"languages", "seed"})
        return steps.run(name, [rows, tables.monolingual, options, context], work)

    def tune(folder: Path) -> dict[str, Any]:
        with Model(built.folder / MODEL_FOLDER).copying_to(folder / MODEL_FOLDER) as model:
            accuracies = accuracy_by_weight(model.folder, tables.dev, runtime.threads)
            context = max(accuracies, key=accuracies.__getitem__)
            model.set_weights(weights_for(context))
        return {"objective": "accuracy", "score": accuracies[context], "context": context}

    built = build("spellings", tables.train, 0.0)
    final = tuned = steps.run("context", [built.key, tables.dev], tune)
    tested = steps.run(
        "test",
        [tuned.key, tables.test],
        lambda folder: _test(tuned.folder / MODEL_FOLDER, tables, runtime, folder),
    )
    if tables.withheld:
        final = build("all-spellings", tables.train + tables.withheld, tuned.result["context"])
    output.write_model(MODEL_FOLDER, Model(final.folder / MODEL_FOLDER))
    output.drop_model(BASELINE)
    output.write_text(OUTPUT_FILE, (tested.folder / OUTPUT_FILE).read_bytes().decode())
    results = {
        "format": _RESULTS_VERSION,
        "preset": settings.preset,
        "languages": dict(settings.languages),
        "held_out": tables.held_out,
        "pairs": len(tables.train) + len(tables.withheld),
        "dropped": tables.dropped,
        "systems": {BASELINE: {**tested.result, "tuning": tuned.result}},
        "steps": {s.name: {"seconds": s.seconds, "reused": s.reused} for s in steps.done},
    }
    output.write_text(RESULTS_FILE, json.dumps(results, indent=2) + "\n")
    output.write_text(REPORT_FILE, report.html_report(results))
    return results


def _test(model: Path, tables: Tables, runtime: Runtime, folder: Path) -> dict[str, Any]:
    translator = Translator(model, threads=runtime.threads)
    (sources, *references), seen = tables.test, words_of(old for old, _ in tables.train)
    started = time.perf_counter()
    outputs = translator.translate(sources)
    speed = sum(len(line.split()) for line in sources) / (time.perf_counter() - started)
    write_lines(folder / OUTPUT_FILE, outputs)
    result: dict[str, Any] = {"seen": {}, "unseen": {}, "words_per_second": speed}
    for name, measure in MEASURES.items():
        result[name] = percentage(measure.statistics(outputs, references))
        for part, statistics in measure.by_acquaintance(outputs, references, sources, seen).items():
            result[part] |= {name: percentage(statistics), "words": len(statistics)}
    lines, *joined_references = as_running_text(tables.test)
    if lines != sources:
        joined = MEASURES["accuracy"].statistics(translator.translate(lines), joined_references)
        result["accuracy_as_running_text"] = percentage(joined)
    return result | {"mistakes": _commonest_mistakes(sources, outputs, references[0])}


def _commonest_mistakes(*sides: list[str]) -> list[tuple[str, str, str, int]]:
    """Each has the old word, the output, the reference and a count."""
    mistakes = Counter[tuple[str, str, str]]()
    for source, *others in zip(*sides, strict=True):
        old = source.split()
        output, reference = (by_old_word(old, line.split()) for line in others)
        mistakes.update(row for row in zip(old, output, reference, strict=True) if row[1] != row[2])
    return [(*row, count) for row, count in mistakes.most_common(_LISTED_MISTAKES)]
