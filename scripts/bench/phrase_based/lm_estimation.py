"""The time to estimate a 5-gram LM, as an ARPA file and in the form that a decoder loads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import smt
from decoder.files.atomic import remove, write_lines
from decoder.files.lines import stream_lines
from scripts.bench.measure import SMT, Cost, measure
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import Corpus

_RUNS = 3


def table(settings: Settings, corpus_name: str) -> Table:
    work = settings.work / f"lm-{corpus_name}"
    remove(work)
    write_lines(work / "text", stream_lines(Corpus.shared(corpus_name).files("train")[1]))

    write_lines(work / "word", ["word"])
    write_lines(work / "link", ["0-0"])
    smt.extract(work / "word", work / "word", work / "link", work / "model")

    def train(*destination: str) -> Cost:
        command = [*SMT, "train", "lm", "--target", "text", *destination]
        return measure([*command, "--threads", settings.threads], work)

    tools: dict[str, Callable[[], list[Cost]]] = {
        "`smt train lm`": lambda: [train("-o", "lm.arpa"), train("--model", "model")]
    }
    if settings.moses:
        tools["lmplz, build_binary"] = partial(_with_kenlm, settings.moses / "bin", work)
    turns = [[run() for run in tools.values()] for _ in range(_RUNS)]
    rows = [
        [name, *(_cell(min(costs, key=lambda c: c.seconds)) for costs in zip(*runs, strict=True))]
        for name, runs in zip(tools, zip(*turns, strict=True), strict=True)
    ]
    return Table(["Tool", "To an ARPA file", "To a binary model"], rows)


def _with_kenlm(programs: Path, work: Path) -> list[Cost]:
    arguments = ["-o", 5, "-S", "2G", "-T", ".", "--text", "text", "--arpa", "kenlm.arpa"]
    estimating = measure([programs / "lmplz", *arguments], work)
    compiling = measure([programs / "build_binary", "kenlm.arpa", "kenlm.binary"], work)
    return [estimating, estimating + compiling]


def _cell(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB"
