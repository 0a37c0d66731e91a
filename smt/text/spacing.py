"""Putting tokens back together, with the spacing that the training text gives each mark."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from smt.text.markup import UNSPACED, as_typed, kind_of
from smt.text.tokenizer import spaces_before, tokenize

_UNSPACED = regex.compile(rf"{UNSPACED}|[\u3001-\u303f\uff01-\uff0f\uff1a-\uff20]")
_STRAIGHT_QUOTES = frozenset("\"'`")
_APOSTROPHES = "'’"


class Whole(str):
    """Text that is written as it is, such as a term of a glossary."""


def _is_word(token: str) -> bool:
    return token[0].isalnum() or (token[0] in "{%$" and len(token) > 1)


def _source_spacing(line: str) -> dict[tuple[str, str], bool]:
    """Whether a space parts two tokens, beside markup and around a mark between two numbers."""
    line = unicodedata.normalize("NFC", line)
    tokens = tokenize(line, None)
    kinds, spaced = [None, *map(kind_of, tokens), None], spaces_before(tokens, line)
    return {
        (tokens[at - 1], tokens[at]): spaced[at]
        for at in range(1, len(tokens))
        if set(kinds[at : at + 2]) - {None, "number"}
        or kinds[at] == kinds[at + 2] == "number"
        or kinds[at - 1] == kinds[at + 1] == "number"
    }


def _usual_spacing(token: str) -> tuple[bool, bool]:
    """Whether a token touches its left and its right neighbour, when the corpus does not say."""
    if len(token) > 1 and not token.startswith(".."):
        is_tag = kind_of(token) == "tag"
        left = token[0] in _APOSTROPHES or (is_tag and token[1] == "/")
        return left, token[-1] in _APOSTROPHES or (is_tag and not left)
    category = unicodedata.category(token[0])
    left = category in ("Pe", "Pf") or token[0] in ".,;:!?%…/،؛؟।"
    return left, category in ("Ps", "Pi") or token in "¿¡$£/"


@dataclass(frozen=True)
class Spacing:
    touches_left: dict[str, bool]
    touches_right: dict[str, bool]
    unspaced: bool  # Whether the language is written without spaces.

    @classmethod
    def learn(cls, lines: Iterable[str], sentences: Iterable[Sequence[str]]) -> Self:
        """Count only marks beside words: between two marks, either may be the cause."""
        left: Counter[str] = Counter()
        right: Counter[str] = Counter()
        unspaced = 0
        for line, tokens in zip(lines, sentences, strict=True):
            unspaced += 1 if _UNSPACED.search(line) else -1
            previous, previous_is_word = "", False
            for token, spaced in zip(tokens, spaces_before(tokens, line), strict=True):
                is_word = _is_word(token)
                if previous and is_word != previous_is_word:
                    votes, mark = (right, previous) if is_word else (left, token)
                    votes[mark] += -1 if spaced else 1
                previous, previous_is_word = token, is_word
        touches_left, touches_right = (
            {mark: lead > 0 for mark, lead in sorted(votes.items()) if abs(lead) > 1}
            for votes in (left, right)
        )
        return cls(touches_left, touches_right, unspaced > 0)

    def join(self, tokens: Sequence[str], source_line: str) -> str:
        as_in_source = _source_spacing(source_line) if any(map(kind_of, tokens)) else {}
        pieces = []
        open_quotes: set[str] = set()
        attached, previous, previous_unspaced = True, "", False
        for at, token in enumerate(tokens):
            if token in _STRAIGHT_QUOTES:
                # An apostrophe without a partner is a possessive, as in "the girls' team".
                alone = token == "'" and previous.endswith("s") and token not in tokens[at + 1 :]
                right = token not in open_quotes and not alone
                left = not right
                open_quotes = open_quotes | {token} if right else open_quotes - {token}
            else:
                left, right = _usual_spacing(token)
                left = self.touches_left.get(token, left)
                right = self.touches_right.get(token, right)
            unspaced = bool(_UNSPACED.match(token))
            flows_on = unspaced + previous_unspaced + self.unspaced >= 2
            spaced = as_in_source.get((previous, token), not (attached or left or flows_on))
            pieces.append(" " * spaced + as_typed(token))
            attached, previous = right, token
            previous_unspaced = bool(_UNSPACED.match(token[-1]))
        return "".join(pieces)
