"""A model's translation memory: what it recalls for a line, and how it learns and forgets."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from decoder.base.errors import UserError
from decoder.base.limits import MAX_SENTENCE_WORDS, check_lengths
from decoder.base.unicode import composed
from decoder.features.negation_guard import NegationGuard
from decoder.files.array_damage import check_fit
from decoder.files.fingerprint import fingerprint
from decoder.model.config import MEMORY_TYPE
from decoder.model.folder import CONFIG_FILE, Model
from decoder.search.hints import Hints
from smt.corpus.formats.units import Plural
from smt.text.processing import TextProcessor
from smt.translating.memory import _native
from smt.translating.memory.aligned.word_codes import coded, codes_of
from smt.translating.memory.concordance import example_of
from smt.translating.memory.contents import Contents
from smt.translating.memory.entries import (
    Example,
    Forgotten,
    GivenPairs,
    Match,
    Pair,
    Recalled,
    single_spaced,
)
from smt.translating.memory.exact.adapting import adapted, respaced
from smt.translating.memory.exact.choosing import Candidate, ranked
from smt.translating.memory.learnt.analysing import Analyser, checked_pairs
from smt.translating.memory.learnt.forgetting import Forgetting
from smt.translating.memory.learnt.journal import Journal, Record
from smt.translating.memory.settings import CLOSEST_MATCHES, LEAST_REPORTED_SIMILARITY, HintSettings
from smt.translating.memory.stored.index import StoredIndex
from smt.translating.memory.stored.texts import INDEX_FOLDER, TEXTS_FOLDER, StoredTexts

_ADAPTED_PERCENT = 99


class Consulted(NamedTuple):
    hints: Hints | None
    match: Match | None  # The closest pair, if it is close enough to be worth showing.


def no_memory(model: Path) -> UserError:
    if (model / CONFIG_FILE).is_file() and Model(model).config.text.tokenizer == "spellings":
        return UserError(
            f"{model} is a normaliser, and has no translation memory; give corrections with "
            "--glossary, or add them to the tables and run the experiment again"
        )
    return UserError(
        f"{model} has no translation memory; make the model with 'smt run', "
        "without 'translation_memory: false' in the experiment file"
    )


class TranslationMemory:
    """All methods are safe to call from several threads, and first catch up with the journal."""

    def __init__(self, model: Model, text: TextProcessor, *, with_journal: bool = True) -> None:
        if not (name := model.name_of(MEMORY_TYPE)):
            raise no_memory(model.folder)
        folder = model.folder_of(name)
        self._index = StoredIndex.open(folder / INDEX_FOLDER)
        self._texts = StoredTexts.open(folder / TEXTS_FOLDER, self._index.pairs)
        check_fit(
            len(self._texts) == len(self._index.lengths), self._texts.repeats, self._index.lengths
        )
        identity = fingerprint(folder.name, model.config.text.path)[:8]
        self._text, self._analyser = text, Analyser(text, self._index.counts, identity)
        self._journal = Journal(model.folder) if with_journal else None
        self._unstored: list[Record] = []
        self._guard = NegationGuard.of_model(model)
        self._contents = self._stored_contents()
        self._lock = threading.Lock()
        self.settings = HintSettings()
        self._catch_up()

    @classmethod
    def for_measuring(cls, model: Model, text: TextProcessor, unseen: Sequence[Pair] = ()) -> Self:
        """A memory without the learnt pairs, the held-out pairs, and the `unseen` pairs."""
        memory = cls(model, text, with_journal=False)
        memory.hide_held_out()
        contents = memory._contents
        contents.hide([found.pair for pair in unseen for found in contents.equal_to(pair)])
        return memory

    def hide_held_out(self) -> None:
        """Keep the pairs that were held out of training from being found, as a test must."""
        with self._lock:
            self._contents.hide_held_out()

    def recall(self, lines: Sequence[str], contexts: Sequence[str]) -> list[Recalled | None]:
        """For each line in NFC, the translation of an exact match or of an adapted match."""
        sources = list(map(single_spaced, lines))
        with self._current() as contents:
            rows = zip(
                lines,
                contexts,
                contents.with_texts(sources),
                contents.with_outlines(sources),
                strict=True,
            )
            return [
                self._recalled(line, context, exact, alike) if exact or alike else None
                for line, context, exact, alike in rows
            ]

    def _recalled(
        self, line: str, context: str, exact: list[Candidate], alike: list[Candidate]
    ) -> Recalled | None:
        for number, pair, _, learnt in ranked(exact or alike, line, context):
            text = respaced(pair, line) if exact else adapted(pair, line, self._is_lower_case_word)
            if text is not None:
                match = Match.of(pair, 100 if exact else _ADAPTED_PERCENT, learnt)
                wordings = [
                    (other.pair.target, other.repeats)
                    for other in exact
                    if not learnt and other.pair.context == pair.context
                ]
                return Recalled(text, match, self._contents.native.read(number).links, wordings)
        return None

    def _is_lower_case_word(self, word: str) -> bool:
        return "".join(self._text.target.split(word)).islower()

    def consult(
        self,
        sentences: Sequence[Sequence[str]],
        lines: Sequence[Sequence[str]],
        documents: Sequence[str | None],
        threads: int,
    ) -> list[Consulted]:
        """What the search should know of each tokenised sentence.

        `lines` has the tokens of each sentence's whole line, or none if the sentence is the line.
        """
        with self._current() as contents:
            found = contents.native.consult(
                coded(sentences),
                lines=coded(lines),
                documents=list(map(contents.document_id, documents)),
                settings=self.settings,
                threads=threads,
            )
            results = []
            for consulted in found:
                fields, closest = consulted.hint_fields(), consulted.closest
                is_close = closest and closest.similarity >= LEAST_REPORTED_SIMILARITY
                match = self._fuzzy_match(closest) if closest and is_close else None
                results.append(Consulted(Hints(**fields) if fields else None, match))
            return results

    def _fuzzy_match(self, found: _native.FuzzyMatch) -> Match:
        percent = min(math.floor(100 * found.similarity + 1e-3), _ADAPTED_PERCENT)
        return Match.of(self._contents[found.pair], percent, self._contents.is_learnt(found.pair))

    def matches(self, line: str, count: int, context: str = "") -> list[Match]:
        line = composed(line)
        source = single_spaced(line)
        words = self._text.source.split(source)
        check_lengths([words])
        with self._current() as contents:
            exact = ranked(contents.with_texts([source])[0], line, context)
            found = [Match.of(candidate.pair, 100, candidate.learnt) for candidate in exact]
            closest = contents.native.closest(codes_of(words), CLOSEST_MATCHES)
            found += map(self._fuzzy_match, closest)
        distinct: dict[tuple[str, str], Match] = {}
        for match in found:
            distinct.setdefault((single_spaced(match.source), single_spaced(match.target)), match)
        return list(distinct.values())[: max(count, 0)]

    def examples(self, phrase: str, count: int) -> list[Example]:
        words = self._text.source.split(single_spaced(phrase))
        if not 0 < len(words) <= MAX_SENTENCE_WORDS:
            raise UserError(f"give a phrase of 1 to {MAX_SENTENCE_WORDS:,} words")
        with self._current() as contents:
            return [
                example_of(
                    contents[place.pair],
                    range(place.position, place.position + len(words)),
                    contents.native.read(place.pair).links,
                    contents.is_learnt(place.pair),
                    self._text,
                )
                for place in contents.native.containing(
                    codes_of(words), min(max(count, 0), 1 << 32)
                )
            ]

    def plurals(self) -> list[Plural]:
        """The forms of every plural message, oldest first."""
        with self._current() as contents:
            return [pair.plural for pair in contents.with_plurals() if pair.plural]

    def learn(self, given: GivenPairs, *, store: bool = True) -> int:
        if records := self.analysed(given):
            self.add(records, store=store)
        return len(records)

    def analysed(self, given: GivenPairs) -> list[Record]:
        """The pairs with their tokens and links, for `add`. Many pairs at once cost far less."""
        pairs = checked_pairs(given)
        return self._analyser.records(pairs) if pairs else []

    def add(self, records: Sequence[Record], *, store: bool = True) -> None:
        with self._current() as contents:
            if store and self._journal:
                self._journal.append(records)
                self._catch_up()
            else:
                contents.add(records)
                self._unstored += records

    def new_among(self, pairs: Sequence[Pair]) -> list[Pair]:
        with self._current() as contents:
            return contents.new_among(pairs)

    def forget(self, given: GivenPairs) -> Forgotten:
        pairs = checked_pairs(given)
        assert self._journal
        with self._current() as contents:
            if not any(map(contents.equal_to, pairs)):
                return Forgetting.of(pairs, contents.equal_to).counts
            with self._journal.locked():
                self._catch_up()
                forgetting = Forgetting.of(pairs, self._contents.equal_to)
                self._unstored = forgetting.remaining(self._unstored)
                kept = forgetting.remaining(self._journal.all_records())
                self._journal.replace([*self._analyser.renewed(kept), *forgetting.new_records])
            self._catch_up()
            return forgetting.counts

    def renew_journal(self) -> None:
        """After training, store the new model's analyses, so that later loading need not align."""
        if self._journal and any(map(self._analyser.is_stale, self._journal.all_records())):
            with self._lock, self._journal.locked():
                self._journal.replace(self._analyser.renewed(self._journal.all_records()))

    @contextmanager
    def _current(self) -> Iterator[Contents]:
        with self._lock:
            self._catch_up()
            yield self._contents

    def _stored_contents(self) -> Contents:
        return Contents(self._texts, self._index, self._analyser, self._guard)

    def _catch_up(self) -> None:
        restarted, records = self._journal.news() if self._journal else (False, [])
        if restarted:
            self._contents = self._stored_contents()
            records += self._unstored
        if records:
            self._contents.add(records)
