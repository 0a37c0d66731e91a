"""How a model turns lines into tokens and tokens into lines."""

import json
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from decoder.base.errors import UserError
from decoder.base.vocabulary import Vocabulary
from decoder.files.versions import reader_for
from decoder.model.config import ModelTokenizer, Tokenizer
from decoder.model.folder import Model
from smt.text.draft import Draft, Written
from smt.text.raw import stored
from smt.text.raw.learning import learn_habits, learn_sides
from smt.text.raw.subwords import SubwordSide, learn_pieces
from smt.text.respelling.side import SpellingSide
from smt.text.segment import Segment
from smt.text.subword_counts import SubwordCounts, count_of
from smt.text.version_1.pieces import Characters, Subwords
from smt.text.version_1.raw import RawText
from smt.text.version_1.side import PlainSide

SIDES = ("source", "target")


class SideProcessor(Protocol):
    """The text processing of one language: the source or the target side of a model."""

    # Whether `write` spells protected tokens by itself. If not, the draft must list them as terms.
    spells_protected: bool

    def segment(self, line: str) -> Segment:
        """A whole line with its tokens, and their places in the line."""

    def split(self, line: str) -> list[str]:
        """A line's tokens: the same as `segment(line).forms`, for callers that need no more."""

    def split_term(self, text: str) -> list[str]:
        """The tokens of a text that stands within a sentence, and so keeps its case."""

    def split_translation(self, line: str, source: Segment) -> list[str]:
        """The tokens from which a model learns that `line` translates `source`."""

    def cut(self, segment: Segment, cuts: Collection[int]) -> Segment:
        """The segment with a token boundary before each word whose index is in `cuts`."""

    def sentences(
        self, segment: Segment, joined: Container[int] = ()
    ) -> tuple[Sequence[Segment], list[str]]:
        """A segment for each sentence, and the gaps before, between and after the sentences.

        A stop before a word whose index is in `joined` ends no sentence.
        """

    def write(self, draft: Draft, source: Segment) -> Written:
        """The text of a translation. Its case and spacing may follow those of the source."""

    def between_sentences(self, gap: str, source: Segment) -> str:
        """What to write for the gap that comes before the sentence `source`."""

    def reserved(self, vocabulary: Vocabulary, /) -> list[int]:
        """The ids of the words that a translation may have only where its source has them."""


@dataclass(frozen=True)
class TextProcessor:
    source: SideProcessor
    target: SideProcessor

    @classmethod
    def open(cls, tokenizer: ModelTokenizer, folder: Path, patterns: Sequence[str] = ()) -> Self:
        """`patterns` protect more than the patterns that the corpus was prepared with."""
        return cls(*(_open_side(tokenizer, folder / side, patterns) for side in SIDES))

    @classmethod
    def of_model(cls, model: Model) -> Self:
        text = model.config.text
        return cls.open(text.tokenizer, model.folder / (text.path or "text"), text.patterns or ())

    def split_pair(self, source: str, target: str) -> tuple[list[str], list[str]]:
        """The tokens of a training pair."""
        segment = self.source.segment(source)
        return segment.forms, self.target.split_translation(target, segment)

    def write(self, draft: Draft, source: Segment) -> Written:
        return self.target.write(draft, source)


def learn_text(
    sides: Sequence[Sequence[str]],
    tokenizer: Tokenizer,
    folder: Path,
    *,
    languages: Sequence[str | None] = (None, None),
    letters: Sequence[str | None] = (None, None),
    patterns: Sequence[str] = (),
    subwords: SubwordCounts = 0,
) -> TextProcessor:
    """Learn from the source and the target lines, and store in `folder` what was learnt.

    Each side gets a JSON file, and with `sentencepiece` also a SentencePiece model.
    """
    if tokenizer in ("words", "sentencepiece"):
        source, target = (
            learn_habits(*side, patterns) for side in zip(sides, languages, letters, strict=True)
        )
        folder.mkdir(exist_ok=True)
        for name, side, lines in zip(
            SIDES, learn_sides(source, target, *sides), sides, strict=True
        ):
            stored.save_side(side, folder / f"{name}.json")
            if tokenizer == "sentencepiece":
                pieces = learn_pieces(map(side.segment, lines), count_of(subwords, name))
                (folder / f"{name}.spm").write_bytes(pieces)
        return TextProcessor.open(tokenizer, folder)
    return TextProcessor.open(tokenizer, folder, patterns)


def _open_side(tokenizer: ModelTokenizer, stem: Path, patterns: Sequence[str]) -> SideProcessor:
    if tokenizer in ("none", "characters"):
        _refuse_patterns(patterns, f"the tokeniser '{tokenizer}'", "use 'words' or 'sentencepiece'")
        return PlainSide() if tokenizer == "none" else Characters()
    path = stem.with_suffix(".json")
    try:
        values = json.loads(path.read_bytes())
        readers = _SPELLING_READERS if tokenizer == "spellings" else _READERS
        read = reader_for(path, values.get("version"), readers)
        path = stem.with_suffix(".spm") if tokenizer == "sentencepiece" else path
        return read(values, path.read_bytes() if tokenizer == "sentencepiece" else None, patterns)
    except (OSError, ValueError, RuntimeError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is missing or cut short; copy the folder again") from None


def _refuse_patterns(patterns: Sequence[str], subject: str, remedy: str) -> None:
    if patterns:
        raise UserError(f"{subject} cannot protect the matches of 'patterns'; {remedy}")


def _read_version_1(
    values: dict[str, Any], pieces: bytes | None, patterns: Sequence[str]
) -> SideProcessor:
    _refuse_patterns(patterns, "a model of release 0.1", "train the model again")
    text = RawText.of_stored(values)
    return text if pieces is None else Subwords(text, pieces)


def _read_version_2(
    values: dict[str, Any], pieces: bytes | None, patterns: Sequence[str]
) -> SideProcessor:
    words = stored.read_side(values, patterns)
    return words if pieces is None else SubwordSide(words, pieces)


def _read_spellings(
    values: dict[str, Any], pieces: bytes | None, patterns: Sequence[str]
) -> SideProcessor:
    _refuse_patterns(patterns, "a normaliser", "leave them out")
    return SpellingSide.of_stored(values)


_READERS = {1: _read_version_1, stored.VERSION: _read_version_2}
_SPELLING_READERS = {1: _read_spellings}
