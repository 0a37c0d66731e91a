"""A small corpus of image captions, joined by a ten times larger corpus of another domain."""

from typing import Any

import smt
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from scripts.bench.other_text.pivoting import multi30k_part
from scripts.bench.quality import SEEDS
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range
from scripts.corpora import Corpus

_CAPTIONS, _SPEECHES = 3000, 30_000


def table(settings: Settings) -> Table:
    work, europarl = settings.work / "domains", Corpus.shared("europarl")
    corpus = multi30k_part(work / "text", europarl.languages, slice(0, _CAPTIONS))
    for name, path in zip(("source", "target"), europarl.files("train"), strict=True):
        write_lines(work / f"speeches.{name}", read_lines(path)[:_SPEECHES])
    captions, dev, test = (
        dict(zip(("source", "target"), map(str, corpus.files(part)), strict=True))
        for part in ("train", "dev", "test")
    )
    speeches = {"source": "speeches.source", "target": "speeches.target"}
    systems: dict[str, list[dict[str, Any]]] = {
        "The captions alone": [captions],
        "Both corpora alike": [captions, speeches],
        "`weight: 0.1` for Europarl": [captions, {**speeches, "weight": 0.1}],
        "`domain` for the captions": [{**captions, "domain": "captions"}, speeches],
    }
    rows = []
    for name, train in systems.items():
        tests, data = [], {"train": train, "dev": dev, "test": test}
        for seed in SEEDS:
            experiment = corpus.write_experiment(
                work, data=data, seed=seed, translation_memory=False
            )
            tests.append(smt.run(experiment, threads=settings.threads)["systems"]["baseline"])
        rows.append([name, mean_and_range([scores["bleu"] for scores in tests])])
    return Table(["Training data", "Test BLEU"], rows, tests[0]["signatures"]["bleu"])
