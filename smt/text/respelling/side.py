"""Splitting text in an old spelling, and writing it again with the source's spacing and case.

Old texts use marks as letters and as signs of abbreviation, so the tables decide what a word is.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import regex

from decoder.base.unicode import composed
from smt.text.draft import Draft, Span, Written
from smt.text.segment import Segment
from smt.text.version_1.markup import INNER_SPACE, MARKUP, as_typed, is_markup
from smt.text.version_1.segment import PlainSegment
from smt.text.version_1.side import PlainSide

VERSION = 1
# Editions of manuscripts keep their special letters in Unicode's area for private use.
_LETTERS = r"\w\p{Co}\u00ad"
_MARK = regex.compile(rf"[^{_LETTERS}\s]")
# These are never part of an unseen word, even if the tables drop them from abbreviations.
_PUNCTUATION = frozenset('.,;:!?()[]{}<>/"«»„“”')
_USUAL_JOINERS = "-'’"
_MOST_PARTS = 6  # The most words and marks that make up one word of the tables.


@dataclass(frozen=True)
class SpellingHabits:
    letters: str = ""  # The marks that belong to a word wherever they stand in it.
    joiners: str = _USUAL_JOINERS  # The marks that belong to a word between its letters.
    marked_words: list[str] = field(default_factory=list)  # The other words that hold marks.
    # By the case of an old word: the modern words that do not simply take the same case.
    cased: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of_marks(cls, pairs: Iterable[tuple[str, str]], whole_words: Iterable[str]) -> Self:
        """A mark is a letter if the modern spelling usually replaces or drops it."""
        replaced, joiners = Counter[str](), set(_USUAL_JOINERS)
        for old, modern in set(pairs):
            for mark in set(_MARK.findall(old)) - _PUNCTUATION if len(old) > 1 else ():
                replaced[mark] += -1 if mark in modern else 1
                joiners.update(mark if mark in old[1:-1] else "")
        marked = {word.lower() for word in whole_words if len(word) > 1 and _MARK.search(word)}
        return cls("".join(sorted(+replaced)), "".join(sorted(joiners)), sorted(marked))

    def save(self, path: Path) -> None:
        values = {"version": VERSION, **asdict(self)}
        path.write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")


def _case_of(word: str) -> str:
    if word.isupper() and sum(map(str.isupper, word)) > 1:
        return "upper"
    return "title" if any(map(str.isupper, word[:2])) else "lower"


def _in_case(word: str, case: str) -> str:
    return {"upper": word.upper(), "title": word[:1].upper() + word[1:]}.get(case, word)


def learn_case(pairs: Mapping[tuple[str, str], int]) -> dict[str, dict[str, str]]:
    """The value of `SpellingHabits.cased`, from the counts of old and modern words."""
    spellings = defaultdict[tuple[str, str], Counter[str]](Counter)
    for (old, modern), count in pairs.items():
        spellings[_case_of(old), modern.lower()][modern] += count
    cased = defaultdict[str, dict[str, str]](dict)
    for (case, form), counts in sorted(spellings.items()):
        if (usual := counts.most_common(1)[0][0]) != _in_case(form, case):
            cased[case][form] = usual
    return dict(cased)


class _LinkedSegment(PlainSegment):
    @property
    def needs_links(self) -> bool:
        return True


class SpellingSide(PlainSide):
    """The tokens are words and marks in lower case. Markup is one token, and keeps its case."""

    def __init__(self, habits: SpellingHabits) -> None:
        self._habits, self._marked_words = habits, frozenset(habits.marked_words)

    @classmethod
    def of_stored(cls, values: dict[str, Any]) -> Self:
        return cls(SpellingHabits(**{key: values[key] for key in values.keys() - {"version"}}))

    @cached_property
    def _token(self) -> regex.Pattern:
        letters, joiners = (
            "".join(f"\\U{ord(mark):08x}" for mark in marks)
            for marks in (self._habits.letters, self._habits.joiners)
        )
        run = f"[{_LETTERS}{letters}]++"
        return regex.compile(rf"{MARKUP}|{run}(?:[{joiners}]{run})*+|\S", regex.VERSION1)

    def _words(self, line: str) -> Iterator[str]:
        spans, first = [match.span() for match in self._token.finditer(line)], 0
        while first < len(spans):
            start, last = spans[first][0], first
            for later in range(first + 1, min(first + _MOST_PARTS, len(spans))):
                if spans[later][0] != spans[later - 1][1]:
                    break
                if line[start : spans[later][1]].lower() in self._marked_words:
                    last = later
            yield INNER_SPACE.join(line[start : spans[last][1]].split())
            first = last + 1

    def segment(self, line: str) -> PlainSegment:
        line = composed(line)
        words = [line] if line.isalpha() else list(self._words(line))
        return _LinkedSegment(line, words, list(map(form_of, words)))

    def split(self, line: str) -> list[str]:
        return self.segment(line).forms

    def write(self, draft: Draft, source: Segment) -> Written:
        """The words that come from the same source words take their place in the line."""
        spelt = {term.start: term.spelling for term in draft.terms}
        origins, words = _origins(draft, len(source.words)), source.words
        text, offsets, done = "", list[Span](), 0
        for (first, stop), group in groupby(range(len(origins)), origins.__getitem__):
            positions = list(group)
            modern = " ".join(draft.tokens[position] for position in positions)
            old = source.text[words[first].start : words[stop - 1].stop]
            text += words[first].space_before if first >= done else " "
            written = as_typed(spelt.get(positions[0], "")) or self._cased(modern, old)
            offsets += [(len(text), len(text) + len(written))] * len(positions)
            text, done = text + written, stop
        return Written(text + source.text[words[-1].stop if words else 0 :], lambda: offsets)

    def _cased(self, modern: str, old: str) -> str:
        case = _case_of(old)
        if learnt := self._habits.cased.get(case, {}).get(modern):
            return learnt
        return old if modern == form_of(old) else _in_case(modern, case)


def form_of(word: str) -> str:
    return word if is_markup(word) else word.lower().replace("\u00ad", "") or word


def _origins(draft: Draft, source_length: int) -> Sequence[Span]:
    """The source words of each token. A token without links joins the token before it."""
    linked = defaultdict(list)
    for source, target in draft.links:
        linked[target].append(source)
    for term in draft.terms:
        for target in range(term.start, term.stop):
            linked[target] = list(range(*term.source))
    origins = [(0, 1)]
    for position in range(len(draft.tokens) if source_length else 0):
        sources = linked.get(position)
        origins.append((min(sources), max(sources) + 1) if sources else origins[-1])
    return origins[1:]
