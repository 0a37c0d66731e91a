"""The systems for raw text that these benchmarks share. None has a translation memory."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.config import Languages
from scripts.bench.measure import SMT, measure
from scripts.bench.settings import Settings
from scripts.corpora import Corpus, shared_folder
from smt.corpus.formats.pairs import read_corpora
from smt.pipeline.steps import Step, Steps

SOFTWARE_LANGUAGES = {"de": "German", "ru": "Russian"}


@dataclass(frozen=True)
class Task:
    """What a system is trained, tuned and tested on."""

    name: str
    languages: tuple[str, str]
    training: dict[str, Any]  # The keys of an experiment's `data`, except `test`.
    sources: list[str]  # The test set.
    references: list[str]

    @classmethod
    def of_corpus(cls, name: str, source: str, target: str) -> "Task":
        corpus = Corpus(shared_folder() / "data" / name, (source, target))
        training = {part: _sides(corpus.files(part)) for part in ("train", "dev")}
        sources, references = map(read_lines, corpus.files("test"))
        return cls(f"{name}-{source}-{target}", (source, target), training, sources, references)

    @classmethod
    def of_catalogue(cls, catalogue: str, language: str) -> "Task":
        """Test on one catalogue, such as `django-cms` or `gtk20`, and train on the others."""
        folder = shared_folder() / "data/software" / language
        (test,) = folder.rglob(f"{catalogue}.*")
        train = [str(path) for path in sorted((folder / "memory").iterdir()) if path != test]
        pairs = read_corpora(test, Languages(source="en", target=language))
        sources, references = map(list, pairs.sides)
        return cls(
            f"{catalogue}-{language}", ("en", language), {"train": train}, sources, references
        )


def compared_tasks() -> dict[str, Task]:
    return {
        "Multi30k, de-en": Task.of_corpus("multi30k-raw", "de", "en"),
        "Tatoeba, zh-en": Task.of_corpus("tatoeba-zh", "zh", "en"),
        "Regulations, en-fr": Task.of_corpus("regulations", "en", "fr"),
        "django CMS, en-de": Task.of_catalogue("django-cms", "de"),
        "django CMS, en-ru": Task.of_catalogue("django-cms", "ru"),
    }


def _sides(values: Sequence[object]) -> dict[str, str]:
    return dict(zip(("source", "target"), map(str, values), strict=True))


def trained(settings: Settings, task: Task, seed: int = 1, **keys: Any) -> Step:
    """The step's folder holds `model`, and its result is the system's entry in `results.json`."""
    return _run(settings, task, SMT, "current", seed, {"translation_memory": False, **keys})


def trained_by_release(settings: Settings, task: Task, seed: int) -> Step:
    return _run(settings, task, [settings.release], "release", seed, {})


def _run(
    settings: Settings,
    task: Task,
    program: Sequence[object],
    version: str,
    seed: int,
    keys: dict[str, Any],
) -> Step:
    # All seeds and settings share an output folder, so that the corpus is aligned only once.
    work = settings.work / "text" / task.name / version
    test = work / "test.source", work / "test.target"
    data = task.training | {"test": _sides(test)}
    experiment = {"languages": _sides(task.languages), "data": data, "seed": seed, **keys}

    def run(folder: Path) -> Any:
        write_lines(test[0], task.sources)
        write_lines(test[1], task.references)
        write_lines(work / "experiment.yaml", [json.dumps(experiment | {"output": "run"})])
        measure([*program, "run", "experiment.yaml", "--threads", settings.threads], work)
        shutil.copytree(work / "run/model", folder / "model")
        shutil.copy(work / "run/test.out", folder)
        return json.loads((work / "run/results.json").read_bytes())["systems"]["baseline"]

    name = "-".join([*keys, "seed", str(seed)])
    return Steps(work / "systems").run(name, [experiment], run)
