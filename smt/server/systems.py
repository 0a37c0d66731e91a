"""The server's translators, each behind its limits and off the event loop."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from decoder.base.errors import UserError
from decoder.model.config import Languages
from smt.corpus.formats.languages import Tag, find, parse_tag
from smt.server import schemas
from smt.server.batching import Batcher, size_of
from smt.server.refusals import Refusal, TooLarge
from smt.translating.glossary import Glossary, Match
from smt.translating.source_lines import SourceLine
from smt.translating.translator import Translator

# For each token that a request may have, its glossary may put this many characters into its lines.
TERM_CHARACTERS_PER_TOKEN = 10
# Text without spaces counts as a token for this many characters, until it has been tokenised.
_LONG_TOKEN = 50
# So many characters are read on the event loop, since handing them to a thread would cost more.
_SHORT_REQUEST = 500

_Result = TypeVar("_Result")


def _word_count(lines: Sequence[str]) -> int:
    return sum(len(line.split()) or 1 for line in lines)


class _RationedGlossary(Glossary):
    """A request's glossary, which stops matching once its terms have been used too much.

    The search works on every match, and a request's matches can number its words times its terms.
    """

    ration = 0  # In characters of the translations of all matches.
    _used = 0

    def matches(self, *arguments: Any) -> Iterator[Match]:
        for match in super().matches(*arguments):
            self._used += len(match.entry.target)
            if self._used > self.ration:
                raise TooLarge(
                    f"the glossary puts over {self.ration:,} characters of translations into "
                    "these lines; send fewer lines or fewer terms"
                )
            yield match


class System:
    """One translator with its queue."""

    def __init__(self, translator: Translator, max_words: int, max_queue: int) -> None:
        self.translator, self._max_words = translator, max_words
        self.languages: Languages | None = translator.languages
        self.batcher = Batcher(translator.translate_read, max_words, max_queue)
        # Reading has a thread apart from translating, so that a refusal does not wait its turn.
        self._reading_thread = ThreadPoolExecutor(1)

    async def read(
        self, lines: Sequence[str], terms: Sequence[schemas.Term] = (), **options: Any
    ) -> list[SourceLine]:
        """The lines, tokenised. Lines past a limit are refused.

        `options` are those of `Translator.read`.
        """
        # Counting by spaces is quick, and refuses most large requests before they are tokenised.
        self.check_size(_word_count(lines))
        if not terms and len(lines) + sum(map(len, lines)) <= _SHORT_REQUEST:
            return self._read(lines, terms, **options)
        texts = [*lines, *(term.source for term in terms)]
        return await self.prepare(texts, lambda: self._read(lines, terms, **options))

    async def prepare(self, texts: Sequence[str], work: Callable[[], _Result]) -> _Result:
        """Does quick work on the texts in the reading thread. Meanwhile they count as waiting."""
        with self.batcher.room_for(max(_word_count(texts), sum(map(len, texts)) // _LONG_TOKEN)):
            return await asyncio.wrap_future(self._reading_thread.submit(work))

    def _read(
        self, lines: Sequence[str], terms: Sequence[schemas.Term], **options: Any
    ) -> list[SourceLine]:
        glossaries = []
        if terms:
            glossary = _RationedGlossary.of((term.source, term.target, term.mode) for term in terms)
            glossary.ration = TERM_CHARACTERS_PER_TOKEN * self._max_words
            glossaries.append(glossary)
        source_lines = self.translator.read(lines, *glossaries, **options)
        self.check_size(size_of(source_lines))
        return source_lines

    def check_size(self, size: int) -> None:
        if size > self._max_words:
            raise TooLarge(f"the request has over {self._max_words:,} tokens; send fewer lines")


class Systems:
    """A system for each language pair. The first one serves a request that names no languages."""

    def __init__(self, translators: Sequence[Translator], max_words: int, max_queue: int) -> None:
        if not translators:
            raise UserError("a server needs at least one translator")
        self.all = [System(translator, max_words, max_queue) for translator in translators]
        self.limits = schemas.Limits(
            body_bytes=schemas.MAX_BODY_BYTES, request_tokens=max_words, queue_tokens=max_queue
        )
        if len(self.all) > 1:
            self._check_distinct()

    @property
    def labelled(self) -> list[tuple[Languages, System]]:
        """The systems whose models name their languages."""
        return [(system.languages, system) for system in self.all if system.languages]

    def choose(self, wanted: Languages | None) -> System:
        """`en` and `eng` name the same language, and a model of `de` also serves `de-AT`."""
        if wanted is None:
            return self.all[0]
        if system := self.find(wanted):
            return system
        pairs = ", ".join(f"{pair.source} to {pair.target}" for pair, _ in self.labelled)
        remedy = f"this server has {pairs}" if pairs else "the server's model.yaml has no languages"
        raise Refusal(f"{wanted.source} to {wanted.target} is not supported; {remedy}")

    def find(self, wanted: Languages) -> System | None:
        labels = [wanted.source, wanted.target]
        exact = (system for pair, system in self.labelled if _tags(pair) == _tags(wanted))
        close = (system for pair, system in self.labelled if find(labels, pair) == (0, 1))
        return next(exact, None) or next(close, None)

    def _check_distinct(self) -> None:
        for number, system in enumerate(self.all, 1):
            if not (pair := system.languages):
                raise UserError(
                    f"model {number} names no languages, so no request could choose it; "
                    "add 'languages: {source: ..., target: ...}' to its model.yaml"
                )
            if self.find(pair) is not system:
                raise UserError(
                    f"two models translate {pair.source} to {pair.target}; serve one of them"
                )


def _tags(pair: Languages) -> tuple[Tag, Tag]:
    return parse_tag(pair.source), parse_tag(pair.target)
