"""What the feature `topic` gains on text that comes in documents."""

import json

import smt
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from scripts.bench.quality import SEEDS
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range
from scripts.corpora import Corpus, shared_folder

# The first lines of each set are used, so that they stay in document order. None takes them all.
_LINES = {"train": 20_000, "dev": 750, "test": None}


def table(settings: Settings) -> Table:
    corpus = Corpus(shared_folder() / "data/regulations", ("en", "fr"))
    work, runs = settings.work / "topics", []
    data = {part: {"source": f"{part}.en", "target": f"{part}.fr"} for part in _LINES}
    for part, count in _LINES.items():
        for path, name in zip(corpus.files(part), data[part].values(), strict=True):
            write_lines(work / name, read_lines(path)[:count])
    for seed in SEEDS:
        experiment = {
            "languages": {"source": "en", "target": "fr"},
            "data": data,
            "translation_memory": False,
            "features": ["topic"],
            "search": {"beam": 10},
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
