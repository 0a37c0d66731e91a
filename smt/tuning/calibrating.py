"""Fitting a model's confidences to how well it translates a set that has references."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from operator import or_
from pathlib import Path

import numpy as np

from decoder.base.errors import UserError
from decoder.base.runtime import Device, thread_count
from decoder.files.lines import StrPath
from decoder.files.scratch import scratch_folder
from decoder.model.config import MEMORY_TYPE
from decoder.model.folder import Model
from decoder.search.decoder import Decoder
from decoder.search.nbest import Hypothesis
from smt.corpus.parallel_text import as_paths, read_parallel
from smt.text.processing import TextProcessor
from smt.translating.confidence.calibration import Calibration, token_confidences
from smt.translating.confidence.estimator import sentence_lengths
from smt.translating.confidence.recalled import Votes, fitted_prior, votes_for_text
from smt.translating.confidence.regression import Regression
from smt.translating.confidence.signals import Evidence
from smt.translating.confidence.words import words_in
from smt.translating.memory.memory import TranslationMemory
from smt.translating.recalling import Recaller
from smt.translating.source_lines import LineReader, SourceLine, check_line_lengths
from smt.translating.translation import Translation
from smt.tuning.memory_weights import before_and_during_learning, pairs_of
from smt.tuning.narrowing import narrow_beam, searching_with
from smt.tuning.objectives import chrf_of_each

logger = logging.getLogger(__name__)

# These ridge penalties were chosen by cross-validation on dev sets.
_TOKEN_PENALTY, _SENTENCE_PENALTY = 30, 5
_FEWEST_LINES = 100
_LEAST_SEARCHED_SHARE = 0.1
# A larger set has enough examples with each line translated once.
_MOST_WORDS_TRANSLATED_TWICE = 10_000
_LINES_WITH_UNKNOWN_WORDS, _LONGEST_GARBLED_LINE = 10, 50


def calibrate(
    model: StrPath,
    source: StrPath,
    references: StrPath | Sequence[StrPath],
    *,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
) -> None:
    """Store in the model the confidences that fit this set. No translation changes."""
    files, threads = [source, *as_paths(references)], thread_count(threads)
    with Model(model).in_turn():
        decoder = Decoder(model, threads=threads, device=device)
        reader, (lines, *translations) = LineReader(decoder), read_parallel(files, encoding)
        source_lines = reader.in_context(list(map(reader.read, lines)))
        check_line_lengths(source_lines, decoder.max_words, f"{source}, ")
        calibration = fit_calibration(decoder, reader, source_lines, translations, threads)
        with scratch_folder(Path(model)) as scratch:
            calibration.save(scratch / "calibration")
            decoder.model.update_with_files(
                "calibration",
                scratch / "calibration",
                lambda config, path: config.changed(calibration=path),
            )


def fit_calibration(
    decoder: Decoder,
    reader: LineReader,
    lines: Sequence[SourceLine],
    references: Sequence[Sequence[str]],
    threads: int,
) -> Calibration:
    """`references` holds one or more translations of all the lines."""
    usable = [
        number
        for number, line in enumerate(lines)
        if line.words and any(side[number].strip() for side in references)
    ]
    if not usable:
        raise UserError("no line of the dev set has both text and a reference; give another set")
    if len(usable) < _FEWEST_LINES:
        logger.info("Confidences will be rough, since the dev set has only %d lines", len(usable))
    lines = [lines[number] for number in usable]
    references = [[side[number] for number in usable] for side in references]
    views = _views(decoder.model, reader.text, lines, references, threads)
    views += islice(_with_unknown_words(reader, lines), _LINES_WITH_UNKNOWN_WORDS)
    evidence, searched = _search(decoder, [line for _, line in views])
    hypotheses = [
        [
            reader.recalled_hypothesis(part, decoder.layout) if part.recalled else next(searched)
            for part in line.sentences
        ]
        for _, line in views
    ]
    viewed = [line for _, line in views]
    translations = list(map(reader.write, viewed, hypotheses))
    references = [[side[number] for number, _ in views] for side in references]
    chrfs = chrf_of_each([translation.text for translation in translations], references)
    outcomes, by_line = _Outcomes(reader.text), zip(*references, strict=True)
    for outcome in zip(viewed, hypotheses, translations, by_line, chrfs, strict=True):
        outcomes.add(*outcome)
    return _fit(evidence, outcomes)


def _views(
    model: Model,
    text: TextProcessor,
    lines: Sequence[SourceLine],
    references: Sequence[Sequence[str]],
    threads: int,
) -> list[tuple[int, SourceLine]]:
    """The lines as the model would meet them in use, each with its number."""
    if not model.name_of(MEMORY_TYPE):
        return list(enumerate(lines))
    # A line that recurs from the training data is an exact match in use, so it is one here.
    memory = TranslationMemory.for_measuring(model, text)
    is_large = sum(len(line.words) for line in lines) > _MOST_WORDS_TRANSLATED_TWICE
    recaller = Recaller(memory, text, threads)
    views = before_and_during_learning(recaller, lines, references[0], in_turns=is_large)
    searched = sum(not all(part.recalled for part in line.sentences) for _, line in views)
    if searched >= _LEAST_SEARCHED_SHARE * len(views):
        return views
    logger.warning("The memory holds nearly all of the dev set, so confidences will be too high")
    memory = TranslationMemory.for_measuring(model, text, pairs_of(lines, references))
    return list(enumerate(Recaller(memory, text, threads).with_hints(lines)))


def _with_unknown_words(
    reader: LineReader, lines: Sequence[SourceLine]
) -> Iterator[tuple[int, SourceLine]]:
    """Copies of the lines with their longest word garbled, each with its number.

    A small set may have no unknown word, and such a word would then seem as safe as any other.
    """
    for number, line in enumerate(lines):
        words = [(start, stop) for start, stop in line.offsets if line.text[start:stop].isalpha()]
        if words and len(line.words) <= _LONGEST_GARBLED_LINE:
            start, stop = max(words, key=lambda span: span[1] - span[0])
            garbled = line.text[start:stop][::-1].lower() + "qz"
            yield number, reader.read(line.text[:start] + garbled + line.text[stop:])


def _search(decoder: Decoder, lines: Sequence[SourceLine]) -> tuple[Evidence, Iterator[Hypothesis]]:
    """The evidence for the best translation of each sentence that is not recalled."""
    parts = [part for line in lines for part in line.sentences if not part.recalled]
    remaining, evidence, best = iter(parts), [], list[Hypothesis]()
    sentences = [part.sentence for part in parts]
    with searching_with(decoder, narrow_beam(decoder, sentences)):
        for lists in decoder.batches(sentences):
            of_batch = list(islice(remaining, len(lists.batch.source)))
            evidence.append(Evidence.of(lists, of_batch, decoder))
            best += (hypothesis for (hypothesis,) in lists.hypotheses())
    return Evidence.joined(evidence), iter(best)


@dataclass
class _Outcomes:
    """How good the translations were. A sentence gets its line's chrF, and counts by its share."""

    text: TextProcessor
    token_scores: list[float] = field(default_factory=list)
    sentence_scores: list[float] = field(default_factory=list)
    sentence_shares: list[float] = field(default_factory=list)
    exact: list[tuple[Votes, float]] = field(default_factory=list)
    adapted: list[tuple[Votes, float]] = field(default_factory=list)

    def add(
        self,
        line: SourceLine,
        hypotheses: Sequence[Hypothesis],
        translation: Translation,
        references: Sequence[str],
        chrf_percent: float,
    ) -> None:
        chrf = chrf_percent / 100
        lengths, scores = sentence_lengths(line), iter(self._score_tokens(translation, references))
        for part, hypothesis, length in zip(line.sentences, hypotheses, lengths, strict=True):
            of_tokens = list(islice(scores, len(hypothesis.words)))
            if not part.recalled:
                self.token_scores += of_tokens
                self.sentence_scores.append(chrf)
                self.sentence_shares.append(length / max(sum(lengths), 1))
            elif len(line.sentences) == 1:
                kind = self.exact if part.recalled.match.percent == 100 else self.adapted
                kind.append((votes_for_text(part.recalled), chrf))

    def _score_tokens(self, translation: Translation, references: Sequence[str]) -> list[float]:
        """Each token gets the score of its word. A token that spells nothing does no harm."""
        words, scores = (
            words_in(translation.text, translation.offsets),
            [1.0] * len(translation.words),
        )
        spellings = [translation.text[word.start : word.stop] for word in words]
        for word, score in zip(words, word_scores(spellings, references, self.text), strict=True):
            for token in word.tokens:
                scores[token] = score
        return scores


