"""What a model knows of one source phrase."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.base.vocabulary import Text
from decoder.features.loading import load_feature
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable
from smt.phrase_tables.scored import ScoredTable
from smt.text.processing import TextProcessor

_MOST_WORDS = 100
_MOST_COMPARED = 200_000


@dataclass(frozen=True)
class Entry:
    words: list[str]
    links: list[tuple[int, int]]
    count: int  # How often the pair was extracted; 0 if the table has no counts.
    features: dict[str, list[float]]
    score: float


@dataclass(frozen=True)
class Neighbour:
    words: list[str]
    similarity: float


@dataclass(frozen=True)
class PhraseReport:
    source: list[str]
    entries: int
    translations: list[Entry]
    nearest: dict[str, list[Neighbour]]  # By the feature whose vectors were compared.


def phrases(
    model: StrPath,
    phrase: str,
    *,
    top: int = 10,
    threads: int | None = None,
    device: Device = "auto",
) -> PhraseReport:
    """The best translations of a phrase, and the source phrases whose vectors are nearest."""
    with unchanged(model):
        scored = ScoredTable(Model(model))
        text = TextProcessor.of_model(scored.model).source
        words = text.split(unicodedata.normalize("NFC", phrase))
        if not 0 < len(words) <= _MOST_WORDS:
            raise UserError(f"give a phrase of 1 to {_MOST_WORDS} tokens, not {len(words):,}")
        if top < 1:
            raise UserError(f"--top must be at least 1, not {top}")
        entries = scored.table.look_up(words)
        runtime, nearest = Runtime(thread_count(threads), device), {}
        for name in scored.stored:
            if embed := getattr(load_feature(scored.model, name, runtime), "embed", None):
                others = _frequent_sources(scored.table)
                similarity = embed(others) @ embed(Text.of([words]))[0]
                nearest[name] = _neighbours(others, similarity, words, top)
    return PhraseReport(words, len(entries), _translations(scored, entries, top), nearest)


def _translations(scored: ScoredTable, entries: range, top: int) -> list[Entry]:
    table, totals = scored.table, scored.weighted(slice(entries.start, entries.stop))
    best = np.argsort(-totals, kind="stable")[:top]
    rows = entries.start + best
    targets, scores = table.target_text(rows).sentences(), scored.scores(rows)
    counts = table.entry_counts(rows).pair
    return [
        Entry(
            words=targets[rank],
            links=table.links(entry),
            count=round(float(counts[rank])),
            features={name: values[rank].tolist() for name, values in scores.items()},
            score=float(totals[best[rank]]),
        )
        for rank, entry in enumerate(rows)
    ]


def _frequent_sources(table: PhraseTable) -> Text:
    sources = table.source_text()
    order = np.lexsort((sources.ids.lengths, -table.source_frequencies()))
    return sources.take(order[:_MOST_COMPARED])


def _neighbours(others: Text, similarity: Array, words: list[str], top: int) -> list[Neighbour]:
    best = np.argsort(-similarity, kind="stable")[: top + 1]
    nearest = map(Neighbour, others.take(best).sentences(), similarity[best].tolist())
    return [neighbour for neighbour in nearest if neighbour.words != words][:top]
