"""One language of a model whose tokens are the subwords of SentencePiece.

The pieces are cut from the forms of words, and are joined into such forms again. Case, spacing and
protected spans are thus handled as for whole words. "▁" marks the start of a word.
"""

import io
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from smt.text.classes import CLASSES
from smt.text.draft import Draft, Span, SpeltTerm, Written
from smt.text.raw.sides import WordSide
from smt.text.raw.words import WordSegment
from smt.text.scripts import UNSPACED
from smt.text.segment import ProtectedSpan, Segment, Token

WORD_START = "▁"
# Stands for a "▁" in the text itself. Unicode reserves this code point for use within programs.
_LITERAL_START = "\ufdd0"
# In a script without spaces each character is a word, so pieces run on from word to word.
_CHARACTER = rf"[{UNSPACED}--\p{{M}}]\p{{M}}*"
_UNSPACED_WORD = regex.compile(_CHARACTER, regex.VERSION1)
_BETWEEN_CHARACTERS = regex.compile(rf"(?<={_CHARACTER})(?={_CHARACTER})", regex.VERSION1)
# A Han character has a meaning, and phrases already join such characters. Pieces would hide them
# from the aligner and the LM, and would cut a word differently beside each neighbour.
_HAN = regex.compile(r"\p{Han}")


def _lengths(tokens: Iterable[str]) -> list[int]:
    return [len(token) - token.count(WORD_START) for token in tokens]


def _owners(pieces: Sequence[str], word_lengths: Sequence[int]) -> list[tuple[Span, Span]]:
    """Where each piece starts and stops, as a word's position and an offset within the word."""
    owners, word, offset, last = [], 0, 0, len(word_lengths) - 1
    for length in _lengths(pieces):
        while word < last and offset >= word_lengths[word]:
            word, offset = word + 1, offset - word_lengths[word]
        start, offset = (word, offset), offset + length
        while word < last and offset > word_lengths[word]:
            word, offset = word + 1, offset - word_lengths[word]
        owners.append((start, (word, offset)))
    return owners


def _spans(
    owners: Sequence[tuple[Span, Span]], lengths: Sequence[int], words: Sequence[Span]
) -> Iterator[Span]:
    """The pieces' offsets, from the words'. A word may be spelt longer than its form is."""

    def offset_of(word: int, offset: int) -> int:
        start, stop = words[word]
        return stop if offset >= lengths[word] else min(start + offset, stop)

    return ((offset_of(*start), offset_of(*stop)) for start, stop in owners)


@dataclass(eq=False)
class SubwordSegment(Segment):
    whole: WordSegment
    forms: list[str]

    def __post_init__(self) -> None:
        self.text, self.word_forms = self.whole.text, self.whole.word_forms

    @cached_property
    def owners(self) -> list[tuple[Span, Span]]:
        return _owners(self.forms, list(map(len, self.whole.forms)))

    @property
    def words(self) -> list[Token]:
        return self.whole.words

    @cached_property
    def tokens(self) -> list[Token]:
        words = [(word.start, word.stop) for word in self.words]
        spans = [(0, 0), *_spans(self.owners, list(map(len, self.whole.forms)), words)]
        return [
            Token(form, start, stop, self.text[start:stop], self.text[previous:start])
            for form, ((_, previous), (start, stop)) in zip(
                self.forms, pairwise(spans), strict=True
            )
        ]

    def _in_pieces(self, spans: Sequence[ProtectedSpan]) -> list[ProtectedSpan]:
        piece_of = (
            {start[0]: piece for piece, (start, _) in enumerate(self.owners)} if spans else {}
        )
        return [ProtectedSpan(piece_of[a], piece_of[b - 1] + 1, kind) for a, b, kind in spans]

    @property
    def protected(self) -> list[ProtectedSpan]:
        return self._in_pieces(self.whole.protected)

    @property
    def blocks(self) -> list[ProtectedSpan]:
        return self._in_pieces(self.whole.blocks)

    @property
    def needs_links(self) -> bool:
        return self.whole.needs_links

    def wordings(self) -> list[list[Token]]:
        return self.whole.wordings()


def _as_pieces(segment: Segment) -> SubwordSegment:
    assert isinstance(segment, SubwordSegment)
    return segment


def _whole_piece(form: str) -> str:
    return form if form in CLASSES else WORD_START + form.replace(WORD_START, _LITERAL_START)


def _runs(
    segment: WordSegment, cuts: Collection[int] = (), *, joins_han: bool = False
) -> Iterator[tuple[str, bool]]:
    """The runs of text that may be cut into pieces, and the tokens that stay whole."""
    run: list[str] = []
    for position, form in enumerate(segment.forms):
        is_whole = position in segment.kinds or (
            not joins_han and not form.isascii() and _HAN.search(form) is not None
        )
        if run and (is_whole or position in cuts):
            yield "".join(run), False
            run = []
        if is_whole:
            yield _whole_piece(form), True
            continue
        neighbours = segment.forms[position - 1 : position + 1] if position else [""]
        runs_on = all(map(_UNSPACED_WORD.fullmatch, neighbours)) and (
            joins_han or not _HAN.search(neighbours[0])
        )
        run.append(" " * (not runs_on) + form.replace(WORD_START, _LITERAL_START))
    if run:
        yield "".join(run), False


