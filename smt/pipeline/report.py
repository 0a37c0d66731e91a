"""The results of a run as tables, for the terminal and as a page."""

from html import escape
from typing import Any

from smt.evaluation import verdict
from smt.tuning.objectives import OBJECTIVES
from smt.tuning.tuning import describe_runs

Table = list[list[str]]  # The first row is the heading.


def _scores(results: dict[str, Any]) -> Table:
    objective = OBJECTIVES[results["systems"]["baseline"]["tuning"]["objective"]].title
    return [
        ["system", f"dev {objective}", "test BLEU", "test chrF", "words/s"],
        *(
            [
                name,
                *(f"{score:.2f}" for score in (own["tuning"]["score"], own["bleu"], own["chrf"])),
                f"{own['words_per_second']:,.0f}",
            ]
            for name, own in results["systems"].items()
        ),
    ]


def _times(results: dict[str, Any]) -> Table:
    steps = results["steps"]
    return [
        ["step", "seconds", ""],
        *(
            [name, f"{s['seconds']:.1f}", "reused" if s["reused"] else ""]
            for name, s in steps.items()
        ),
        ["total", f"{sum(step['seconds'] for step in steps.values()):.1f}", ""],
    ]


def _notes(results: dict[str, Any]) -> list[str]:
    systems, notes = results["systems"], []
    if hybrid := systems.get("hybrid"):
        gain = hybrid["bleu"] - systems["baseline"]["bleu"]
        notes.append(f"Hybrid test BLEU: {verdict(gain, hybrid['p_values']['bleu'])}.")
    for name, system in systems.items():
        if len(runs := system["tuning"]["runs"]) > 1:
            notes.append(f"Dev scores of the {name}: {describe_runs(runs)}.")
    notes.append(f"Test BLEU: {systems['baseline']['signatures']['bleu']}")
    return notes + [f"The {name} set was held out of train." for name in results["held_out"]]


def text_report(results: dict[str, Any]) -> str:
    def laid_out(table: Table) -> str:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join(
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in table
        )

    tables = [laid_out(_times(results)), laid_out(_scores(results))]
    return "\n\n".join([*tables, "\n".join(_notes(results))])


def html_report(results: dict[str, Any]) -> str:
    def section(title: str, table: Table) -> str:
        rows = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * len(table)], table, strict=False)
        )
        return f"<h2>{escape(title)}</h2>\n<table>{''.join(f'<tr>{r}</tr>' for r in rows)}</table>"

    title = escape("{source} to {target}".format(**results["languages"]))
    parts = [section("Scores", _scores(results)), *(f"<p>{escape(n)}</p>" for n in _notes(results))]
    for name, system in results["systems"].items():
        weights = system["tuning"]["weights"].items()
        rows = [[feature, " ".join(f"{value:.4f}" for value in own)] for feature, own in weights]
        parts.append(section(f"Weights of the {name}", [["feature", "weights"], *rows]))
    parts.append(section("Time", _times(results)))
    style = (
        "body{font-family:sans-serif;margin:2em}"
        "td,th{padding:.2em 1em;text-align:right}tr>:first-child{text-align:left}"
    )
    head = (
        f'<!doctype html>\n<meta charset="utf-8">\n<title>{title}</title>\n<style>{style}</style>'
    )
    return "\n".join([head, f"<h1>{title}</h1>", *parts, ""])
