"""`report.html`: one file, with no script and nothing to fetch."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from smt.alignment.picture import Picture
from smt.pipeline.report.charts import curve
from smt.pipeline.report.tables import BASELINE, HYBRID, Table, notes, objective_of, scores, times
from smt.pipeline.testing import Tested

_EXAMPLES = 8
_LARGEST_PICTURE = 80  # Tokens on a side.

Results = Mapping[str, Any]


def html_tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def html_table(table: Table) -> str:
    rows = (
        "".join(html_tag("td" if number else "th", cell) for cell in row)
        for number, row in enumerate(table)
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _figures(figures: Iterable[tuple[str, str]]) -> str:
    parts = (f"<figure>{html_tag('figcaption', caption)}{svg}</figure>" for caption, svg in figures)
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
    return [html_tag("h2", "Tuning and training"), _figures(tuning + training)]


def _weights(results: Results) -> list[str]:
    by_system = {name: system["tuning"]["weights"] for name, system in results["systems"].items()}
    rows = [
        [
            feature,
            *(
                " ".join(f"{w:.3f}" for w in weights.get(feature, ()))
                for weights in by_system.values()
            ),
        ]
        for feature in list(by_system.values())[-1]
    ]
    return [html_tag("h2", "Weights"), html_table([["feature", *by_system], *rows])]


def _data(results: Results) -> list[str]:
    final = list(results["systems"].values())[-1]
    dropped = [
        [f"left out: {reason}", f"{count:,}"] for reason, count in results["dropped"].items()
    ]
    share = final["unknown_tokens"] / max(final["tokens"], 1)
    words = (
        f"<li>{html_tag('bdi', word)} <small>{count}</small></li>"
        for word, count in final["unknown_words"].items()
    )
    return [
        html_tag("h2", "Training pairs"),
        html_table([["", "pairs"], ["trained on", f"{results['pairs']:,}"], *dropped]),
        html_tag("h2", "Unknown words"),
        html_tag(
            "p",
            f"{final['unknown_tokens']:,} tokens of the test set ({share:.1%}) were copied for "
            "want of a translation. A glossary can give them one.",
        ),
        f'<ul class="words">{"".join(words)}</ul>',
    ]


def _example(versions: Mapping[str, Tested]) -> str:
    first = next(iter(versions.values()))
    lines = {"source": first.line, "reference": first.reference}
    lines |= {
        f"{name}, chrF {version.chrf:.0f}": version.text for name, version in versions.items()
    }
    listed = "".join(
        f'{html_tag("dt", label)}<dd dir="auto">{escape(text)}</dd>'
        for label, text in lines.items()
    )
    pictures = [
        (
            name,
            Picture(
                version.source, version.words, {(link[0], link[1]): 1 for link in version.links}
            ).svg(),
        )
        for name, version in versions.items()
        if max(len(version.source), len(version.words)) <= _LARGEST_PICTURE
    ]
    links = (
        f"<details><summary>Alignment</summary>{_figures(pictures)}</details>" if pictures else ""
    )
    return f"<article><dl>{listed}</dl>{links}</article>"


def _examples(tested: Mapping[str, Sequence[Tested]]) -> list[str]:
    """The sentences that changed most, or the best and worst sentences of a lone baseline.

    A change in chrF is multiplied by the length, so that single words do not fill the list.
    """
    sentences = [
        dict(zip(tested, versions, strict=True)) for versions in zip(*tested.values(), strict=True)
    ]
    sentences = list(
        {
            versions[BASELINE].line: versions for versions in sentences if versions[BASELINE].line
        }.values()
    )

    def gain(versions: Mapping[str, Tested]) -> float:
        return (versions[HYBRID].chrf - versions[BASELINE].chrf) * len(versions[BASELINE].source)

    if HYBRID in tested:
        sections = {
            "Improved most": sorted(
                (versions for versions in sentences if gain(versions) > 0), key=gain, reverse=True
            ),
            "Worsened most": sorted(
                (versions for versions in sentences if gain(versions) < 0), key=gain
            ),
        }
    else:
        sentences.sort(
            key=lambda versions: (versions[BASELINE].chrf, len(versions[BASELINE].source))
        )
        sections = {"Best sentences": sentences[::-1], "Worst sentences": sentences}
    return [
        part
        for title, ranked in sections.items()
        for part in (
            html_tag("h2", title),
            "".join(map(_example, ranked[:_EXAMPLES])) or html_tag("p", "None."),
        )
    ]


def html_page(results: Results, body: Iterable[str]) -> str:
    title = "{source} to {target}".format(**results["languages"])
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    head = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"{html_tag('title', title)}\n<style>\n{style}</style>\n{html_tag('h1', title)}",
    ]
    return "\n".join([*head, *body, ""])


def html_report(results: Results, tested: Mapping[str, Sequence[Tested]]) -> str:
    parts = [
        html_table(scores(results)),
        *(html_tag("p", note) for note in notes(results)),
        *_curves(results),
        *_weights(results),
        html_tag("h2", "Time") + html_table(times(results)),
        *_data(results),
        *_examples(tested),
    ]
    return html_page(results, parts)
