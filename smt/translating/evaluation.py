"""Scoring translations with sacrebleu, and normalisations by their words and characters."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER
from sacrebleu.significance import PairedTest, Result

from decoder.base.errors import UserError, suggest
from decoder.base.ragged import Array
from decoder.base.unicode import composed
from decoder.files.lines import StrPath
from smt.corpus.parallel_text import as_paths, read_parallel
from smt.text.respelling import accuracy
from smt.text.respelling.accuracy import MEASURES

logger = logging.getLogger(__name__)

# sacrebleu's other tokenisers need extra packages or downloads.
_TOKENIZERS = ("13a", "none", "intl", "zh", "char")
_SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class PartScore:
    value: float
    summary: str


@dataclass(frozen=True)
class Score:
    value: float
    signature: str
    summary: str  # The line that sacrebleu prints.
    baseline: float | None = None
    p_value: float | None = None  # For a difference from the baseline in either direction.
    parts: dict[str, PartScore] = field(default_factory=dict)  # For "seen" and "unseen" words.


def verdict(gain: float, p_value: float) -> str:
    judged = "significant" if p_value < _SIGNIFICANCE_LEVEL else "not significant"
    return f"{gain:+.2f} against the baseline, {judged} (paired bootstrap, p = {p_value:.3f})"


def evaluate(
    hypotheses: StrPath,
    references: StrPath | Sequence[StrPath],
    *,
    baseline: StrPath | None = None,
    metrics: Sequence[str] = ("bleu", "chrf"),
    tokenize: str = "13a",
    source: StrPath | None = None,
    train: StrPath | Sequence[StrPath] | None = None,
    encoding: str = "utf-8",
) -> dict[str, Score]:
    """Scores by metric: any of bleu, chrf, ter, accuracy and cer. `tokenize` applies to BLEU.

    `baseline` is another system's translation of the same text, to compare with. With the
    `source` text and the tables of `train`, accuracy and CER also have parts for the words that
    the tables hold, and for the others.
    """
    if tokenize not in _TOKENIZERS:
        raise UserError(f"unknown BLEU tokeniser '{tokenize}'; {suggest(tokenize, _TOKENIZERS)}")
    available = {"bleu": BLEU(tokenize=tokenize, force=True), "chrf": CHRF(), "ter": TER()}
    for name in metrics:
        if name not in (known := [*available, *MEASURES]):
            raise UserError(f"unknown metric '{name}'; {suggest(name, known)}")
    if (source or train) and not (source and train and MEASURES.keys() & metrics):
        raise UserError("--source and --train go together, and with the metric accuracy or cer")
    systems = [hypotheses, *([baseline] if baseline else [])]
    paths = [*systems, *as_paths(references)]
    texts = read_parallel([*paths, *filter(None, [source])], encoding, compose=False)
    seen = (_composed(texts.pop()), _words_in(train, encoding)) if train else None
    system_lines, baseline_lines, reference_lines = (
        texts[0],
        texts[len(systems) - 1],
        texts[len(systems) :],
    )
    if available.keys() & metrics:
        _warn_of_empty_references(paths[len(systems) :], reference_lines)
        _warn_of_mixed_accents(paths, texts)
    scores = {}
    for name in metrics:
        if name in MEASURES:
            outputs, wanted = (
                list(map(_composed, t)) for t in (texts[: len(systems)], reference_lines)
            )
            scores[name] = _measured(MEASURES[name], outputs, wanted, seen)
            continue
        score = available[name].corpus_score(system_lines, reference_lines)
        signature = str(available[name].get_signature())
        summary = score.format(width=2, signature=signature)
        comparison = (
            _compare(available[name], baseline_lines, system_lines, reference_lines)
            if baseline
            else ()
        )
        scores[name] = Score(score.score, signature, summary, *comparison)
    return scores


def _composed(lines: list[str]) -> list[str]:
    return list(map(composed, lines))


def _words_in(train: StrPath | Sequence[StrPath], encoding: str) -> set[str]:
    from smt.corpus.formats.pairs import read_corpora

    return accuracy.words_of(read_corpora(train, None, encoding).sides[0])


def _measured(
    measure: accuracy.Measure,
    systems: list[list[str]],
    references: list[list[str]],
    seen: tuple[list[str], set[str]] | None,
) -> Score:
    """`systems` are the output and perhaps the baseline's. `seen` has the source and its words."""
    signature = f"nrefs:{len(references)}|case:mixed|unicode:NFC"

    def score_of(title: str, statistics: Array) -> PartScore:
        value, (counted, total) = accuracy.percentage(statistics), statistics.sum(axis=0)
        return PartScore(value, f"{title} = {value:.2f} ({counted:,} in {total:,} {measure.unit})")

    statistics, *others = (measure.statistics(lines, references) for lines in systems)
    by_part = measure.by_acquaintance(systems[0], references, *seen) if seen else {}
    parts = {name: score_of(name, rows) for name, rows in by_part.items() if len(rows)}
    whole = score_of(f"{measure.title}|{signature}", statistics)
    score = Score(whole.value, signature, whole.summary, parts=parts)
    if not others:
        return score
    chance = accuracy.p_value(statistics, others[0])
    return replace(score, baseline=accuracy.percentage(others[0]), p_value=chance)


def _warn_of_empty_references(paths: list[StrPath], references: list[list[str]]) -> None:
    rows = enumerate(zip(*references, strict=True), 1)
    if empty := [number for number, lines in rows if not any(map(str.strip, lines))]:
        logger.warning(
            "%s: reference line %s is empty (%s in all). chrF ignores the translation of such a "
            "line, and BLEU and TER count it as wrong",
            *(", ".join(map(str, paths)), empty[0], f"{len(empty):,}"),
        )


def _warn_of_mixed_accents(paths: list[StrPath], texts: list[list[str]]) -> None:
    """sacrebleu compares the text as it is, so two spellings of one letter do not match."""
    decomposed = [
        str(path)
        for path, lines in zip(paths, texts, strict=True)
        if any(composed(line) != line for line in lines)
    ]
    if 0 < len(decomposed) < len(paths):
        logger.warning(
            "%s: some letters are not in Unicode's composed form (NFC), and do not match the "
            "composed letters of the other files. The scores are for the text as it is",
            ", ".join(decomposed),
        )


def _compare(
    metric: Metric, baseline: list[str], system_lines: list[str], references: list[list[str]]
) -> tuple[float, float]:
    """The baseline's score, and the p-value of the paired bootstrap (Koehn 2004)."""
    test = PairedTest(
        [("baseline", baseline), ("system", system_lines)], {"": metric}, references, "bs"
    )
    _, columns = test()
    cells = (cell for column in columns.values() for cell in column)
    baseline_result, system_result = (cell for cell in cells if isinstance(cell, Result))
    # sacrebleu counts the resamples whose difference exceeds the real one. Between identical
    # systems there are none, so it would call a difference of zero significant.
    if baseline_result.score == system_result.score:
        return baseline_result.score, 1.0
    return baseline_result.score, float(system_result.p_value or 1)
