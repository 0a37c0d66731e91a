"""Cleaning, tokenising and truecasing a corpus."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from itertools import compress, islice
from pathlib import Path

import numpy as np
from pydantic import Field

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.files.atomic import (
    append_lines,
    check_replaceable,
    write_lines,
    writing,
    writing_folder,
)
from decoder.files.lines import StrPath, stream_lines
from decoder.files.settings import Settings
from decoder.files.yaml_file import YamlFile
from decoder.model.config import (
    Languages,
    ModelConfig,
    Patterns,
    Protection,
    TextSettings,
    Tokenizer,
)
from decoder.model.folder import Model
from smt.corpus.formats.pairs import Pairs, read_corpora
from smt.corpus.formats.units import Dropped
from smt.corpus.parallel_text import MAX_TRAINING_WORDS, as_paths, describe_counts, unfit_pairs
from smt.sharding.off_heap import off_heap
from smt.text.processing import SIDES, TextProcessor, learn_text
from smt.text.subword_counts import SubwordCounts

logger = logging.getLogger(__name__)

DESCRIPTION_FILE, _VERSION = "prepared.yaml", 1
SOURCE_TEXT, TARGET_TEXT, TEXT_FOLDER = "source.txt", "target.txt", "text"
DROPPED_FILE = "dropped.jsonl"
DEFAULT_SUBWORDS = 4000
_DEFAULT_MAX_WORDS = 100
# A sentence has more subwords or characters than words, and should not be left out for that.
_DEFAULT_MOST_TOKENS = {"sentencepiece": 250, "characters": MAX_TRAINING_WORDS}


class LetterSettings(Settings):
    """The marks that are letters of each language. None leaves them to be learnt."""

    source: str | None = None
    target: str | None = None


class Preparation(Settings):
    format: int = _VERSION
    languages: Languages | None = None
    tokenizer: Tokenizer = "words"
    subwords: SubwordCounts = DEFAULT_SUBWORDS
    max_words: int | None = Field(default=None, ge=1, le=MAX_TRAINING_WORDS)
    patterns: Patterns | None = None
    letters: LetterSettings | None = None

    @property
    def most_tokens(self) -> int:
        return self.max_words or _DEFAULT_MOST_TOKENS.get(self.tokenizer, _DEFAULT_MAX_WORDS)


_READERS = {1: Preparation.parse}


def prepare(
    files: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    languages: tuple[str, str] | None = None,
    tokenizer: Tokenizer | None = None,
    subwords: int | None = None,
    max_words: int | None = None,
    patterns: Sequence[str] | None = None,
    letters: tuple[str | None, str | None] | None = None,
    encoding: str = "utf-8",
) -> None:
    """Write a folder with `source.txt` and `target.txt`, and a record of how they were made.

    `smt.add(model, output)` then makes a model treat its input and output in the same way.
    """
    language_pair = Languages(source=languages[0], target=languages[1]) if languages else None
    settings = Preparation().changed(
        languages=language_pair,
        tokenizer=tokenizer,
        subwords=subwords,
        max_words=max_words,
        patterns=patterns or None,
        letters=letters and dict(zip(SIDES, letters, strict=True)),
    )
    check_replaceable(output, DESCRIPTION_FILE, inputs=as_paths(files))
    with off_heap(Runtime(temp_dir=Path(output).resolve().parent)):
        pairs = read_corpora(files, language_pair, encoding)
        settings = settings.changed(languages=pairs.languages)
        with writing_folder(output, DESCRIPTION_FILE) as folder:
            prepare_pairs(pairs, settings, folder)


def _text_processing(
    pairs: Pairs, settings: Preparation, folder: Path, like: Path | None
) -> TextProcessor:
    if like and (like / TEXT_FOLDER).is_dir():
        shutil.copytree(like / TEXT_FOLDER, folder / TEXT_FOLDER)
        return TextProcessor.open(settings.tokenizer, folder / TEXT_FOLDER)
    languages, letters = dict(settings.languages or {}), dict(settings.letters or {})
    return learn_text(
        [pairs.written(0), pairs.written(1)],
        settings.tokenizer,
        folder / TEXT_FOLDER,
        languages=list(map(languages.get, SIDES)),
        letters=list(map(letters.get, SIDES)),
        patterns=settings.patterns or (),
        subwords=settings.subwords,
    )


def prepare_pairs(
    pairs: Pairs, settings: Preparation, folder: Path, like: Path | None = None
) -> tuple[int, dict[str, int]]:
    """Returns the number of pairs kept, and the number left out for each reason.

    The text processing is learnt from the pairs, or else copied from the prepared corpus `like`.
    """
    text = _text_processing(pairs, settings, folder, like)
    kept, unfit = 0, list[Dropped]()
    with writing(folder / SOURCE_TEXT) as sources, writing(folder / TARGET_TEXT) as targets:
        for block in zip(pairs.sides[0].blocks(), pairs.sides[1].blocks(), strict=True):
            # The readers leave single spaces between words, which is all that 'none' does.
            sides = block if settings.tokenizer == "none" else _tokenised(text, *block)
            lengths, usable = (_lengths(sides[0]), _lengths(sides[1])), np.ones(len(block[0]), bool)
            for reason, rows in unfit_pairs(*lengths, settings.most_tokens).items():
                usable[rows] = False
                unfit += [(block[0][row], block[1][row], reason) for row in rows]
            for stream, lines in zip((sources, targets), sides, strict=True):
                append_lines(stream, compress(lines, usable.tolist()))
            kept += int(usable.sum())
    dropped = pairs.dropped + unfit
    counts = Counter(reason for *_, reason in dropped)
    if not kept:
        raise UserError(f"the corpus has no pair to train on: {describe_counts(counts)}")
    records = (dict(zip((*SIDES, "reason"), unit, strict=True)) for unit in dropped)
    write_lines(
        folder / DROPPED_FILE, (json.dumps(record, ensure_ascii=False) for record in records)
    )
    settings.save(folder / DESCRIPTION_FILE)
    logger.info("Prepared %s pairs", f"{kept:,}")
    if dropped:
        logger.warning("Left out %s; %s lists them", describe_counts(counts), DROPPED_FILE)
    return kept, dict(counts)


def kept_pairs(pairs: Pairs, prepared: Path) -> Array:
    """A mask of the `pairs` that `prepare_pairs` wrote into the folder `prepared`."""
    lines = islice(stream_lines(prepared / DROPPED_FILE), len(pairs.dropped), None)
    unfit = {(record["source"], record["target"]) for record in map(json.loads, lines)}
    return np.array([pair not in unfit for pair in zip(*pairs.sides[:2], strict=True)], bool)


def _tokenised(
    text: TextProcessor, sources: list[str], targets: list[str]
) -> tuple[list[str], list[str]]:
    sides: tuple[list[str], list[str]] = [], []
    for pair in map(text.split_pair, sources, targets):
        for lines, tokens in zip(sides, pair, strict=True):
            lines.append(" ".join(tokens))
    return sides


def _lengths(tokenised: list[str]) -> Array:
    return np.array([line.count(" ") + 1 if line else 0 for line in tokenised])


def describe(prepared: Path) -> Preparation:
    return YamlFile(prepared / DESCRIPTION_FILE).parse(_READERS)


def attach(model: Model, prepared: Path, protect: Protection | None = None) -> None:
    """Make `model` process text as the corpus in `prepared` was processed."""
    settings = describe(prepared)

    def change(config: ModelConfig, path: str | None = None) -> ModelConfig:
        protection = protect or config.text.protect
        text = TextSettings(
            tokenizer=settings.tokenizer,
            path=path,
            protect=protection,
            patterns=config.text.patterns,
        )
        return config.changed(languages=settings.languages, text=text)

    if settings.tokenizer in ("none", "characters"):
        model.update(change)
    else:
        model.update_with_files(TEXT_FOLDER, prepared / TEXT_FOLDER, change)
