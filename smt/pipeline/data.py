"""Reading an experiment's text, and holding out the sets that it lacks."""

import hashlib
import logging
from dataclasses import dataclass

from decoder.errors import UserError
from decoder.lines import read_lines
from smt.corpus import read_parallel
from smt.pipeline.experiment import ExperimentFile

logger = logging.getLogger(__name__)

_MOST_HELD_OUT = 1000
_HELD_OUT_SHARE = 10  # At most one line in this many goes to each set.

Sides = list[list[str]]  # The source lines, then those of each reference.


@dataclass(frozen=True)
class Corpus:
    train: Sides
    dev: Sides
    test: Sides
    monolingual: list[str]
    held_out: list[str]  # The names of the sets that were taken from train.


def read_corpus(experiment: ExperimentFile) -> Corpus:
    data = experiment.settings.data

    def read(*paths: str) -> Sides:
        sides = read_parallel([experiment.resolve(path) for path in paths], data.encoding)
        return [[" ".join(line.split()) for line in lines] for lines in sides]

    train = read(data.train.source, data.train.target)
    given = {"dev": data.dev, "test": data.test}
    sets = {name: read(files.source, *files.target) for name, files in given.items() if files}
    missing = [name for name in given if name not in sets]
    if missing:
        train, held_out = _hold_out(train, missing, data.max_words)
        sets |= held_out
    monolingual = [
        line
        for path in data.monolingual
        for line in read_lines(experiment.resolve(path), data.encoding)
    ]
    return Corpus(train, sets["dev"], sets["test"], monolingual, missing)


def _hold_out(train: Sides, names: list[str], max_words: int) -> tuple[Sides, dict[str, Sides]]:
    """Sentences are picked by their hash, so every seed gets the same sets; repeats leave train."""
    pairs = list(zip(*train, strict=True))
    eligible = {
        source: target
        for source, target in reversed(pairs)
        if source and target and max(source.count(" "), target.count(" ")) < max_words
    }
    size = min(_MOST_HELD_OUT, len(eligible) // _HELD_OUT_SHARE)
    if not size:
        raise UserError(
            f"train has {len(eligible)} distinct usable pairs, too few to hold out "
            f"{' and '.join(names)}; give at least {_HELD_OUT_SHARE}, or name those sets under data"
        )
    shuffled = sorted(eligible, key=lambda source: hashlib.sha256(source.encode()).digest())
    sets = {}
    for at, name in enumerate(names):
        sources = shuffled[at * size : (at + 1) * size]
        sets[name] = [sources, [eligible[source] for source in sources]]
        logger.info("No %s set was given: held out %s pairs of train", name, f"{size:,}")
    taken = set(shuffled[: len(names) * size])
    return [list(side) for side in zip(*(p for p in pairs if p[0] not in taken), strict=True)], sets
