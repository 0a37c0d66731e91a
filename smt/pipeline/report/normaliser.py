"""The results of a normaliser's run, for the terminal and as a page."""

from smt.display.terminal import in_columns
from smt.pipeline.report.page import Results, html_page, html_table, html_tag
from smt.pipeline.report.tables import BASELINE, Table, times


def _scores(results: Results) -> Table:
    system = results["systems"][BASELINE]
    parts = {name: system[name] for name in ("seen", "unseen") if system[name]["words"]}
    everything = system | {"words": sum(part["words"] for part in parts.values())}
    return [
        ["test words", "count", "accuracy", "CER"],
        *(
            [name, f"{part['words']:,}", f"{part['accuracy']:.2f}", f"{part['cer']:.2f}"]
            for name, part in {"all": everything, **parts}.items()
        ),
    ]


def _notes(results: Results) -> list[str]:
    system = results["systems"][BASELINE]
    lines = [f"The word LM has the weight {system['tuning']['context']:g}."]
    if (accuracy := system.get("accuracy_as_running_text")) is not None:
        lines.append(f"With the test rows joined into running text, accuracy is {accuracy:.2f}.")
    if names := " and the ".join(results["held_out"]):
        lines.append(f"The {names} set came from train; the model was then built from all rows.")
    return lines


def text_report(results: Results) -> str:
    tables = [in_columns(table(results), "<>") for table in (times, _scores)]
    return "\n\n".join([*tables, "\n".join(_notes(results))])


def html_report(results: Results) -> str:
    mistakes = [list(map(str, row)) for row in results["systems"][BASELINE]["mistakes"]]
    parts = [
        html_table(_scores(results)),
        *(html_tag("p", note) for note in _notes(results)),
        html_tag("h2", "The commonest mistakes"),
        html_table([["old", "output", "reference", "count"], *mistakes]),
        html_tag("h2", "Time") + html_table(times(results)),
    ]
    return html_page(results, parts)
