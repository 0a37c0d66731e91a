"""Experiments on raw text, each of which runs only once."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from scripts.bench.measure import SMT, measure
from scripts.bench.settings import Settings
from scripts.bench.text.systems import Task
from smt.pipeline.steps import Step, Steps


def folder_of(settings: Settings, task: Task) -> Path:
    return settings.work / "pretrained" / task.name


def cpu_seconds(command: Sequence[object], work: Path) -> float:
    before = os.times()
    measure(command, work)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def reduced(settings: Settings, task: Task, train: slice, dev: slice, test: slice) -> Task:
    """The task with only these lines of each set."""
    training = {}
    for part, lines in (("train", train), ("dev", dev)):
        paths = {side: folder_of(settings, task) / f"{part}.{side}" for side in task.training[part]}
        for side, path in paths.items():
            write_lines(path, read_lines(task.training[part][side])[lines])
        training[part] = {side: str(path) for side, path in paths.items()}
    return replace(
        task, training=training, sources=task.sources[test], references=task.references[test]
    )


def experiment(settings: Settings, task: Task, name: str, **keys: Any) -> Step:
    """The step's folder holds `model` and `test.out`, and its result is `results.json`."""
    # The experiments of a task share an output folder, so that they also share their first steps.
    work = folder_of(settings, task)
    contents = {
        "languages": dict(zip(("source", "target"), task.languages, strict=True)),
        "data": task.training | {"test": {"source": "test.source", "target": "test.target"}},
        "output": "run",
        **keys,
    }

    def run(folder: Path) -> Any:
        write_lines(work / "test.source", task.sources)
        write_lines(work / "test.target", task.references)
        write_lines(work / "experiment.yaml", [json.dumps(contents)])
        command = [*SMT, "run", "experiment.yaml", "--threads", settings.threads]
        seconds = cpu_seconds([*command, "--device", settings.device], work)
        shutil.copytree(work / "run/model", folder / "model", copy_function=os.link)
        shutil.copy(work / "run/test.out", folder)
        return json.loads((work / "run/results.json").read_bytes()) | {"cpu_seconds": seconds}

    return Steps(work / "systems").run(name, [contents, task.sources], run)
