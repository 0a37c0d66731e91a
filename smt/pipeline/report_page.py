"""`report.html`: one file, with no script and nothing to fetch."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from smt.alignment.picture import Picture
from smt.pipeline.charts import curve
from smt.pipeline.report import Table, notes, objective_of, scores, times
from smt.pipeline.testing import Tested

_EXAMPLES = 8
_LARGEST_PICTURE = 80  # Tokens on a side.

Results = Mapping[str, Any]


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(table: Table) -> str:
    rows = (
        "".join(_tag("td" if at else "th", cell) for cell in row) for at, row in enumerate(table)
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _figures(figures: Iterable[tuple[str, str]]) -> str:
    parts = (f"<figure>{_tag('figcaption', caption)}{svg}</figure>" for caption, svg in figures)
    return f'<div class="figures">{"".join(parts)}</div>'


def _curves(results: Results) -> list[str]:
    tuning = [
        (
            f"Tuning the {name}: dev {objective_of(results)}",
            curve(history, max(history), "round", 0),
        )
        for name, system in results["systems"].items()
        if (history := system["tuning"]["history"])
    ]
    training = [
        (f"Training {name}: held-out loss", curve(losses, min(losses), "epoch", 1))
        for name, losses in results["losses"].items()
        if losses
    ]
    return [_tag("h2", "Tuning and training"), _figures(tuning + training)]


def _weights(results: Results) -> list[str]:
    by_system = {name: system["tuning"]["weights"] for name, system in results["systems"].items()}
    rows = [
        [
            feature,
            *(" ".join(f"{w:.3f}" for w in own.get(feature, ())) for own in by_system.values()),
        ]
        for feature in list(by_system.values())[-1]
    ]
    return [_tag("h2", "Weights"), _table([["feature", *by_system], *rows])]


def _data(results: Results) -> list[str]:
    final = list(results["systems"].values())[-1]
    dropped = [
        [f"left out: {reason}", f"{count:,}"] for reason, count in results["dropped"].items()
    ]
    share = final["unknown_tokens"] / max(final["tokens"], 1)
    words = (
        f"<li>{_tag('bdi', word)} <small>{n}</small></li>"
        for word, n in final["unknown_words"].items()
    )
    return [
        _tag("h2", "Training pairs"),
        _table([["", "pairs"], ["trained on", f"{results['pairs']:,}"], *dropped]),
        _tag("h2", "Unknown words"),
        _tag(
            "p",
            f"{final['unknown_tokens']:,} tokens of the test set ({share:.1%}) were copied for "
            "want of a translation. A glossary can give them one.",
        ),
        f'<ul class="words">{"".join(words)}</ul>',
    ]


def _example(versions: Mapping[str, Tested]) -> str:
    first = next(iter(versions.values()))
    lines = {"source": first.line, "reference": first.reference}
    lines |= {f"{name}, chrF {own.chrf:.0f}": own.text for name, own in versions.items()}
    listed = "".join(
        f'{_tag("dt", k)}<dd dir="auto">{escape(text)}</dd>' for k, text in lines.items()
    )
    pictures = [
        (name, Picture(own.source, own.words, {(link[0], link[1]): 1 for link in own.links}).svg())
        for name, own in versions.items()
        if max(len(own.source), len(own.words)) <= _LARGEST_PICTURE
    ]
    links = (
        f"<details><summary>Alignment</summary>{_figures(pictures)}</details>" if pictures else ""
    )
    return f"<article><dl>{listed}</dl>{links}</article>"


def _examples(tested: Mapping[str, Sequence[Tested]]) -> list[str]:
    """Ranked by the change in chrF, times the length so that single words do not fill the list."""
    sentences = [dict(zip(tested, own, strict=True)) for own in zip(*tested.values(), strict=True)]
    sentences = list(
        {own["baseline"].line: own for own in sentences if own["baseline"].line}.values()
    )

    def gain(own: Mapping[str, Tested]) -> float:
        return (own["hybrid"].chrf - own["baseline"].chrf) * len(own["baseline"].source)

    if "hybrid" in tested:
        sections = {
            "Improved most": sorted(
                (own for own in sentences if gain(own) > 0), key=gain, reverse=True
            ),
            "Worsened most": sorted((own for own in sentences if gain(own) < 0), key=gain),
        }
    else:
        sentences.sort(key=lambda own: (own["baseline"].chrf, len(own["baseline"].source)))
        sections = {"Best sentences": sentences[::-1], "Worst sentences": sentences}
    return [
        part
        for title, ranked in sections.items()
        for part in (
            _tag("h2", title),
            "".join(map(_example, ranked[:_EXAMPLES])) or _tag("p", "None."),
        )
    ]


def html_report(results: Results, tested: Mapping[str, Sequence[Tested]]) -> str:
    title = "{source} to {target}".format(**results["languages"])
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"{_tag('title', title)}\n<style>\n{style}</style>\n{_tag('h1', title)}",
        _table(scores(results)),
        *(_tag("p", note) for note in notes(results)),
        *_curves(results),
        *_weights(results),
        _tag("h2", "Time") + _table(times(results)),
        *_data(results),
        *_examples(tested),
    ]
    return "\n".join([*parts, ""])
