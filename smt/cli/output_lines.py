"""The forms in which translations are printed."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import accumulate, pairwise

from decoder.search.nbest import Phrase
from smt.display.terminal import in_columns, printable
from smt.phrase_tables.looking_up import Entry, PhraseReport
from smt.translating.brackets import Bracket
from smt.translating.explanation import Explanation, RunnerUp, UsedPhrase
from smt.translating.memory.entries import Example
from smt.translating.results import DOUBTFUL_BELOW
from smt.translating.translator import Translation

_ALTERNATIVES, _REASONS = 3, 3
_LINE_BREAK = re.compile(r"[\r\n]+")


def on_one_line(text: str) -> str:
    """A translation from the memory may have line breaks that its source lacks."""
    return _LINE_BREAK.sub(" ", text)


def _links(links: Sequence[tuple[int, int]]) -> str:
    return " ".join(f"{i}-{j}" for i, j in links)


def nbest_line(number: int, translation: Translation, links: bool) -> str:
    features = " ".join(
        f"{name}= {' '.join(f'{value:.7g}' for value in values)}"
        for name, values in translation.features.items()
    )
    text = translation.text.replace("|||", "&#124;" * 3)
    fields = [str(number), text, features, f"{translation.total:.7g}"]
    return " ||| ".join(fields + [_links(translation.links)] * links)


def forced_line(number: int, translation: Translation) -> str:
    """An n-best line that ends in Moses' form of the phrases: source=target, ranges inclusive."""
    stops = accumulate(len(phrase.words) for phrase in translation.phrases)
    spans = " ".join(
        f"{_source_range(phrase)}={_range(stop - len(phrase.words), stop)}"
        for phrase, stop in zip(translation.phrases, stops, strict=True)
    )
    return f"{nbest_line(number, translation, links=False)} ||| {spans}"


def _source_range(phrase: Phrase) -> str:
    """A phrase with gaps, which Moses has no form for, lists its positions."""
    if phrase.gaps:
        return ",".join(map(str, phrase.positions))
    return _range(phrase.start, phrase.stop)


def _range(start: int, stop: int) -> str:
    return f"{start}-{stop - 1}" if stop > start + 1 else str(start) * (stop > start)


def linked_line(translation: Translation) -> str:
    """Text, links, source tokens and target tokens, between tabs. No token can hold a tab."""
    tokens = map(" ".join, (translation.source, translation.words))
    return "\t".join([translation.text.replace("\t", " "), _links(translation.links), *tokens])


def json_line(number: int, translation: Translation) -> str:
    record = {"line": number, "text": "", **asdict(translation), "links": translation.links}
    record["match"] = translation.match and translation.match._asdict()
    return json.dumps(record, ensure_ascii=False)


def as_json(report: Explanation | PhraseReport) -> str:
    record = asdict(report)
    if isinstance(report, Explanation):
        record["match"] = report.match and report.match._asdict()
    return json.dumps(record, ensure_ascii=False)


def example_text(example: Example) -> str:
    """The source, the target and the origin, each on a line. Brackets mark the phrase."""
    source = _marked(example.source, [example.source_span])
    origin = ", ".join(filter(None, ["learnt" * example.learnt, example.origin]))
    return "\n".join(
        map(printable, [source, _marked(example.target, example.target_spans), f"({origin})"])
    )


def _marked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, stop in reversed(spans):
        text = f"{text[:start]}[[{text[start:stop]}]]{text[stop:]}"
    return text


def _origin_text(explanation: Explanation) -> str:
    """The confidence, the doubtful words, and the origin with its pair of the memory."""
    text, match, lines = explanation.text, explanation.match, []
    if explanation.confidence is not None:
        doubtful = ", ".join(
            f"{text[word.start : word.stop]} ({word.confidence:.2f})"
            for word in explanation.word_confidences or ()
            if word.confidence < DOUBTFUL_BELOW
        )
        lines.append(f"confidence {explanation.confidence:.2f}; doubtful: {doubtful or 'no word'}")
    if match:
        kind = "exact match" if match.percent == 100 else f"fuzzy match, {match.percent}%"
        origin = ", ".join(filter(None, ["learnt" * match.learnt, match.origin]))
        lines += [f"{kind} ({origin})", match.source, match.target]
    else:
        lines.append("machine translation")
    return "\n".join(map(printable, lines))


