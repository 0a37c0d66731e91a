"""Reading parallel text, and deciding which pairs are fit to train on."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np

from decoder.errors import UserError
from decoder.lines import StrPath, read_lines
from decoder.ragged import Array
from decoder.vocabulary import Text
from smt.links import Links

logger = logging.getLogger(__name__)

MAX_TRAINING_WORDS = 400
MAX_LENGTH_RATIO = 9

_SEPARATOR = re.compile(r"\|(?<!\S\|)\|\|(?!\S)")


def as_paths(files: StrPath | Sequence[StrPath]) -> list[StrPath]:
    if isinstance(files, str | PathLike):
        return [files]
    if not files:
        raise UserError("no file was named; give at least one")
    return list(files)


def read_parallel(paths: Sequence[StrPath], encoding: str = "utf-8") -> list[list[str]]:
    """The lines of files that correspond line by line."""
    sides = [read_lines(path, encoding) for path in paths]
    shortest = min(map(len, sides))
    if any(line.strip() for lines in sides for line in lines[shortest:]) or not shortest:
        counts = " and ".join(
            f"{path} has {len(lines):,} lines" for path, lines in zip(paths, sides, strict=True)
        )
        remedy = "they must match line by line" if any(sides) else "give files that hold text"
        raise UserError(f"{counts}; {remedy}")
    return [lines[:shortest] for lines in sides]


def read_pairs(source: StrPath, target: StrPath | None, encoding: str) -> list[list[str]]:
    """The two sides of a corpus: from two files, or from one in fast_align's format."""
    if target is not None:
        return read_parallel([source, target], encoding)
    pairs = [_SEPARATOR.split(line) for line in read_parallel([source], encoding)[0]]
    for number, parts in enumerate(pairs, 1):
        if len(parts) > 2:
            raise UserError(
                f"{source}, line {number}: more than one '|||', so the sides cannot be told "
                "apart; give them as two files"
            )
        if len(parts) == 1 and parts[0].strip():
            raise UserError(
                f"{source}, line {number}: expected 'source ||| target', with spaces around the "
                "bars; or give the target text as a second file"
            )
    return [[parts[side] for parts in pairs] for side in (0, -1)]


def text_of(lines: Sequence[str]) -> Text:
    return Text.of(map(str.split, lines))


def unfit_pairs(source_lengths: Array, target_lengths: Array, max_words: int) -> dict[str, Array]:
    """By reason, the indices of the pairs not to train on. Each counts under its first fault."""
    shorter = np.minimum(source_lengths, target_lengths)
    longer = np.maximum(source_lengths, target_lengths)
    faults = {
        "with an empty side": shorter == 0,
        f"longer than {max_words} words": longer > max_words,
        f"with one side over {MAX_LENGTH_RATIO} times the other": longer
        > MAX_LENGTH_RATIO * shorter,
    }
    first = np.select(list(faults.values()), range(len(faults)), -1)
    return {reason: np.flatnonzero(first == at) for at, reason in enumerate(faults) if at in first}


def describe_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items()) or "it is empty"


def usable_pairs(source_lengths: Array, target_lengths: Array) -> Array:
    """The indices of the pairs to train on. The others are counted in the log."""
    unfit = unfit_pairs(source_lengths, target_lengths, MAX_TRAINING_WORDS)
    usable = np.ones(len(source_lengths), bool)
    for indices in unfit.values():
        usable[indices] = False
    reasons = describe_counts({reason: len(indices) for reason, indices in unfit.items()})
    if not usable.any():
        raise UserError(f"the corpus has no pair to train on: {reasons}")
    if unfit:
        logger.warning("Left out of %s pairs: %s", f"{len(usable):,}", reasons)
    return np.flatnonzero(usable)


def read_usable(source: StrPath, target: StrPath, encoding: str) -> tuple[Text, Text]:
    sources, targets = map(text_of, read_parallel([source, target], encoding))
    kept = usable_pairs(sources.ids.lengths, targets.ids.lengths)
    return sources.take(kept), targets.take(kept)


def read_monolingual(paths: Sequence[StrPath], encoding: str = "utf-8") -> Text:
    """The lines that are not blank."""
    lines = (line for path in paths for line in read_lines(path, encoding))
    text = Text.of(filter(None, map(str.split, lines)))
    if not len(text):
        raise UserError(f"{', '.join(map(str, paths))}: no text; give a sentence on each line")
    return text


@dataclass(frozen=True, eq=False)
class AlignedCorpus:
    source: Text
    target: Text
    links: Links

    def take(self, pairs: Array) -> "AlignedCorpus":
        return AlignedCorpus(
            self.source.take(pairs), self.target.take(pairs), self.links.take(pairs)
        )

    @classmethod
    def read(
        cls, source: StrPath, target: StrPath, links: StrPath, encoding: str = "utf-8"
    ) -> "AlignedCorpus":
        """The usable pairs of a tokenised corpus."""
        sides = [text_of(lines) for lines in read_parallel([source, target], encoding)]
        all_links = Links.read(links, sides[0], sides[1], encoding)
        kept = usable_pairs(sides[0].ids.lengths, sides[1].ids.lengths)
        corpus = cls(sides[0], sides[1], all_links).take(kept)
        if not len(corpus.links.source.values):
            raise UserError(f"{links} holds no links; make them with 'smt align'")
        return corpus
