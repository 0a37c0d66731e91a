"""Guesses from splitting a word into known words (Koehn and Knight 2003).

The parts may be joined by a hyphen or by a short filler, as in German "Arbeit-s-zimmer". Of several
splits, the one whose parts have the surest translations wins.
"""

import math
from collections.abc import Iterator
from itertools import product

from smt.unknown_words.tables import Guess, Tables

_SHORTEST_PART, _MOST_PARTS, _LONGEST_FILLER = 3, 3, 2
_TRANSLATIONS_OF_A_PART = 2
# Short words turn up within other words by chance. A part of this length is trusted in full.
_TRUSTED_LENGTH = 6
_FILLER_DISCOUNT = 0.8  # For each letter of a filler.


def guesses(word: str, tables: Tables) -> Iterator[Guess]:
    for parts, trust in _splits(word, tables, _MOST_PARTS):
        translations = (tables.translations[part][:_TRANSLATIONS_OF_A_PART] for part in parts)
        for choice in product(*translations) if len(parts) > 1 else ():
            texts, probabilities = zip(*choice, strict=True)
            yield Guess(" ".join(texts), trust * math.prod(probabilities) ** (0.5 / len(parts)))


def _splits(word: str, tables: Tables, most_parts: int) -> Iterator[tuple[list[str], float]]:
    lengths = range(_SHORTEST_PART, len(word) + 1)
    entries = tables.translations.entries([word[:length] for length in lengths])
    for length, found in zip(lengths, entries, strict=True):
        if found.start == found.stop:
            continue
        part, rest = word[:length], word[length:]
        trust = 1.0 if rest.startswith("-") else min(length / _TRUSTED_LENGTH, 1)
        if not rest:
            yield [part], trust
        for skipped in range(_LONGEST_FILLER + 1) if most_parts > 1 else ():
            discount = _FILLER_DISCOUNT ** len(rest[:skipped].replace("-", ""))
            for parts, trust_of_rest in _splits(rest[skipped:], tables, most_parts - 1):
                yield [part, *parts], trust * discount * trust_of_rest
