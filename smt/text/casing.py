"""Truecasing: a word that starts a sentence gets the case that it has elsewhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from smt.text.markup import codes_in, kind_of

_SENTENCE_ENDS = frozenset(".!?。！？")
_START = 2000  # Characters; longer than any tag that starts a line in practice.


def _sentence_starts(tokens: Sequence[str]) -> Iterator[int]:
    starting = True
    for at, token in enumerate(tokens):
        if token in _SENTENCE_ENDS:
            starting = True
        elif starting and any(map(str.isalnum, token)) and kind_of(token) != "tag":
            starting = False
            yield at


def _capitalised(word: str) -> str:
    return word[0].title() + word[1:]


def starts_in_lower_case(line: str) -> bool:
    """Tags are passed over, and a placeholder has no case."""
    for code in codes_in(line[:_START]):
        line = line.replace(code, "" if code[0] == "<" else "0", 1)
    return next((character for character in line if character.isalnum()), "").islower()


@dataclass(frozen=True)
class Casing:
    lower_case_words: frozenset[str]
    capitalises: bool  # Whether the language starts sentences with a capital.

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]]) -> Self:
        inside: Counter[str] = Counter()
        starts: Counter[str] = Counter()
        for tokens in sentences:
            inside.update(tokens)
            starts.update(tokens[at] for at in _sentence_starts(tokens))
        # A capital at the start says nothing about a word, but lower case there does.
        inside.subtract({word: count for word, count in starts.items() if word[0].isupper()})
        lower = {
            w for w, count in inside.items() if w.islower() and count >= inside[_capitalised(w)]
        }
        balance = sum(n * (word[0].isupper() - word[0].islower()) for word, n in starts.items())
        return cls(frozenset(lower), balance > 0)

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        tokens = list(tokens)
        for at in _sentence_starts(tokens):
            lower = tokens[at].lower()
            if lower in self.lower_case_words and tokens[at] == _capitalised(lower):
                tokens[at] = lower
        return tokens

    def restore(self, tokens: Sequence[str], source_line: str) -> list[str]:
        """Capitalise sentences, except a first one that the source leaves in lower case."""
        tokens = list(tokens)
        starts = list(_sentence_starts(tokens)) if self.capitalises else []
        for at in starts[starts_in_lower_case(source_line) :]:
            word = tokens[at]
            # Addresses and file names are copied, and keep their case.
            if word.islower() and not any(mark in word[:-1] for mark in "@/._"):
                tokens[at] = _capitalised(word)
        return tokens
