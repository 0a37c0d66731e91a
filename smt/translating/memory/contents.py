"""The pairs that a memory holds at one moment: the stored pairs, and the records added to them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from decoder.features.negation_guard import NegationGuard, Side
from smt.translating.memory import _native
from smt.translating.memory.aligned.word_codes import codes_of
from smt.translating.memory.entries import Pair, single_spaced
from smt.translating.memory.exact.choosing import Candidate
from smt.translating.memory.exact.keys import outline_key, text_key
from smt.translating.memory.learnt.analysing import Analyser
from smt.translating.memory.learnt.journal import Record
from smt.translating.memory.stored.index import StoredIndex
from smt.translating.memory.stored.texts import KeyIndex, StoredTexts

_RECORDS_AT_ONCE = 10_000
# Thousands of pairs may differ only in a number, and any few of them will do.
_MOST_WITH_AN_OUTLINE = 20


class Contents:
    """Pairs are numbered as in `native/memory.h`. Contents only grow; forgetting makes new ones."""

    def __init__(
        self,
        texts: StoredTexts,
        index: StoredIndex,
        analyser: Analyser,
        guard: NegationGuard | None,
    ) -> None:
        self._texts, self._analyser = texts, analyser
        self.native = _native.Memory(index)
        if guard:
            self._add_negations(guard, "source")
            self._add_negations(guard, "target")
        self._learnt: list[Pair] = []
        self._learnt_by_text: dict[int, list[int]] = defaultdict(list)
        self._learnt_by_outline: dict[int, list[int]] = defaultdict(list)
        self._documents: dict[str, int] = {}
        self._hidden: set[int] = set()
        self._hidden_from = len(texts)

    def _add_negations(self, guard: NegationGuard, side: Side) -> None:
        explicit = set(guard.explicit_negations(side))
        implicit = set(guard.negations(side)) - explicit
        self.native.add_negations(side == "target", codes_of(explicit), are_explicit=True)
        self.native.add_negations(side == "target", codes_of(implicit), are_explicit=False)

    def is_learnt(self, number: int) -> bool:
        return number >= len(self._texts)

    def __getitem__(self, number: int) -> Pair:
        if self.is_learnt(number):
            return self._learnt[number - len(self._texts)]
        return self._texts[number]

    def document_id(self, name: str | None) -> int:
        """None stands for the document of the latest learnt pair."""
        if name is None and self._learnt:
            name = self._learnt[-1].document
        return self._documents.get(name or "", -1)

    def add(self, records: Sequence[Record]) -> None:
        self.hide(record.pair for record in records if not record.analysis)
        learnt = [record for record in records if record.analysis]
        for first in range(0, len(learnt), _RECORDS_AT_ONCE):
            part = self._analyser.renewed(learnt[first : first + _RECORDS_AT_ONCE])
            aligned = self._analyser.aligned([analysis for _, analysis in part if analysis])
            ids = self._documents
            self.native.learn(
                aligned, [ids.setdefault(pair.document, len(ids)) for pair, _ in part]
            )
            for number, (pair, _) in enumerate(part, len(self._texts) + len(self._learnt)):
                source = single_spaced(pair.source)
                self._learnt_by_text[text_key(source)].append(number)
                self._learnt_by_outline[outline_key(source)].append(number)
                self._learnt.append(pair)

    def new_among(self, pairs: Sequence[Pair]) -> list[Pair]:
        """The pairs that do not just repeat the latest learnt pair of their source and context."""
        latest: dict[tuple[str, str], Pair | None] = {}
        new = []
        for pair in pairs:
            source = single_spaced(pair.source)
            if (source, pair.context) not in latest:
                numbers = reversed(self._learnt_by_text.get(text_key(source), []))
                alike = (self[number] for number in numbers if self[number].context == pair.context)
                latest[source, pair.context] = next(alike, None)
            if latest[source, pair.context] != pair:
                latest[source, pair.context] = pair
                new.append(pair)
        return new

    def hide(self, pairs: Iterable[Pair]) -> None:
        """Take out the stored pairs that have the source, the target and the context of these."""
        for pair in pairs:
            for candidate in self.equal_to(pair):
                if not candidate.learnt and candidate.pair.context == pair.context:
                    self._hidden.add(candidate.number)
                    self.native.hide(candidate.number, candidate.number + 1)

    def hide_held_out(self) -> None:
        self._hidden_from = self._texts.first_held_out
        self.native.hide(self._hidden_from, len(self._texts))

    def equal_to(self, pair: Pair) -> list[Candidate]:
        """The pairs that have this pair's source and target, in any context."""
        (candidates,), target = (
            self.with_texts([single_spaced(pair.source)]),
            single_spaced(pair.target),
        )
        return [found for found in candidates if single_spaced(found.pair.target) == target]

    def with_texts(self, sources: Sequence[str]) -> list[list[Candidate]]:
        """For each single-spaced text, the pairs that have it as their source."""
        keys = list(map(text_key, sources))
        found = self._with_keys(keys, self._texts.by_text, self._learnt_by_text, most=None)
        return [
            [candidate for candidate in row if single_spaced(candidate.pair.source) == source]
            for source, row in zip(sources, found, strict=True)
        ]

    def with_outlines(self, sources: Sequence[str]) -> list[list[Candidate]]:
        """For each single-spaced text, the latest pairs whose source may differ only in form."""
        keys, learnt = list(map(outline_key, sources)), self._learnt_by_outline
        return self._with_keys(keys, self._texts.by_outline, learnt, _MOST_WITH_AN_OUTLINE)

    def with_plurals(self) -> list[Pair]:
        stored = map(self.__getitem__, filter(self._is_visible, self._texts.with_plurals()))
        return [*stored, *(pair for pair in self._learnt if pair.plural)]

    def _is_visible(self, stored_number: int) -> bool:
        return stored_number < self._hidden_from and stored_number not in self._hidden

    def _with_keys(
        self, keys: list[int], stored: KeyIndex, learnt: dict[int, list[int]], most: int | None
    ) -> list[list[Candidate]]:
        rows, latest = [], slice(-most if most else 0, None)
        for key, places in zip(keys, stored.find(keys), strict=True):
            row = []
            if places.start < places.stop:
                for number in filter(self._is_visible, self._texts.numbers(stored, places, latest)):
                    repeats = int(self._texts.repeats[number])
                    row.append(Candidate(number, self[number], repeats, learnt=False))
            if key in learnt:
                row += (
                    Candidate(number, self[number], 1, learnt=True)
                    for number in learnt[key][latest]
                )
            rows.append(row)
        return rows