def explanation_text(explanation: Explanation) -> str:
    phrases = [
        [
            _source_text(phrase),
            " ".join(phrase.words),
            _links(phrase.links),
            phrase.origin,
            " | ".join(" ".join(option.words) for option in phrase.alternatives[:_ALTERNATIVES]),
        ]
        for phrase in explanation.phrases
    ]
    features = [
        [feature.name, f"{feature.share:.3f}", " ".join(f"{value:.2f}" for value in feature.values)]
        for feature in explanation.features
    ]
    tables = [
        printable(explanation.text),
        _origin_text(explanation),
        in_columns([["source", "target", "links", "from", "alternatives"], *phrases], "<"),
    ]
    if explanation.brackets:
        tables.append("\n".join(map(printable, _tree_lines(explanation))))
    # A translation that comes whole from the memory was not scored.
    if any(any(feature.values) for feature in explanation.features):
        total = ["total", f"{explanation.total:.3f}", ""]
        tables.append(in_columns([["feature", "share", "values"], *features, total], "<><"))
    if explanation.runners_up:
        rows = [
            [f"{runner_up.total - explanation.total:.3f}", runner_up.text, _reasons(runner_up)]
            for runner_up in explanation.runners_up
        ]
        tables.append(in_columns([["gap", "runner-up", "differs most in"], *rows], "><"))
    return "\n\n".join(tables)


def _source_text(phrase: UsedPhrase) -> str:
    """An ellipsis stands where a preordered phrase skips words of the sentence."""
    places = (at for at in range(phrase.stop - phrase.start) if at not in phrase.gaps)
    return " ".join(
        f"… {word}" if at - 1 in phrase.gaps else word
        for at, word in zip(places, phrase.source, strict=True)
    )


def _tree_lines(explanation: Explanation) -> Iterator[str]:
    """The brackets and the phrases in target order, each indented under its bracket."""
    opening: dict[int, list[Bracket]] = defaultdict(list)
    for bracket in explanation.brackets:
        opening[bracket.start].append(bracket)
    stops: list[int] = []  # Of the brackets that are open.

    def line(stop: int, text: str) -> str:
        rails = "".join("│  " if inner < outer else "   " for outer, inner in pairwise(stops))
        return rails + ("├─ " if stop < stops[-1] else "└─ ") + text if stops else text

    for place, phrase in enumerate(explanation.phrases):
        while stops and stops[-1] <= place:
            stops.pop()
        for bracket in opening[place]:
            yield line(bracket.stop, bracket.order)
            stops.append(bracket.stop)
        yield line(place + 1, f"{' '.join(phrase.source)} → {' '.join(phrase.words) or '∅'}")


def _reasons(runner_up: RunnerUp) -> str:
    largest = sorted(runner_up.differences.items(), key=lambda item: -abs(item[1]))[:_REASONS]
    return ", ".join(f"{name} {change:+.2f}" for name, change in largest if round(change, 2))


def phrase_text(report: PhraseReport) -> str:
    source = printable(" ".join(report.source))
    tables = [f"{source}: {report.entries:,} translation{'s' * (report.entries != 1)}"]
    if report.translations:
        heading = ["translation", "score", "count", *report.translations[0].features, "links"]
        tables.append(in_columns([heading, *map(_entry_row, report.translations)], "<>><"))
    for name, neighbours in report.nearest.items():
        rows = [
            [" ".join(neighbour.words), f"{neighbour.similarity:.3f}"] for neighbour in neighbours
        ]
        tables.append(in_columns([[f"nearest by {name}", "cosine"], *rows], "<>"))
    return "\n\n".join(tables)


def _entry_row(entry: Entry) -> list[str]:
    logs, *stored = entry.features.values()
    return [
        " ".join(entry.words),
        f"{entry.score:.3f}",
        f"{entry.count:,}",
        " ".join(f"{math.exp(value):.4f}" for value in logs),
        *(" ".join(f"{value:.2f}" for value in values) for values in stored),
        _links(entry.links),
    ]
