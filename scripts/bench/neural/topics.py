"""What the feature `topic` gains on text that comes in documents."""

import json

import smt
from decoder.files.atomic import write_lines
from scripts.bench.memory.systems import django_cms, regulations
from scripts.bench.quality import SEEDS
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range

TITLES = {"regulations": "Regulations, en-fr", "django-cms": "django CMS, en-de"}


def table(settings: Settings, name: str) -> Table:
    task = regulations() if name == "regulations" else django_cms("de")
    work, runs = settings.work / f"topics-{name}", []
    write_lines(work / "test.source", task.sources)
    write_lines(work / "test.target", task.references)
    for seed in SEEDS:
        experiment = {
            "languages": dict(zip(("source", "target"), task.languages, strict=True)),
            "data": task.training | {"test": {"source": "test.source", "target": "test.target"}},
            "translation_memory": False,
            "features": ["topic"],
            "search": {"beam": 20},
            "tuning": {"rounds": 4},
            "seed": seed,
            "output": "run",
        }
        write_lines(work / "experiment.yaml", [json.dumps(experiment)])
        runs.append(smt.run(work / "experiment.yaml", threads=settings.threads)["systems"])
    rows = [
        [
            label,
            mean_and_range([run[system]["tuning"]["score"] for run in runs]),
            mean_and_range([run[system]["bleu"] for run in runs]),
        ]
        for label, system in (("Baseline", "baseline"), ("`topic`", "hybrid"))
    ]
    return Table(["System", "Dev BLEU", "Test BLEU"], rows, runs[0]["hybrid"]["signatures"]["bleu"])
