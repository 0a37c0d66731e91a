"""Reading an experiment's text, and holding out the sets that it lacks."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from decoder.base.errors import UserError
from decoder.files.lines import stream_lines
from smt.corpus.formats.endings import refuse_if_not_read
from smt.corpus.formats.pairs import CorpusFiles, Pairs, read_files
from smt.pipeline.experiment import ExperimentFile
from smt.sharding.off_heap import Spool

logger = logging.getLogger(__name__)

_MOST_HELD_OUT = 1000
_HELD_OUT_SHARE = 10  # At most one line in this many goes to each set.
# A held-out dev set that is smaller than this share of train is not worth a second training.
_LEAST_SHARE_TO_RETURN = 0.02

Sides = list[list[str]]  # The source lines, then those of each reference.


@dataclass(frozen=True)
class Corpus:
    train: Pairs
    withheld: Pairs  # Every pair that holding out took from train.
    dev: Sides
    test: Sides
    monolingual: Spool[str]
    held_out: list[str]  # The names of the sets that were taken from train.
    in_train: dict[str, int]  # By set: how many of its source lines also occur in train.
    # The corpus with the held-out dev pairs back in train, if they are enough to matter.
    with_dev: "Corpus | None" = None

    def free_training_text(self) -> None:
        for lines in self.train.sides:
            lines.clear()
        if not self.with_dev:  # That corpus has the same text, and is prepared later.
            self.monolingual.clear()
        self.train.records.clear()


def read_corpus(experiment: ExperimentFile, sift: Callable[[Pairs], Pairs] | None = None) -> Corpus:
    """`sift` may take pairs from the training data before any are held out."""
    settings, data = experiment.settings, experiment.settings.data

    def read(files: CorpusFiles) -> Pairs:
        return read_files(files, settings.languages, data.encoding, experiment.resolve("."))

    train = Pairs.joined(list(map(read, data.train)))
    train = sift(train) if sift else train
    given = {"dev": data.dev, "test": data.test}
    sets = {name: list(map(list, read(files).sides)) for name, files in given.items() if files}
    missing = [name for name in given if name not in sets]
    everything, withheld = train, train.take([])
    if missing:
        sets |= _hold_out(train, missing, settings.preparation.most_tokens)
        train, withheld = _split(everything, [sets[name] for name in missing])
    for path in data.monolingual:
        refuse_if_not_read(path)
    monolingual = Spool(
        line
        for path in data.monolingual
        for line in stream_lines(experiment.resolve(path), data.encoding)
    )
    overlaps = _overlaps(train, sets)
    corpus = Corpus(train, withheld, sets["dev"], sets["test"], monolingual, missing, overlaps)
    if "dev" not in missing or len(sets["dev"][0]) < _LEAST_SHARE_TO_RETURN * len(train.sides[0]):
        return corpus
    train, withheld = _split(everything, [sets[name] for name in missing if name != "dev"])
    return replace(corpus, with_dev=replace(corpus, train=train, withheld=withheld))


def _split(pairs: Pairs, sets: list[Sides]) -> tuple[Pairs, Pairs]:
    """The pairs whose source is in none of the sets, and the other pairs."""
    taken = {source for sides in sets for source in sides[0]}
    return (
        pairs.take([row for row, line in enumerate(pairs.sides[0]) if line not in taken]),
        pairs.take([row for row, line in enumerate(pairs.sides[0]) if line in taken]),
    )


def _overlaps(train: Pairs, sets: dict[str, Sides]) -> dict[str, int]:
    wanted = {line for sides in sets.values() for line in sides[0] if line}
    known = wanted.intersection(train.sides[0])
    counts = {name: sum(line in known for line in sides[0]) for name, sides in sets.items()}
    for name, count in counts.items():
        if count:
            logger.warning(
                "%s of the %s source lines of %s also occur in train, so its scores may flatter",
                *(f"{count:,}", f"{len(sets[name][0]):,}", name),
            )
    return counts


def _hold_out(train: Pairs, names: list[str], max_words: int) -> dict[str, Sides]:
    """The held-out sets by name. Sentences are picked by hash, so every seed gets the same."""
    pairs = (
        (source, target)
        for source, target in zip(*train.sides, strict=True)
        if source and target and max(source.count(" "), target.count(" ")) < max_words
    )
    eligible = _first_by_hash(pairs, _MOST_HELD_OUT * _HELD_OUT_SHARE)
    size = min(_MOST_HELD_OUT, len(eligible) // _HELD_OUT_SHARE)
    if not size:
        raise UserError(
            f"train has {len(eligible)} distinct usable pairs, too few to hold out "
            f"{' and '.join(names)}; give at least {_HELD_OUT_SHARE}, or name those sets under data"
        )
    shuffled = list(eligible)
    sets = {}
    for index, name in enumerate(names):
        sources = shuffled[index * size : (index + 1) * size]
        sets[name] = [sources, [eligible[source] for source in sources]]
        logger.info("No %s set was given: held out %s pairs of train", name, f"{size:,}")
    return sets


def _first_by_hash(pairs: Iterable[tuple[str, str]], count: int) -> dict[str, str]:
    """The `count` sources with the lowest hashes, in that order, each with its first target."""
    by_hash: dict[bytes, tuple[str, str]] = {}
    for pair in pairs:
        by_hash.setdefault(hashlib.sha256(pair[0].encode()).digest(), pair)
        if len(by_hash) > 2 * count:
            by_hash = {key: by_hash[key] for key in sorted(by_hash)[:count]}
    return dict(by_hash[key] for key in sorted(by_hash)[:count])
