"""`preset: normaliser` on historical German and Slovene, beside looking words up."""

import time
from collections import Counter, defaultdict

import yaml

import smt
from decoder.files.lines import read_lines
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import shared_folder


def _look_up_accuracy(train: list[list[str]], test: list[list[str]]) -> float:
    """Each word gets its commonest modern spelling, and an unseen word is copied."""
    spellings = defaultdict[str, Counter[str]](Counter)
    for old, modern in train:
        spellings[old][modern] += 1
    usual = {old: counts.most_common(1)[0][0] for old, counts in spellings.items()}
    return 100 * sum(usual.get(old, old) == modern for old, modern in test) / len(test)


def table(settings: Settings, corpus: str) -> Table:
    rows = []
    for language in ("german", "slovene"):
        stem, work = shared_folder() / "data" / corpus / language, settings.work / corpus / language
        data = {part: f"{stem}.{part}.tsv.gz" for part in ("train", "dev", "test")}
        experiment = {
            "languages": {"source": "old", "target": "modern"},
            "preset": "normaliser",
            "data": {**data, "monolingual": f"{stem}.words.gz"},
            "output": "run",
        }
        work.mkdir(parents=True, exist_ok=True)
        (work / "experiment.yaml").write_text(yaml.safe_dump(experiment), encoding="utf-8")
        started = time.process_time()
        results = smt.run(work / "experiment.yaml", threads=settings.threads)
        is_timed = not any(step["reused"] for step in results["steps"].values())
        seconds = f"{time.process_time() - started:.0f}" if is_timed else "reused"
        train, test = ([r.split("\t") for r in read_lines(data[p])] for p in ("train", "test"))
        system = results["systems"]["baseline"]
        scores = [
            _look_up_accuracy(train, test),
            *(part["accuracy"] for part in (system, system["seen"], system["unseen"])),
            system["cer"],
            system["accuracy_as_running_text"],
        ]
        rows.append([language.title(), *(f"{score:.2f}" for score in scores), seconds])
    columns = ["Look-up alone", "Accuracy", "Seen", "Unseen", "CER", "As running text"]
    return Table(["Language", *columns, "CPU seconds"], rows)
