"""Reading parallel text, and deciding which pairs are fit to train on."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from os import PathLike

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from decoder.files.lines import StrPath, lines_of, read_blocks
from smt.corpus.links import Links
from smt.corpus.numbering import Numbering, read_once, read_text
from smt.sharding.off_heap import mapped_take, row_runs

logger = logging.getLogger(__name__)

MAX_TRAINING_WORDS = 400
MAX_LENGTH_RATIO = 9

_LINES_AT_ONCE = 10_000
_SEPARATOR = re.compile(r"\|(?<!\S\|)\|\|(?!\S)")


def as_paths(files: StrPath | Sequence[StrPath]) -> list[StrPath]:
    if isinstance(files, str | PathLike):
        return [files]
    if not files:
        raise UserError("no file was named; give at least one")
    return list(files)


def read_parallel(
    paths: Sequence[StrPath], encoding: str = "utf-8", *, compose: bool = True
) -> list[list[str]]:
    """The lines of files that correspond line by line."""
    by_side = zip(*stream_parallel(paths, encoding, compose=compose), strict=True)
    return [list(chain.from_iterable(blocks)) for blocks in by_side]


def stream_parallel(
    paths: Sequence[StrPath], encoding: str = "utf-8", *, compose: bool = True
) -> Iterator[list[list[str]]]:
    """Like `read_parallel`, some lines at a time. Unequal lengths are found only at the end."""
    streams = [
        (
            line
            for block in read_blocks(path, encoding, compose=compose)
            for line in lines_of([block])
        )
        for path in paths
    ]
    counts, is_uneven = [0] * len(paths), False
    while any(sides := [list(islice(stream, _LINES_AT_ONCE)) for stream in streams]):
        counts = [before + len(lines) for before, lines in zip(counts, sides, strict=True)]
        shortest = min(map(len, sides))
        is_uneven |= any(line.strip() for lines in sides for line in lines[shortest:])
        yield [lines[:shortest] for lines in sides]
    if is_uneven or not min(counts):
        raise _mismatch(paths, counts)


def _mismatch(paths: Sequence[StrPath], line_counts: Sequence[int]) -> UserError:
    counts = " and ".join(
        f"{path} has {lines:,} lines" for path, lines in zip(paths, line_counts, strict=True)
    )
    remedy = "they must match line by line" if any(line_counts) else "give files that hold text"
    return UserError(f"{counts}; {remedy}")


def read_texts(source: StrPath, target: StrPath | None, encoding: str) -> tuple[Text, Text]:
    """The two sides of a tokenised corpus: from two files, or from one in fast_align's format."""
    if target is None:
        return _read_joint(source, encoding)
    sides = [read_text([path], encoding) for path in (source, target)]
    shortest = min(map(len, sides))
    if any(side.ids.lengths[shortest:].any() for side in sides) or not shortest:
        raise _mismatch([source, target], list(map(len, sides)))
    return sides[0].between(0, shortest), sides[1].between(0, shortest)


def _read_joint(path: StrPath, encoding: str) -> tuple[Text, Text]:
    def sides(number: int, line: str) -> tuple[str, str]:
        parts = _SEPARATOR.split(line)
        if len(parts) > 2:
            raise UserError(
                f"{path}, line {number}: more than one '|||', so the sides cannot be told "
                "apart; give them as two files"
            )
        if len(parts) == 1 and line.strip():
            raise UserError(
                f"{path}, line {number}: expected 'source ||| target', with spaces around the "
                "bars; or give the target text as a second file"
            )
        return f"{parts[0]}\n", f"{parts[-1]}\n"

    numberings, line_numbers = (Numbering(), Numbering()), count(1)
    for block in filter(None, read_blocks(path, encoding)):
        pairs = [sides(next(line_numbers), line) for line in lines_of([block])]
        for numbering, lines in zip(numberings, zip(*pairs, strict=True), strict=True):
            numbering.add("".join(lines))
    source, target = (numbering.text() for numbering in numberings)
    if not len(source):
        raise _mismatch([path], [0])
    return source, target


def unfit_pairs(source_lengths: Array, target_lengths: Array, max_words: int) -> dict[str, Array]:
    """For each reason to leave a pair out, the indices of those pairs.

    A pair with several faults is listed only under the first.
    """
    shorter = np.minimum(source_lengths, target_lengths)
    longer = np.maximum(source_lengths, target_lengths)
    faults = {
        "with an empty side": shorter == 0,
        f"longer than {max_words} words": longer > max_words,
        f"with one side over {MAX_LENGTH_RATIO} times the other": longer
        > MAX_LENGTH_RATIO * shorter,
    }
    first_fault = np.select(list(faults.values()), range(len(faults)), -1)
    return {
        reason: np.flatnonzero(first_fault == index)
        for index, reason in enumerate(faults)
        if index in first_fault
    }


def describe_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {reason}" for reason, number in counts.items()) or "it is empty"


def usable_pairs(source_lengths: Array, target_lengths: Array) -> Array:
    """The indices of the pairs to train on. The log says how many are left out, and why."""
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
    return only_usable(*read_texts(source, target, encoding))


def only_usable(source: Text, target: Text) -> tuple[Text, Text]:
    kept = usable_pairs(source.ids.lengths, target.ids.lengths)
    if len(kept) == len(source):
        return source, target
    source, target = (Text(text.words, mapped_take(text.ids, kept)) for text in (source, target))
    return source, target


def read_monolingual(paths: Sequence[StrPath], encoding: str = "utf-8") -> Text:
    """The lines that are not blank."""
    lines = read_text(list(paths), encoding)
    offsets = lines.ids.offsets[np.append(True, lines.ids.lengths > 0)]
    text = Text(lines.words, Ragged(lines.ids.values, offsets))
    if not len(text):
        raise UserError(f"{', '.join(map(str, paths))}: no text; give a sentence on each line")
    return text


@dataclass(frozen=True, eq=False)
class AlignedCorpus:
    source: Text
    target: Text
    links: Links

    def take(self, pairs: Array) -> "AlignedCorpus":
        source, target = (
            Text(text.words, mapped_take(text.ids, pairs)) for text in (self.source, self.target)
        )
        ends = (mapped_take(side, pairs) for side in (self.links.source, self.links.target))
        return AlignedCorpus(source, target, Links(*ends))

    def between(self, start: int, stop: int) -> "AlignedCorpus":
        source, target = self.source.between(start, stop), self.target.between(start, stop)
        return AlignedCorpus(source, target, self.links.between(start, stop))

    def parts(self) -> Iterator["AlignedCorpus"]:
        """Runs of pairs that are small enough to work on in memory. All have the same `words`."""
        return (self.between(*run) for run in row_runs(self.source.ids, self.target.ids))

    @classmethod
    def read(
        cls, source: StrPath, target: StrPath, links: StrPath, encoding: str = "utf-8"
    ) -> "AlignedCorpus":
        """The usable pairs of a tokenised corpus."""

        def read() -> AlignedCorpus:
            sides = read_texts(source, target, encoding)
            whole = cls(*sides, Links.read(links, *sides, encoding))
            kept = usable_pairs(sides[0].ids.lengths, sides[1].ids.lengths)
            return whole.take(kept) if len(kept) < len(whole.source) else whole

        corpus = read_once(read, [source, target, links], "aligned corpus", encoding)
        if not len(corpus.links.source.values):
            raise UserError(f"{links} holds no links; make them with 'smt align'")
        return corpus
