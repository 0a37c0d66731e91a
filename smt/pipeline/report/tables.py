"""The results of a run as tables."""

from collections.abc import Mapping
from typing import Any

from smt.display.terminal import in_columns
from smt.pipeline.systems.preordering import Verdict
from smt.translating.evaluation import verdict
from smt.tuning.objectives import OBJECTIVES
from smt.tuning.tuning import describe_runs

BASELINE, HYBRID = "baseline", "hybrid"  # The names of the systems that a run compares.

Table = list[list[str]]  # The first row is the heading.


def objective_of(results: Mapping[str, Any]) -> str:
    return OBJECTIVES[results["systems"][BASELINE]["tuning"]["objective"]].title


def scores(results: Mapping[str, Any]) -> Table:
    return [
        ["system", f"dev {objective_of(results)}", "test BLEU", "test chrF", "words/s"],
        *(
            [
                name,
                *(
                    f"{score:.2f}"
                    for score in (system["tuning"]["score"], system["bleu"], system["chrf"])
                ),
                f"{system['words_per_second']:,.0f}",
            ]
            for name, system in results["systems"].items()
        ),
    ]


def times(results: Mapping[str, Any]) -> Table:
    steps = results["steps"]
    return [
        ["step", "seconds", ""],
        *(
            [name, f"{step['seconds']:.1f}", "reused" if step["reused"] else ""]
            for name, step in steps.items()
        ),
        ["total", f"{sum(step['seconds'] for step in steps.values()):.1f}", ""],
    ]


def notes(results: Mapping[str, Any]) -> list[str]:
    systems, lines = results["systems"], []
    if hybrid := systems.get(HYBRID):
        gain = hybrid["bleu"] - systems[BASELINE]["bleu"]
        lines.append(f"Hybrid test BLEU: {verdict(gain, hybrid['p_values']['bleu'])}.")
    if choice := results.get("tokenizer"):
        listed = ", ".join(f"{name} {score:.2f}" for name, score in choice["dev"].items())
        lines.append(f"Chose {choice['chosen']}, by dev {objective_of(results)}: {listed}.")
    if preordering := results.get("preordering"):
        lines.append(Verdict(**preordering).text)
    for name, gain in results["left_out"].items():
        change = f"{gain:+.2f} {objective_of(results)}"
        lines.append(f"{name} is left out, as it does not help on held-out dev lines ({change}).")
    for name, system in systems.items():
        if len(runs := system["tuning"]["runs"]) > 1:
            lines.append(f"Dev scores of the {name}: {describe_runs(runs)}.")
    lines.append(f"Test BLEU: {systems[BASELINE]['signatures']['bleu']}")
    for name, count in results["in_train"].items():
        lines += [f"{count:,} source lines of the {name} set also occur in train."] * bool(count)
    lines += [f"The {name} set was held out of train." for name in results["held_out"]]
    if results.get("trained_on_dev"):
        lines.append("After tuning, the tables were built again with the dev pairs.")
    return lines


def text_report(results: Mapping[str, Any]) -> str:
    tables = [in_columns(table(results), "<>") for table in (times, scores)]
    return "\n\n".join([*tables, "\n".join(notes(results))])
