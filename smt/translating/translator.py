"""Translating lines of text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from decoder.base.errors import UserError
from decoder.base.limits import check_forced_length, check_nbest
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.model.config import MEMORY_TYPE
from decoder.model.folder import Model
from decoder.search.decoder import Decoder
from decoder.search.nbest import Hypothesis, NBestLists
from decoder.search.terms import Sentence
from smt.corpus.formats.units import Plural
from smt.sharding.replicas import Replicas
from smt.submodels.description import DESCRIPTION_FILE
from smt.translating.combining import Choice, combinations_by_line
from smt.translating.confidence.estimator import Estimator
from smt.translating.explanation import Explanation, explanation_of
from smt.translating.glossary import Glossary, Rows
from smt.translating.lone_network import LoneNetwork
from smt.translating.memory.entries import Example, Forgotten, GivenPairs, Match
from smt.translating.results import Result, origin_of
from smt.translating.source_lines import LineReader, SourceLine, SourceSentence, check_line_lengths
from smt.translating.translation import Translation as Translation

if TYPE_CHECKING:  # These load when a model first needs them.
    from smt.translating.completing import Completer
    from smt.translating.memory.memory import TranslationMemory
    from smt.translating.recalling import Recaller

Terms = StrPath | Rows


class Translator:
    """Translates text of the kind that the model was trained on: raw, or tokenised.

    Arguments left at None take their value from `model.yaml`. `glossary` is a file in `encoding`,
    or rows of source, target and perhaps "force" or "offer". `model` may also be the folder of a
    `seq2seq` network, which then translates tokenised text without a phrase table.
    With `cluster`, the workers of that Dask scheduler run `translate` and `nbest`.
    """

    def __init__(
        self,
        model: StrPath,
        *,
        glossary: Terms = (),
        encoding: str = "utf-8",
        beam: int | None = None,
        distortion_limit: int | None = None,
        threads: int | None = None,
        device: Device = "auto",
        cluster: str | None = None,
    ) -> None:
        self._search: Decoder | LoneNetwork
        self._folder = Path(model)
        self._recaller: Recaller | None = None
        self._estimator: Estimator | None = None
        with unchanged(model):
            if Path(model, DESCRIPTION_FILE).is_file():
                self._search = LoneNetwork(
                    Path(model), beam, Runtime(thread_count(threads), device)
                )
                self._reader, self.languages = LineReader(None, self._search.obeys_terms), None
                if glossary:
                    self._check_obeys_terms()
                if distortion_limit is not None:
                    raise self._search.refusal("obey a distortion limit")
            else:
                self._search = Decoder(
                    model,
                    beam=beam,
                    distortion_limit=distortion_limit,
                    threads=threads,
                    device=device,
                )
                self._reader, self._estimator = LineReader(self._search), Estimator.of(self._search)
                self.languages = self._search.model.config.languages
                if self._search.model.name_of(MEMORY_TYPE):
                    self._recaller = _recaller(self._search.model, self._reader, threads)
        if isinstance(glossary, str | PathLike):
            self._glossary = Glossary.read(glossary, self.languages, encoding)
        else:
            self._glossary = Glossary.of(glossary)
        self._reader.check(self._glossary)
        folder = Path(model).resolve()
        open_replica = partial(
            Translator,
            folder,
            beam=beam,
            distortion_limit=distortion_limit,
            threads=1,
            device=device,
        )
        self.replicas = Replicas(open_replica, folder, cluster)

    def translate(self, lines: Iterable[str]) -> list[str]:
        """A translation for each line."""
        return self.translate_read(self.read(lines))

    def nbest(self, lines: Iterable[str], count: int) -> list[list[Translation]]:
        """For each line, up to `count` distinct translations, best first, with their scores."""
        return self.nbest_read(self.read(lines), count)

    def results(
        self,
        lines: Iterable[str],
        *,
        contexts: Sequence[str] | None = None,
        document: str | None = None,
        by_word: bool = True,
    ) -> list[Result]:
        """A translation for each line, with its origin and its confidence.

        A line's context picks among its exact matches. The pairs that were learnt for `document`
        count more than others; None stands for the document of the latest learnt pair.
        It is quicker to leave out the confidences of words, with `by_word=False`.
        """
        return self.results_read(self.read(lines, contexts=contexts, document=document), by_word)

    def explain(self, line: str, runners_up: int = 4) -> Explanation:
        """Why the line is translated as it is."""
        return self.explain_read(self.read([line])[0], runners_up)

    def force(
        self, lines: Iterable[str], translations: Iterable[str], count: int = 1
    ) -> list[list[Translation]]:
        """For each line, up to `count` derivations of its given translation, if any exist."""
        return list(self.forced(lines, translations, count))

    def complete(
        self, line: str, prefix: str, *, context: str = "", document: str | None = None
    ) -> str:
        """The line's translation, starting with exactly `prefix`, which may end within a word."""
        lines = self.read([line], contexts=[context], document=document)
        if not prefix:
            return self.translate_read(lines)[0]
        (recalled,) = self._recaller.with_recalled(lines) if self._recaller else lines
        if all(part.recalled for part in recalled.sentences):
            stored = self._reader.line_text(recalled, iter(()))
            if stored.startswith(prefix):
                return stored
        whole = self._reader.read(line, [self._glossary], whole=True)
        whole.document = document
        return self._completer.complete(self.with_hints([whole])[0].sentences[0], prefix)

    def learn(self, pairs: GivenPairs, *, store: bool = True) -> int:
        """Learn rows of source, target and perhaps context, origin and document; return how many.

        They are on the disk when the call returns. Without `store`, only this object learns them.
        """
        return self.memory.learn(pairs, store=store)

    def forget(self, pairs: GivenPairs) -> Forgotten:
        """Undo the learning of these pairs, or take training pairs out of the memory."""
        return self.memory.forget(pairs)

    def matches(self, line: str, count: int = 5, *, context: str = "") -> list[Match]:
        """The pairs of the memory that are closest to the line, closest first."""
        return self.memory.matches(line, count, context) if self.has_memory else []

    def examples(self, phrase: str, count: int = 20) -> list[Example]:
        """The latest pairs of the memory whose source holds the phrase, in any case."""
        return self.memory.examples(phrase, count)

    @property
    def has_memory(self) -> bool:
        return self._recaller is not None

    # The methods below serve the commands and the server, and are not public.

    @property
    def memory(self) -> "TranslationMemory":
        if not self._recaller:
            from smt.translating.memory.memory import no_memory

            raise no_memory(self._folder)
        return self._recaller.memory

    @cached_property
    def _completer(self) -> "Completer":
        from smt.translating.completing import Completer

        return Completer(self._decoder("complete a translation"), self._reader.text)

    def plural_examples(self) -> list[Plural]:
        return self.memory.plurals() if self.has_memory else []

    def looked_up(self, lines: Sequence[SourceLine]) -> Sequence[SourceLine]:
        """The lines with the memory's translations, or else its hints."""
        return self._recaller.looked_up(lines) if self._recaller else lines

    def with_hints(self, lines: Sequence[SourceLine]) -> Sequence[SourceLine]:
        """The lines as a search should get them even if the memory has their translation."""
        return self._recaller.with_hints(lines) if self._recaller else lines

    def forced(
        self, lines: Iterable[str], translations: Iterable[str], count: int
    ) -> Iterator[list[Translation]]:
        decoder = self._decoder("find derivations")
        source_lines, targets = self.read(lines), list(translations)
        if len(source_lines) != len(targets):
            raise UserError(
                f"there are {len(source_lines):,} lines and {len(targets):,} translations"
            )
        sentences: list[list[str]] = []
        for index, (line, target) in enumerate(zip(source_lines, targets, strict=True)):
            parts = self._reader.target_tokens(target, len(line.sentences))
            if len(parts) != len(line.sentences):
                # The sentences cannot be paired, so the line is derived as one sentence.
                source_lines[index] = self._reader.read(line.text, [self._glossary], whole=True)
            for words in (*parts, *(part.sentence.words for part in source_lines[index].sentences)):
                check_forced_length(index + 1, len(words), decoder.max_words)
            sentences += parts
        hinted = self.with_hints(source_lines)
        batches = decoder.forced_batches(_sentences(hinted), sentences, count)
        for line, derivations in self._by_line(hinted, _choices(batches), count):
            yield [self._reader.write(line, _hypotheses(choices)) for choices in derivations]

    def read(
        self,
        lines: Iterable[str],
        *glossaries: Glossary,
        contexts: Sequence[str] | None = None,
        document: str | None = None,
        previous: SourceLine | None = None,
    ) -> list[SourceLine]:
        """The lines are taken to follow each other in a text, in which `previous` came before."""
        if isinstance(lines, str):
            raise TypeError("expected a list of lines, not one string")
        if any(glossaries):
            self._check_obeys_terms()
        for glossary in glossaries:
            self._reader.check(glossary)
        source_lines = [self._reader.read(line, [*glossaries, self._glossary]) for line in lines]
        check_line_lengths(source_lines, self._search.max_words)
        if contexts is not None and len(contexts) != len(source_lines):
            raise UserError(f"there are {len(source_lines):,} lines and {len(contexts):,} contexts")
        for index, line in enumerate(source_lines):
            line.context, line.document = contexts[index] if contexts else "", document
        return self._reader.in_context(source_lines, previous)

    def translate_read(self, lines: Sequence[SourceLine]) -> list[str]:
        return list(self.replicas.map(Translator._texts, self, self.looked_up(lines)))

    def results_read(self, lines: Sequence[SourceLine], by_word: bool = True) -> list[Result]:
        if not (by_word and self._estimator):
            return list(self.replicas.map(Translator._results, self, self.looked_up(lines)))
        return [
            Result(best.text, best.origin, best.match, best.confidence, best.word_confidences)
            for (best,) in self.nbest_read(lines, 1)
        ]

    def nbest_read(
        self, lines: Sequence[SourceLine], count: int, *, with_confidence: bool = True
    ) -> list[list[Translation]]:
        """A translation from the memory heads its list, and the search's translations follow."""
        check_nbest(count)
        search = partial(Translator._lists, count=count, with_confidence=with_confidence)
        looked_up = self.looked_up(lines)
        lists = list(self.replicas.map(search, self, looked_up))
        if recalled := [
            row for row, line in enumerate(looked_up) if count > 1 and _is_recalled(line)
        ]:
            searched = self.replicas.map(
                search, self, self.with_hints([lines[row] for row in recalled])
            )
            for row, others in zip(recalled, searched, strict=True):
                lists[row] = _followed_by(lists[row], others, count)
        return lists

    def _texts(self, lines: Sequence[SourceLine]) -> list[str]:
        reader, parts = self._reader, _searched(lines)
        batches = self._search.batches(_sentences(lines))
        texts = (text for lists in batches for text in reader.sentence_texts(lists, parts))
        return [reader.line_text(line, texts) for line in lines]

    def _results(self, lines: Sequence[SourceLine]) -> list[Result]:
        """Results without the confidences of words, which are made straight from the arrays."""
        reader, estimator, parts = self._reader, self._estimator, _searched(lines)
        texts, confidences = list[str](), list[float]()
        for lists in self._search.batches(_sentences(lines)):
            of_batch = list(islice(parts, len(lists.batch.source)))
            texts += reader.sentence_texts(lists, iter(of_batch))
            if estimator:
                confidences += estimator.of_lists(lists, of_batch).of_sentences.tolist()
        next_texts, next_confidences, results = iter(texts), iter(confidences), []
        for line in lines:
            text, match = reader.line_text(line, next_texts), line.match
            confidence = estimator.of_line(line, next_confidences) if estimator else None
            results.append(Result(text, origin_of(match), match, confidence))
        return results

    def explain_read(self, line: SourceLine, runners_up: int) -> Explanation:
        (looked_up,) = self.looked_up([line])
        (ranked,) = self._ranked([looked_up], 1 + runners_up)
        translations = [translation for translation, _ in ranked]
        if runners_up and _is_recalled(looked_up):
            (others,) = self._lists(self.with_hints([line]), 1 + runners_up)
            translations = _followed_by(translations, others, 1 + runners_up)
        return explanation_of(looked_up, translations, ranked[0][1], self._decoder("explain"))

    def _check_obeys_terms(self) -> None:
        if isinstance(self._search, LoneNetwork) and not self._search.obeys_terms:
            raise self._search.refusal("obey a glossary")

    def _decoder(self, task: str) -> Decoder:
        if isinstance(self._search, LoneNetwork):
            raise self._search.refusal(task)
        return self._search

    def _lists(
        self, lines: Sequence[SourceLine], count: int, with_confidence: bool = True
    ) -> Iterator[list[Translation]]:
        for ranked in self._ranked(lines, count, with_confidence):
            yield [translation for translation, _ in ranked]

    def _ranked(
        self, lines: Sequence[SourceLine], count: int, with_confidence: bool = True
    ) -> Iterator[list[tuple[Translation, list[Hypothesis]]]]:
        """Each line's distinct translations, with the hypotheses for the line's sentences."""
        batches = self._search.batches(_sentences(lines), count)
        estimator = self._estimator if with_confidence else None
        searched = estimator.choices(batches, _searched(lines)) if estimator else _choices(batches)
        for line, combinations in self._by_line(lines, searched, count):
            by_text: dict[str, tuple[Translation, list[Hypothesis]]] = {}
            for choices in combinations:
                translation = self._reader.write(line, hypotheses := _hypotheses(choices))
                if estimator:
                    translation = estimator.assessed(translation, line, choices)
                by_text.setdefault(translation.text, (translation, hypotheses))
            yield list(by_text.values())

    def _by_line(
        self, lines: Sequence[SourceLine], searched: Iterator[list[Choice]], count: int
    ) -> Iterator[tuple[SourceLine, list[list[Choice]]]]:
        lists = (
            [Choice(self._reader.recalled_hypothesis(part, self._decoder("recall").layout))]
            if part.recalled
            else next(searched)
            for line in lines
            for part in line.sentences
        )
        sizes = (len(line.sentences) for line in lines)
        return zip(lines, combinations_by_line(lists, sizes, count), strict=True)


def _recaller(model: Model, reader: LineReader, threads: int | None) -> "Recaller":
    from smt.translating.memory.memory import TranslationMemory
    from smt.translating.recalling import Recaller

    return Recaller(TranslationMemory(model, reader.text), reader.text, thread_count(threads))


def _searched(lines: Iterable[SourceLine]) -> Iterator[SourceSentence]:
    return (part for line in lines for part in line.sentences if not part.recalled)


def _sentences(lines: Iterable[SourceLine]) -> Iterator[Sentence]:
    return (part.sentence for part in _searched(lines))


def _choices(batches: Iterable[NBestLists]) -> Iterator[list[Choice]]:
    return (list(map(Choice, listed)) for batch in batches for listed in batch.hypotheses())


def _hypotheses(choices: Iterable[Choice]) -> list[Hypothesis]:
    return [choice.hypothesis for choice in choices]


def _is_recalled(line: SourceLine) -> bool:
    return all(part.recalled for part in line.sentences)


def _followed_by(
    first: list[Translation], others: Sequence[Translation], count: int
) -> list[Translation]:
    texts = {translation.text for translation in first}
    return [*first, *(other for other in others if other.text not in texts)][:count]