def word_scores(
    words: Iterable[str], references: Sequence[str], text: TextProcessor
) -> list[float]:
    """1 for each word that a reference has, in any case and at any place, and otherwise 0.

    If a word stands more often than in any reference, its occurrences share the credit.
    """

    def counts(reference: str) -> Counter[str]:
        segment = text.target.segment(reference)
        found = words_in(segment.text, [(token.start, token.stop) for token in segment.tokens])
        return Counter(segment.text[word.start : word.stop].casefold() for word in found)

    folded = list(map(str.casefold, words))
    given, wanted = Counter(folded), reduce(or_, map(counts, references))
    return [min(wanted[word] / given[word], 1) for word in folded]


def _fit(evidence: Evidence, outcomes: _Outcomes) -> Calibration:
    # With equal weights, the tokens of a few long sentences would decide everything.
    lengths = evidence.letters.lengths
    weights = np.sqrt(lengths.mean() / lengths[evidence.letters.rows]) * ~evidence.is_term
    tokens = Regression.fit(
        evidence.of_tokens, np.array(outcomes.token_scores), weights, _TOKEN_PENALTY
    )
    sentences = Regression.fit(
        evidence.given_tokens(token_confidences(tokens, evidence)),
        np.array(outcomes.sentence_scores),
        np.array(outcomes.sentence_shares),
        _SENTENCE_PENALTY,
    )
    exact, adapted = map(fitted_prior, (outcomes.exact, outcomes.adapted))
    return Calibration(tokens=tokens, sentences=sentences, exact=exact, adapted=adapted)
