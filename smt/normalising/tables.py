"""What a normaliser learns from: the words of the tables, and of the modern text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Self

from smt.text.respelling.pairing import word_groups
from smt.text.respelling.side import SpellingHabits, SpellingSide, form_of, learn_case

_WORDS_OF_A_LINE = 100

Rows = Sequence[tuple[str, str]]  # Old and modern text: a word, or any number of words.


@dataclass(frozen=True)
class SpellingData:
    """All words are in lower case. A side of a pair may have several words, with spaces."""

    old_habits: SpellingHabits
    modern_habits: SpellingHabits
    pairs: Counter[tuple[str, str]]
    listed: Counter[str]  # The words of the monolingual text.
    modern_lines: list[list[str]]  # The text of the word LM.

    @classmethod
    def of(cls, rows: Rows, monolingual: Iterable[str]) -> Self:
        spaced = [(old.split(), modern.split()) for old, modern in rows]
        # A word that has a row to itself is taken whole, whatever marks it holds.
        whole = [old[0] for old, _ in spaced if len(old) == 1]
        old_habits = SpellingHabits.of_marks(_pairs_in(spaced), whole)
        old_side = SpellingSide(old_habits)
        modern_side = SpellingSide(SpellingHabits(joiners=old_habits.joiners))
        texts = [
            (old, modern)
            if len(old) == 1
            else (old_side.segment(row[0]).word_forms, modern_side.segment(row[1]).word_forms)
            for row, (old, modern) in zip(rows, spaced, strict=True)
        ]
        written = list(_pairs_in(texts))
        pairs = Counter((_forms(old), _forms(modern)) for old, modern in written)
        _drop_rare_joins(pairs, [_forms(old) for old, _ in written])
        lines = list(map(modern_side.split, monolingual))
        return cls(
            old_habits,
            SpellingHabits(joiners=old_habits.joiners, cased=learn_case(Counter(written))),
            pairs,
            Counter(chain.from_iterable(lines)),
            [*_running_text(texts), *(line for line in lines if len(line) > 1)],
        )


def in_lines(words: Sequence[str]) -> list[Sequence[str]]:
    """Words that had a row each, as lines of running text."""
    firsts = range(0, len(words), _WORDS_OF_A_LINE)
    return [words[first : first + _WORDS_OF_A_LINE] for first in firsts]


def _forms(words: str) -> str:
    return " ".join(map(form_of, words.split()))


def _pairs_in(texts: Iterable[tuple[list[str], list[str]]]) -> Iterator[tuple[str, str]]:
    groups = chain.from_iterable(word_groups(*text) for text in texts)
    return ((" ".join(old), " ".join(modern)) for old, modern in groups if old and modern)


def _drop_rare_joins(pairs: Counter[tuple[str, str]], olds: list[str]) -> None:
    """Several old words are joined only if the tables join them more often than not."""
    joins = [pair for pair in pairs if " " in pair[0]]
    wanted = {tuple(old.split()) for old, _ in joins}
    apart = Counter(
        " ".join(run)
        for length in set(map(len, wanted))
        for run in zip(*(olds[start:] for start in range(length)), strict=False)
        if run in wanted
    )
    for pair in joins:
        if pairs[pair] <= apart[pair[0]]:
            del pairs[pair]


def _running_text(texts: Iterable[tuple[list[str], list[str]]]) -> Iterator[list[str]]:
    for has_a_word_a_row, run in groupby(texts, lambda text: len(text[0]) == 1):
        lines = [list(map(form_of, modern)) for _, modern in run]
        yield from map(list, in_lines(list(chain(*lines)))) if has_a_word_a_row else lines
