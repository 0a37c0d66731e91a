"""The page's pictures. They are drawn from the results file, so they agree with its tables."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from scripts.bench.page.results import Measurement, Results
from scripts.bench.table import leading_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Row = dict[str, str]


def draw(results: Results, group: str, folder: Path) -> None:
    """Write `GROUP.png`, if the group has a picture and any tables."""
    # The first table of a key is the one that has the benchmark's columns.
    tables = [tables[0] for tables in results.group(group).values()]
    if group in PICTURES and tables:
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        PICTURES[group](figure, tables)
        figure.savefig(folder / f"{group}.png", dpi=110)


def _score_against_speed(figure: "Figure", tables: list[Measurement]) -> None:
    """One panel for each corpus, with a line for each decoder and a point for each beam size."""
    figure.set_size_inches(5 * len(tables), 3.6)
    for panel, table in enumerate(tables, 1):
        axes = figure.add_subplot(1, len(tables), panel, title=table.title, xscale="log")
        one_thread = [row for row in table.records() if row["Threads"] == "1"]
        for decoder, rows in _grouped(one_thread, "Decoder").items():
            speeds, scores = _numbers(rows, "Words/s"), _numbers(rows, "Mean score")
            axes.plot(speeds, scores, "o-", label=decoder)
            for row, point in zip(rows, zip(speeds, scores, strict=True), strict=True):
                axes.annotate(row["Beam"], point, (3, 4), textcoords="offset points", size=8)
        axes.set(xlabel="words/s, one thread", ylabel="mean model score")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.margins(0.08)
        axes.legend(loc="lower left")


def _bleu_against_corpus_size(figure: "Figure", tables: list[Measurement]) -> None:
    """A line joins two points only if they are different sizes of the same corpus."""
    figure.set_size_inches(6, 3.6)
    axes = figure.add_subplot(xscale="log", xlabel="training pairs", ylabel="test BLEU")
    # A title starts with the name of the corpus, as in "Multi30k, first 2,000 pairs".
    rows = [
        {"Corpus": table.title.partition(",")[0], **row}
        for table in tables
        for row in table.records()
    ]
    for number, (system, system_rows) in enumerate(_grouped(rows, "System").items()):
        style = f"C{number}{'^xo'[number % 3]}-"
        for sizes in _grouped(system_rows, "Corpus").values():
            pairs, bleu = _numbers(sizes, "Training pairs"), _numbers(sizes, "Test BLEU")
            (line,) = axes.plot(pairs, bleu, style, fillstyle="none", markersize=9)
        line.set_label(system)
    labels = [f"{row['Training pairs']}\n{row['Corpus']}" for row in rows]
    ticks = dict(zip(_numbers(rows, "Training pairs"), labels, strict=True))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.minorticks_off()
    axes.legend(loc="upper left")


def _bleu_against_speed(figure: "Figure", tables: list[Measurement]) -> None:
    """A point for each system, in one colour for each table."""
    figure.set_size_inches(7, 3.8)
    axes = figure.add_subplot(xscale="log", xlabel="words/s, with loading", ylabel="test BLEU")
    for table in tables:
        rows = table.records()
        points = _numbers(rows, "Words/s"), _numbers(rows, "Test BLEU")
        axes.plot(*points, "o", label=table.title)
        for row, point in zip(rows, zip(*points, strict=True), strict=True):
            label = row["System"].replace("`", "")
            axes.annotate(label, point, (0, 6), textcoords="offset points", size=8, ha="center")
    axes.margins(0.15)
    axes.legend(loc="lower left")


def _grouped(rows: list[_Row], column: str) -> dict[str, list[_Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _numbers(rows: list[_Row], column: str) -> list[float]:
    return [leading_number(row[column]) for row in rows]


PICTURES = {
    "decoding": _score_against_speed,
    "hybrid": _bleu_against_corpus_size,
    "presets": _bleu_against_speed,
}
