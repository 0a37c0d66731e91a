"""Scoring translations with sacrebleu."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from decoder.errors import UserError, suggest
from decoder.lines import StrPath
from smt.corpus import as_paths, read_parallel

# sacrebleu's other tokenisers need extra packages or downloads.
_TOKENIZERS = ("13a", "none", "intl", "zh", "char")


@dataclass(frozen=True)
class Score:
    value: float
    signature: str
    summary: str  # The line that sacrebleu prints.


def evaluate(
    hypotheses: StrPath,
    references: StrPath | Sequence[StrPath],
    *,
    metrics: Sequence[str] = ("bleu", "chrf"),
    tokenize: str = "13a",
    encoding: str = "utf-8",
) -> dict[str, Score]:
    """Scores by metric: any of bleu, chrf and ter. `tokenize` applies to BLEU."""
    if tokenize not in _TOKENIZERS:
        raise UserError(f"unknown BLEU tokeniser '{tokenize}'; {suggest(tokenize, _TOKENIZERS)}")
    available = {"bleu": BLEU(tokenize=tokenize, force=True), "chrf": CHRF(), "ter": TER()}
    for name in metrics:
        if name not in available:
            raise UserError(f"unknown metric '{name}'; {suggest(name, available)}")
    found, *expected = read_parallel([hypotheses, *as_paths(references)], encoding)
    scores = {}
    for name in metrics:
        score = available[name].corpus_score(found, expected)
        signature = str(available[name].get_signature())
        scores[name] = Score(score.score, signature, score.format(width=2, signature=signature))
    return scores
