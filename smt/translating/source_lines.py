"""From a line to the sentences that the decoder gets, with their terms, and back to text."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import add, attrgetter

import numpy as np

from decoder.base.limits import MAX_SENTENCE_WORDS, LineTooLong
from decoder.features.layout import Layout
from decoder.features.negation_guard import NegationGuard
from decoder.model.config import Protection
from decoder.search.decoder import Decoder
from decoder.search.nbest import Hypothesis, NBestLists, Phrase
from decoder.search.terms import MAX_TERM_WORDS, Demand, Sentence, Term
from smt.submodels.meaning.negation_fallback import NegationFallback
from smt.text.draft import Draft, Span, SpeltTerm, Written
from smt.text.processing import TextProcessor
from smt.text.segment import Segment
from smt.text.version_1.side import PlainSide
from smt.translating.glossary import Glossary, Match
from smt.translating.memory.entries import Match as MemoryMatch
from smt.translating.memory.entries import Recalled
from smt.translating.results import joined_match, origin_of
from smt.translating.terms import check_term_length, glossary_matches, protected_terms
from smt.translating.translation import Translation, as_spelt, joined, with_words


@dataclass
class SourceSentence:
    segment: Segment
    sentence: Sentence
    spellings: dict[Term, str]  # The terms that are written in the output as they are spelt here.
    start: int = 0  # In characters of the line.
    # A `Recaller` fills these in. A sentence that is recalled is not searched.
    recalled: Recalled | None = None
    match: MemoryMatch | None = None

    def terms_in(self, phrase: Phrase) -> Iterator[tuple[Term, int]]:
        """The terms that a phrase translates, each with its position among the phrase's words."""
        terms, words = self.sentence.terms, list[str | None](phrase.words)
        first, last = (bisect_left(terms, (edge,)) for edge in (phrase.start, phrase.stop))
        for term in terms[first:last]:
            size, wanted = len(term.words), list(term.words)
            is_elsewhere = term.start - phrase.start in phrase.gaps
            if is_elsewhere or (
                term.demand == Demand.OFFERED and term[:2] != (phrase.start, phrase.stop)
            ):
                continue
            position = next((i for i in range(len(words)) if words[i : i + size] == wanted), None)
            if position is not None:
                words[position : position + size] = [None] * size
                yield term, position

    def draft(self, hypothesis: Hypothesis) -> Draft:
        terms, start = [], 0
        for phrase in hypothesis.phrases if self.spellings else ():
            for term, position in self.terms_in(phrase):
                if (spelling := self.spellings.get(term)) is not None:
                    stop = start + position + len(term.words)
                    terms.append(SpeltTerm(start + position, stop, spelling, term[:2]))
            start += len(phrase.words)
        links = hypothesis.links if self.segment.needs_links else ()
        return Draft(hypothesis.words, links, sorted(terms, key=attrgetter("start")))


@dataclass
class SourceLine:
    """`text` is the first gap, the first sentence, the next gap, and so on up to the last gap."""

    text: str
    sentences: list[SourceSentence]  # At least one, which may have no words.
    gaps: list[str]
    context: str = ""
    document: str | None = None

    @property
    def match(self) -> MemoryMatch | None:
        lengths = [len(part.sentence.words) for part in self.sentences]
        return joined_match([part.match for part in self.sentences], lengths)

    @property
    def words(self) -> Sequence[str]:
        """The tokens of all the sentences."""
        if len(self.sentences) == 1:
            return self.sentences[0].sentence.words
        return [word for part in self.sentences for word in part.sentence.words]

    @cached_property
    def offsets(self) -> list[Span]:
        """The start and stop in `text` of each of `words`."""
        return [
            (part.start + token.start, part.start + token.stop)
            for part in self.sentences
            for token in part.segment.tokens
        ]


def check_line_lengths(lines: Sequence[SourceLine], sentence_limit: int, place: str = "") -> None:
    for number, line in enumerate(lines, 1):
        if (length := len(line.words)) > sentence_limit:
            longest = max(len(part.sentence.words) for part in line.sentences)
            if longest > sentence_limit:
                raise LineTooLong(place, number, longest, sentence_limit)
            if length > MAX_SENTENCE_WORDS:
                raise LineTooLong(place, number, length, MAX_SENTENCE_WORDS)


