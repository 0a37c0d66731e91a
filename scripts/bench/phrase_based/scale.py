"""`smt run` on Europarl under a memory budget: each step's time, and the model's size and speed."""

import json
import os
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from decoder.files.atomic import remove, write_lines
from decoder.files.lines import read_lines, stream_lines
from scripts.bench.measure import SMT, Cost, measure, word_count
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import Corpus

# Each size has a title, and the parts of the corpus that are joined into its training text.
SIZES = {"100k": ("100,000 pairs", ["train"]), "1m": ("1,000,000 pairs", ["train", "more"])}
_SPEED_RUNS = 3
_SHOWN_STEPS = {
    "Prepare": ["prepare"],
    "Align": ["align"],
    "Extract": ["extract"],
    "LM": ["lm"],
    "Meaning": ["meaning"],
    "Translation memory": ["memory-texts", "memory"],
    "Tune": ["tune-baseline"],
    "Test": ["test-baseline"],
}


@dataclass(frozen=True)
class _Version:
    title: str
    program: Sequence[object]
    memory: str
    work: Path

    @property
    def model(self) -> Path:
        return self.work / "run/model"

    @property
    def model_files(self) -> list[Path]:
        return [path for path in self.model.rglob("*") if path.is_file()]

    @property
    def results(self) -> Any:
        return json.loads((self.work / "run/results.json").read_bytes())

    def decode(self, text: Path, threads: int) -> Cost:
        command = [*self.program, "decode", self.model, "--threads", threads]
        return measure(command, self.work, text, self.work / "output")


def table(settings: Settings, size: str) -> Table:
    work, threads = settings.work / f"scale-{size}", settings.threads
    corpus = _corpus(SIZES[size][1], work / "text")
    versions = [_Version("This version", SMT, "2G", work / "now")]
    if settings.release:
        versions.append(_Version("Release 0.1.0", [settings.release], "8G", work / "release"))
    columns = [dict(_training(version, corpus, threads)) for version in versions]
    test, blank = corpus.files("test")[0], work / "blank"
    write_lines(blank, [""])
    turns = [
        [_cold_seconds(version, test, threads) for version in versions] for _ in range(_SPEED_RUNS)
    ]
    for column, seconds in zip(columns, zip(*turns, strict=True), strict=True):
        column["Test set from a cold disk, s"] = f"{statistics.median(seconds):.1f}"
    for column, speed in zip(columns, _words_per_second(versions, test, blank), strict=True):
        column["Words/s on one thread"] = f"{speed:,.0f}"
    return Table(
        ["", *(version.title for version in versions)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
        versions[0].results["systems"]["baseline"]["signatures"]["bleu"],
    )


def _training(version: _Version, corpus: Corpus, threads: int) -> Iterator[tuple[str, str]]:
    work = version.work
    command = [*version.program, "run", corpus.write_experiment(work), "--threads", threads]
    remove(work / "run")
    before = peak = shutil.disk_usage(work).used
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(measure, [*command, "--memory", version.memory], work)
        while not running.done():
            peak = max(peak, shutil.disk_usage(work).used)
            time.sleep(0.2)
    cost, results = running.result(), version.results
    yield "`--memory`", version.memory
    for title, names in _SHOWN_STEPS.items():
        steps = [results["steps"][name] for name in names if name in results["steps"]]
        yield f"{title}, s", f"{sum(step['seconds'] for step in steps):.1f}" if steps else ""
    yield "Whole, s", f"{cost.seconds:,.0f}"
    yield "Peak memory, MB", f"{cost.megabytes:,.0f}"
    yield "Peak disk, GB", f"{(peak - before) / 1e9:.1f}"
    yield "Model, MB", f"{sum(path.stat().st_size for path in version.model_files) / 1e6:,.0f}"
    yield "Test BLEU", f"{results['systems']['baseline']['bleu']:.2f}"


def _cold_seconds(version: _Version, text: Path, threads: int) -> float:
    """Translate after the model's files have been dropped from the operating system's cache."""
    os.sync()
    for path in version.model_files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return version.decode(text, threads).seconds


def _words_per_second(versions: list[_Version], text: Path, blank: Path) -> Iterator[float]:
    # The versions take turns, so that a drift in the machine's speed affects both alike.
    turns = [
        [(version.decode(text, 1), version.decode(blank, 1)) for version in versions]
        for _ in range(_SPEED_RUNS)
    ]
    for runs in zip(*turns, strict=True):
        whole, loading = (min(cost.seconds for cost in costs) for costs in zip(*runs, strict=True))
        yield word_count(read_lines(text)) / (whole - loading)


def _corpus(training_parts: list[str], folder: Path) -> Corpus:
    shared = Corpus.shared("europarl")
    for name, parts in {"train": training_parts, "dev": ["dev"], "test": ["test"]}.items():
        for language, *paths in zip(shared.languages, *map(shared.files, parts), strict=True):
            write_lines(folder / f"{name}.{language}", chain(*map(stream_lines, paths)))
    return Corpus(folder, shared.languages)
