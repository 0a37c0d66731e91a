"""Finding the pairs of a memory whose two sides do not say the same."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from decoder.base.errors import UserError
from decoder.base.runtime import Device
from decoder.files.lines import StrPath, split_words
from decoder.files.scratch import scratch_folder
from decoder.model.config import Languages
from smt.alignment.word_aligner import AlignerSettings, WordAligner
from smt.corpus.formats.pairs import Pairs, read_corpora
from smt.corpus.parallel_text import MAX_TRAINING_WORDS
from smt.text.processing import SIDES, learn_text

logger = logging.getLogger(__name__)

_USUAL_THRESHOLD = 0.4


class Mismatch(NamedTuple):
    similarity: float
    file: str
    number: int  # Among the file's finished translations, from 1. In a text file, it is the line.
    source: str
    target: str


def misaligned(
    files: StrPath | Sequence[StrPath],
    *,
    threshold: float | None = None,
    encoder: str | None = None,
    languages: tuple[str, str] | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
) -> list[Mismatch]:
    """The pairs whose similarity is at most `threshold`, from the least similar up."""
    threshold = _USUAL_THRESHOLD if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise UserError(f"the threshold must be from 0 to 1, not {threshold}")
    options = {"encoder": encoder} if encoder else {}
    AlignerSettings(method="encoder").checked(options)
    language_pair = Languages(source=languages[0], target=languages[1]) if languages else None
    pairs = read_corpora(files, language_pair, encoding)
    sides = _words(pairs)
    aligner = WordAligner.train(
        *sides, method="encoder", options=options, threads=threads, device=device
    )
    similarities = aligner.align(*sides).scores.tolist()
    found, counts = [], Counter[str]()
    for similarity, record, source, target, *words in zip(
        similarities, pairs.records, *pairs.sides, *sides, strict=True
    ):
        counts[record.file] += 1
        # The aligner has warned of the pairs that are too long, and has not compared them.
        if similarity <= threshold and 0 < max(map(len, words)) <= MAX_TRAINING_WORDS:
            found.append(Mismatch(similarity, record.file, counts[record.file], source, target))
    logger.info("%s of %s pairs look misaligned", f"{len(found):,}", f"{counts.total():,}")
    return sorted(found)


def _words(pairs: Pairs) -> list[list[list[str]]]:
    """Each side's words as they are spelt, since an encoder knows case and markup."""
    codes = list(map(dict(pairs.languages or {}).get, SIDES))
    with scratch_folder() as scratch:
        text = learn_text(pairs.sides, "words", scratch, languages=codes)
    sides = map(text.source.segment, pairs.sides[0]), map(text.target.segment, pairs.sides[1])
    return [
        [split_words(" ".join(word.spelling for word in segment.words)) for segment in segments]
        for segments in sides
    ]
