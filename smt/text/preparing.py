"""Cleaning, tokenising and truecasing a corpus."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

from decoder.atomic import check_replaceable, write_lines, writing_folder
from decoder.config import Languages, ModelConfig, TextSettings, Tokenizer
from decoder.lines import StrPath
from decoder.model import Model
from decoder.settings import Settings, read_versioned
from smt.corpus import MAX_TRAINING_WORDS, read_parallel, usable_pairs
from smt.text.processing import SOURCE_FILE, TARGET_FILE
from smt.text.raw import RawText

logger = logging.getLogger(__name__)

DESCRIPTION_FILE, _VERSION = "prepared.yaml", 1
SOURCE_TEXT, TARGET_TEXT, TEXT_FOLDER = "source.txt", "target.txt", "text"
DEFAULT_MAX_WORDS = 100


class Preparation(Settings):
    format: int = _VERSION
    languages: Languages | None = None
    tokenizer: Tokenizer = "words"
    max_words: int = Field(default=DEFAULT_MAX_WORDS, ge=1, le=MAX_TRAINING_WORDS)


def prepare(
    source: StrPath,
    target: StrPath,
    output: StrPath,
    *,
    languages: tuple[str, str] | None = None,
    tokenizer: Tokenizer | None = None,
    max_words: int | None = None,
    encoding: str = "utf-8",
) -> None:
    """Write a folder with `source.txt` and `target.txt`, and a record of how they were made.

    `smt.add(model, output)` then makes a model treat its input and output in the same way.
    """
    named = Languages(source=languages[0], target=languages[1]) if languages else None
    settings = Preparation().changed(languages=named, tokenizer=tokenizer, max_words=max_words)
    check_replaceable(output, DESCRIPTION_FILE)
    sides = read_parallel([source, target], encoding)
    with writing_folder(output, DESCRIPTION_FILE) as folder:
        prepare_lines(sides, settings, folder)


def prepare_lines(sides: Sequence[Sequence[str]], settings: Preparation, folder: Path) -> None:
    languages = dict(settings.languages or {})
    prepared, lengths = [], []
    for lines, side, file in zip(
        sides, ("source", "target"), (SOURCE_FILE, TARGET_FILE), strict=True
    ):
        if settings.tokenizer == "none":
            prepared.append([" ".join(line.split()) for line in lines])
        else:
            learnt, sentences = RawText.learn(lines, languages.get(side))
            (folder / TEXT_FOLDER).mkdir(exist_ok=True)
            learnt.save(folder / TEXT_FOLDER / file)
            prepared.append([" ".join(tokens) for tokens in sentences])
        lengths.append(np.array([line.count(" ") + bool(line) for line in prepared[-1]]))
    kept = usable_pairs(lengths[0], lengths[1], settings.max_words).tolist()
    for lines, name in zip(prepared, (SOURCE_TEXT, TARGET_TEXT), strict=True):
        write_lines(folder / name, (lines[at] for at in kept))
    settings.save(folder / DESCRIPTION_FILE)
    logger.info("Prepared %s pairs", f"{len(kept):,}")


def attach(model: Model, prepared: Path) -> None:
    """Make `model` process text as the corpus in `prepared` was processed."""
    settings = read_versioned(prepared / DESCRIPTION_FILE, Preparation, _VERSION)

    def change(config: ModelConfig, path: str | None = None) -> ModelConfig:
        text = TextSettings(tokenizer=settings.tokenizer, path=path)
        return config.changed(languages=settings.languages, text=text)

    if settings.tokenizer == "none":
        model.update(change)
    else:
        model.update_with_files(TEXT_FOLDER, prepared / TEXT_FOLDER, change)