class LineReader:
    """Turns lines into the sentences of one decoder, and its translations back into text.

    Making a reader also changes the decoder. It stops using phrases that would add markup that the
    source line does not have, and it gets a way to translate every negation. If the model has
    tables for unknown words, it also gets their guesses.
    """

    def __init__(self, decoder: Decoder | None, protects_markup: bool = False) -> None:
        """With no decoder, as for a lone network, lines are taken to be tokenised already."""
        verbatim = TextProcessor(PlainSide(), PlainSide())
        self.text = TextProcessor.of_model(decoder.model) if decoder else verbatim
        alone: Protection = "markup" if protects_markup else "none"
        self._protection = decoder.model.config.text.protection if decoder else alone
        self._context_lines = decoder.features.context_lines if decoder else 0
        if decoder and self._protection != "none":
            decoder.reserve(self.text.target.reserved)
        guard = NegationGuard.of_model(decoder.model) if decoder else None
        if decoder and guard:
            decoder.option_sources.append(NegationFallback(decoder, guard))
        if decoder and decoder.model.config.unknown_words:
            from smt.unknown_words.guessing import Guesser

            decoder.option_sources.append(Guesser(decoder, self.text.target.split_term, guard))

    def read(
        self, line: str, glossaries: Sequence[Glossary] = (), *, whole: bool = False
    ) -> SourceLine:
        """With `whole`, the line is not split into sentences."""
        segment = self.text.source.segment(line.removeprefix("\ufeff"))
        if len(segment.forms) > MAX_SENTENCE_WORDS:
            # The caller refuses so long a line, so no time is spent on finding its terms.
            unread = SourceSentence(segment, Sentence(segment.forms), {})
            return SourceLine(segment.text, [unread], ["", ""])
        matches = glossary_matches(segment, glossaries) if any(glossaries) else []
        parts: Sequence[Segment] = [segment]
        gaps = ["", ""]
        if not whole:
            within_terms = {i for start, stop, _ in matches for i in range(start + 1, stop)}
            parts, gaps = self.text.source.sentences(segment, within_terms)
        if len(parts) == 1:
            return SourceLine(segment.text, [self._sentence(parts[0], matches, len(gaps[0]))], gaps)
        sentences, start, first_word = [], 0, 0
        matches.sort(key=attrgetter("start"))
        for part, gap in zip(parts, gaps, strict=False):
            start, stop_word = start + len(gap), first_word + len(part.word_forms)
            inside = _matches_between(matches, first_word, stop_word) if matches else ()
            sentences.append(self._sentence(part, inside, start))
            start, first_word = start + len(part.text), stop_word
        return SourceLine(segment.text, sentences, gaps)

    def in_context(
        self, lines: list[SourceLine], previous: SourceLine | None = None
    ) -> list[SourceLine]:
        """Tell each sentence of the lines before its own, if a feature reads them.

        `previous` is the line before the first. The lines are changed in place, and returned.
        """
        for line in lines if self._context_lines else ():
            if previous and previous.document == line.document:
                earlier = *previous.sentences[0].sentence.context, previous.words
                context = earlier[-self._context_lines :]
                for part in line.sentences:
                    part.sentence = replace(part.sentence, context=context)
            previous = line
        return lines

    def check(self, glossary: Glossary) -> None:
        """Refuse a glossary with a term that is too long for the search, before any work starts."""
        for entry in glossary:
            # A character gives at most two tokens: itself, and a mark for a space.
            if 2 * len(entry.source) > MAX_TERM_WORDS:
                check_term_length(entry, len(self.text.source.split_term(entry.source)))

    def target_tokens(self, line: str, count: int = 1) -> list[list[str]]:
        """The tokens of each sentence of a translation that has `count`, or else of the whole."""
        segment = self.text.target.segment(line.removeprefix("\ufeff"))
        parts, _ = self.text.target.sentences(segment)
        return [part.forms for part in parts] if len(parts) == count else [segment.forms]

    def _sentence(self, segment: Segment, matches: Sequence[Match], start: int) -> SourceSentence:
        spellings: dict[Term, str] = {}
        if matches:
            segment, spellings = self._with_glossary_terms(segment, matches)
        terms = []
        if self._protection != "none":
            terms = protected_terms(segment, self._protection, spellings)
        if not self.text.target.spells_protected:
            spellings |= {term: "".join(term.words) for term in terms}
        terms = sorted({*terms, *spellings}) if terms or spellings else terms
        return SourceSentence(segment, Sentence(segment.forms, terms), spellings, start)

    def _with_glossary_terms(
        self, segment: Segment, matches: Sequence[Match]
    ) -> tuple[Segment, dict[Term, str]]:
        """The segment, cut so that no token crosses the edge of a term, and the terms in it."""
        words = segment.words
        edges = {edge for match in matches for edge in (match.start, match.stop)}
        segment = self.text.source.cut(segment, edges)
        spellings, target_tokens = {}, cache(self.text.target.split_term)
        for start, stop, entry in matches:
            first, last = segment.token_span(words[start].start, words[stop - 1].stop)
            check_term_length(entry, last - first)
            demand = Demand.FORCED if entry.forced else Demand.OFFERED
            target = tuple(target_tokens(entry.target)) or tuple(entry.target.split())
            spellings[Term(first, last, target, demand)] = entry.target
        return segment, spellings

    def sentence_texts(self, lists: NBestLists, parts: Iterator[SourceSentence]) -> list[str]:
        """The text of each sentence's only translation, which is quicker to get than `write`'s.

        One item of `parts` is taken for each sentence of the lists.
        """
        outputs, texts, write = lists.target().sentences(), [], self.text.target.write
        hypotheses, links = None, None
        for row, (words, part) in enumerate(zip(outputs, parts, strict=False)):
            if part.spellings:
                hypotheses = hypotheses or lists.hypotheses()
                draft = part.draft(hypotheses[row][0])
            elif part.segment.needs_links:
                links = links or [side.tolist() for side in lists.derivations.links(lists.batch)]
                draft = Draft(words, sorted(zip(links[0][row], links[1][row], strict=True)))
            else:
                draft = Draft(words)
            texts.append(write(draft, part.segment).text)
        return texts

    def gaps_of(self, line: SourceLine) -> list[str]:
        """What stands before, between and after the translations of a line's sentences."""
        if len(line.sentences) == 1:
            return line.gaps
        later = (part.segment for part in line.sentences[1:])
        between = map(self.text.target.between_sentences, line.gaps[1:-1], later)
        return [line.gaps[0], *between, line.gaps[-1]]

    def line_text(self, line: SourceLine, texts: Iterator[str]) -> str:
        """The text of a line's translation. `texts` has an item for each searched sentence."""
        gaps = self.gaps_of(line)
        parts = (part.recalled.text if part.recalled else next(texts) for part in line.sentences)
        return "".join(map(add, gaps[:-1], parts)) + gaps[-1]

    def write(self, line: SourceLine, hypotheses: Sequence[Hypothesis]) -> Translation:
        """The translation of a line, from a hypothesis for each of its sentences."""
        gaps = self.gaps_of(line)
        pieces, offsets, length = list[str](), list[Span](), 0
        for gap, part, hypothesis in zip(gaps[:-1], line.sentences, hypotheses, strict=True):
            written = self._written(part, hypothesis)
            length += len(gap)
            offsets += ((length + start, length + stop) for start, stop in written.offsets)
            pieces += gap, written.text
            length += len(written.text)
        text = "".join(pieces) + gaps[-1]
        whole = joined(hypotheses, [len(part.sentence.words) for part in line.sentences])
        return Translation(
            **vars(with_words(whole, as_spelt(whole.words, text, offsets))),
            text=text,
            source=as_spelt(line.words, line.text, line.offsets),
            source_offsets=line.offsets,
            offsets=offsets,
            origin=origin_of(line.match),
            match=line.match,
        )

    def recalled_hypothesis(self, part: SourceSentence, layout: Layout) -> Hypothesis:
        """A derivation of one phrase. No search has scored it, so all of its scores are 0."""
        assert part.recalled
        length, words = len(part.sentence.words), self.text.target.segment(part.recalled.text).forms
        links = [(i, j) for i, j in part.recalled.links if i < length and j < len(words)]
        features = layout.split(np.zeros(layout.size))
        return Hypothesis(words, 0.0, features, [Phrase(0, length, words, links)])

    def _written(self, part: SourceSentence, hypothesis: Hypothesis) -> Written:
        if not part.recalled:
            return self.text.target.write(part.draft(hypothesis), part.segment)
        segment = self.text.target.segment(part.recalled.text)
        return Written(
            segment.text, lambda: [(token.start, token.stop) for token in segment.tokens]
        )


def _matches_between(matches: Sequence[Match], start: int, stop: int) -> list[Match]:
    """The matches within these words, counted from `start`. `matches` are in order."""
    first, last = (bisect_left(matches, edge, key=attrgetter("start")) for edge in (start, stop))
    inside = (match for match in matches[first:last] if match.stop <= stop)
    return [Match(match.start - start, match.stop - start, match.entry) for match in inside]
