"""Guesses from known words that have the same stem or nearly the same spelling.

A word is a vector of its runs of letters, each weighted by its inverse frequency in the vocabulary.
A stem is rare and an affix is common, so the cosine of two words measures the likeness of their
stems, wherever a language puts its affixes. The closest words then vote for their translations.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np

from smt.unknown_words.tables import Guess, Rows, Tables

_RUN_LENGTHS = (3, 4, 5)
_MOST_WORDS = 150  # A run that more words share is an affix, and is not stored.
_AFFIX = ""  # The only value of such a run.
_VOTERS, _SHARPNESS = 6, 3


def _runs(word: str) -> list[str]:
    marked = f"<{word}>"
    runs = (marked[i : i + n] for n in _RUN_LENGTHS for i in range(len(marked) - n + 1))
    return list(dict.fromkeys(runs))


def _rarity(word_count: int) -> float:
    return math.log(2 * _MOST_WORDS / max(word_count, 1))


def learn(words: Collection[str]) -> Rows:
    counts = Counter(run for word in words for run in _runs(word))
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for word in words:
        vector = {run: _rarity(counts[run]) for run in _runs(word) if counts[run] <= _MOST_WORDS}
        norm = math.hypot(*vector.values())
        for run, value in vector.items():
            rows[run][word] = value / norm
    return rows | {run: {_AFFIX: 0.0} for run, count in counts.items() if count > _MOST_WORDS}


def guesses(word: str, tables: Tables) -> list[Guess]:
    relatives, votes = _closest(word, tables), defaultdict[str, float](float)
    for relative, cosine in relatives:
        for translation, probability in tables.translations[relative]:
            votes[translation] += cosine**_SHARPNESS * probability
    total = sum(cosine**_SHARPNESS for _, cosine in relatives)
    return [Guess(text, math.sqrt(relatives[0][1] * vote / total)) for text, vote in votes.items()]


def _closest(word: str, tables: Tables) -> list[tuple[str, float]]:
    table = tables.relatives
    words, entries = table.values, table.entries(_runs(word))
    entries = [run for run in entries if run.start == run.stop or table.weights[run.start]]
    if not entries:
        return []
    counts = [run.stop - run.start for run in entries]
    vector = np.array(list(map(_rarity, counts)))
    ids, weights = (
        np.concatenate([array[run] for run in entries])
        for array in (table.ids.values, table.weights)
    )
    found, which = np.unique(ids, return_inverse=True)
    cosines = np.bincount(which, weights * np.repeat(vector / np.linalg.norm(vector), counts))
    best = np.argsort(-cosines, kind="stable")[:_VOTERS]
    return [(words[found[row]], min(float(cosines[row]), 1.0)) for row in best]
