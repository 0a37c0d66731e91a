"""Telling names and codes from ordinary words, by what translators did with rare words.

A capital marks a name in English, but not in German, and says little at the start of a sentence.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

import regex

from smt.unknown_words.lexicon import Lexicon
from smt.unknown_words.tables import Rows, Tables

Shape = Literal["lower", "capitalised", "opening", "code"]

_PLAIN_WORD = regex.compile(r"(\p{Lu})?[\p{Ll}\p{Lo}\p{Lm}\p{M}\u200c\u200d'’-]+")
_PREFIXED_NAME = regex.compile(r"(\p{L}\p{Ll}{0,5}-?)(\p{Lu}.+)")  # As Zulu "eLondon".
_COPIED, _TRANSLITERATED = "copied", "transliterated"
_FEWEST_PREFIXED_NAMES, _LEAST_SHARE = 2, 0.5


class Treatment(NamedTuple):
    """The shares of the rare words of one shape that translators kept in each way."""

    copied: float
    transliterated: float


def shape_of(word: str, is_first_word: bool) -> Shape:
    if not (match := _PLAIN_WORD.fullmatch(word)):
        return "code"
    if not match[1]:
        return "lower"
    return "opening" if is_first_word else "capitalised"


def learn(lexicon: Lexicon, transliterated: Collection[str]) -> Rows:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, (is_first_word, target) in lexicon.rare.items():
        outcome = _TRANSLITERATED if word.lower() in transliterated else ""
        counts[shape_of(word, is_first_word)][_COPIED if word in target else outcome] += 1
        if match := _PREFIXED_NAME.fullmatch(word):
            is_bare = match[2] in target and word not in target
            counts[f"<{match[1].lower()}"][_COPIED if is_bare else ""] += 1
    return {
        key: {outcome: count / outcomes.total() for outcome, count in outcomes.items()}
        for key, outcomes in counts.items()
        if outcomes.total() >= _FEWEST_PREFIXED_NAMES
    }


def treatment_of(shape: Shape, tables: Tables) -> Treatment:
    """If the corpus says nothing of a shape with a capital, its words are taken for names."""
    shares = dict(tables.habits[shape]) or {_COPIED: float(shape != "lower")}
    return Treatment(shares.get(_COPIED, 0), shares.get(_TRANSLITERATED, 0))


def without_prefix(word: str, tables: Tables) -> str:
    """The name within a word, if translators drop the prefix that it has here."""
    if not (match := _PREFIXED_NAME.fullmatch(word)):
        return word
    share = dict(tables.habits[f"<{match[1].lower()}"]).get(_COPIED, 0)
    return str(match[2]) if share >= _LEAST_SHARE else word