def words_in_pieces(vocabulary: Collection[str]) -> bool:
    """Whether these are the tokens of a text that was cut into pieces."""
    return 10 * sum(token.startswith(WORD_START) for token in vocabulary) > len(vocabulary)


def learn_pieces(segments: Iterable[WordSegment], subwords: int) -> bytes:
    runs = [run for segment in segments for run, is_whole in _runs(segment) if not is_whole]
    return byte_pair_model(runs, subwords)


def byte_pair_model(runs: Sequence[str], subwords: int) -> bytes:
    """Learn the pieces by byte-pair encoding, which gives the same result on every run."""
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(["a", *runs]),
        model_writer=model,
        model_type="bpe",
        vocab_size=subwords + len(set().union(*runs)) + 4,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        minloglevel=2,
    )
    return model.getvalue()


class SubwordSide:
    spells_protected = True
    reserved = staticmethod(WordSide.reserved)

    def __init__(self, words: WordSide, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._words, self._processor = words, SentencePieceProcessor(model_proto=model)

    @cached_property
    def _joins_han(self) -> bool:
        """Only an older model has pieces with Han characters, and it reads them as it did."""
        pieces = self._processor.id_to_piece(list(range(len(self._processor))))
        return _HAN.search("".join(pieces)) is not None

    def _in_pieces(self, segment: WordSegment, cuts: Collection[int] = ()) -> SubwordSegment:
        forms: list[str] = []
        for run, is_whole in _runs(segment, cuts, joins_han=self._joins_han):
            forms += [run] if is_whole else self._processor.encode(run, out_type=str)
        return SubwordSegment(segment, forms)

    def segment(self, line: str) -> SubwordSegment:
        return self._in_pieces(self._words.segment(line))

    def split(self, line: str) -> list[str]:
        return self.segment(line).forms

    def split_term(self, text: str) -> list[str]:
        return self._in_pieces(self._words.term(text)).forms

    def split_translation(self, line: str, source: Segment) -> list[str]:
        return self._in_pieces(self._words.translation(line, _as_pieces(source).whole)).forms

    def cut(self, segment: Segment, cuts: Collection[int]) -> Segment:
        return self._in_pieces(_as_pieces(segment).whole, cuts)

    def sentences(
        self, segment: Segment, joined: Container[int] = ()
    ) -> tuple[list[SubwordSegment], list[str]]:
        whole = _as_pieces(segment).whole
        parts, gaps = whole.by_sentence(joined)
        return [_as_pieces(segment) if p is whole else self._in_pieces(p) for p in parts], gaps

    def between_sentences(self, gap: str, source: Segment) -> str:
        return self._words.between_sentences(gap, _as_pieces(source).whole)

    def write(self, draft: Draft, source: Segment) -> Written:
        source = _as_pieces(source)
        words = _joined(draft, source)
        lengths = list(map(len, words))
        if not words:
            written = self._words.write(Draft([]), source.whole)
            return Written(written.text, lambda: [(0, 0)] * len(draft.tokens))
        owners = _owners(draft.tokens, lengths)

        def words_of(places: Sequence[tuple[Span, Span]], start: int, stop: int) -> range:
            return range(places[start][0][0], places[stop - 1][1][0] + 1)

        links = {
            (source_word, word)
            for i, j in draft.links
            for source_word in words_of(source.owners, i, i + 1)
            for word in words_of(owners, j, j + 1)
        }
        terms = []
        for start, stop, spelling, source_span in draft.terms:
            span, covered = words_of(owners, start, stop), words_of(source.owners, *source_span)
            terms.append(SpeltTerm(span.start, span.stop, spelling, (covered.start, covered.stop)))
        written = self._words.write(Draft(words, sorted(links), terms), source.whole)
        return Written(written.text, lambda: list(_spans(owners, lengths, written.offsets)))


def _joined(draft: Draft, source: SubwordSegment) -> list[str]:
    """The words that the pieces spell. Terms and protected tokens never join their neighbours."""
    whole = CLASSES | {source.forms[span.start] for span in source.protected}
    edges = {edge for term in draft.terms for edge in (term.start, term.stop)}
    edges |= {j + 1 for j, piece in enumerate(draft.tokens) if piece in whole}
    text = "".join(
        WORD_START * (j in edges or piece in CLASSES) + piece
        for j, piece in enumerate(draft.tokens)
    )
    words = (word for run in text.split(WORD_START) for word in _BETWEEN_CHARACTERS.split(run))
    return [word.replace(_LITERAL_START, WORD_START) for word in words if word]
