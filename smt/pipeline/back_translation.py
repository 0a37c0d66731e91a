"""More training pairs for a network, from monolingual target text (Sennrich et al. 2016)."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from decoder.atomic import write_lines
from decoder.lines import read_lines, split_words
from decoder.model import Model
from decoder.runtime import Runtime
from decoder.search import Decoder
from smt.corpus import AlignedCorpus
from smt.extraction.extracting import extract
from smt.links import Links
from smt.lm.training import train_lm
from smt.pipeline.experiment import Experiment
from smt.progress_bars import progress
from smt.text.preparing import SOURCE_TEXT, TARGET_TEXT
from smt.tuning.tuning import tune_model

logger = logging.getLogger(__name__)


def back_translate(
    corpus: tuple[Path, Path, Path],
    dev: Sequence[Sequence[str]],
    monolingual: Sequence[str],
    settings: Experiment,
    runtime: Runtime,
    folder: Path,
) -> int:
    """Write the pairs of `corpus` and then the new ones into `folder`, and count the new ones.

    All text is tokenised. `corpus` is the source, target and links, and `dev` the first two.
    """
    longest = settings.preparation.most_tokens
    usable = [words for words in map(split_words, monolingual) if 0 < len(words) <= longest]
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        decoder = _reverse_system(corpus, dev, settings, runtime, Path(scratch))
        sources: list[list[str]] = []
        with progress("Back-translating", len(usable)) as advance:
            for lists in decoder.batches(usable):
                sources += lists.target().sentences()
                advance(len(lists.totals))
    for name, real, made in (SOURCE_TEXT, corpus[0], sources), (TARGET_TEXT, corpus[1], usable):
        write_lines(folder / name, [*read_lines(real), *map(" ".join, made)])
    logger.info("Back-translated %s of %s lines", f"{len(usable):,}", f"{len(monolingual):,}")
    return len(usable)


def _reverse_system(
    corpus: tuple[Path, Path, Path],
    dev: Sequence[Sequence[str]],
    settings: Experiment,
    runtime: Runtime,
    folder: Path,
) -> Decoder:
    source, target, _ = corpus
    model, dev_files = folder / "model", [folder / "dev.target", folder / "dev.source"]
    links = AlignedCorpus.read(*corpus, "utf-8").links
    write_lines(folder / "links", Links(links.target, links.source).lines())
    extract(
        target, source, folder / "links", model, **dict(settings.phrases), threads=runtime.threads
    )
    train_lm(source, order=settings.lm.order, model=model)
    Model(model).update(lambda config: config.changed(search=settings.search_settings))
    for path, lines in zip(dev_files, reversed(dev), strict=True):
        write_lines(path, lines)
    tune_model(model, dev_files, settings.tuning.without_network(), runtime, folder)
    return Decoder(model, threads=runtime.threads)
