"""Reading the tables of a normaliser's experiment, and holding out the sets that it lacks."""

import logging
from dataclasses import dataclass

import numpy as np

from decoder.base.errors import UserError
from decoder.files.lines import stream_lines
from smt.corpus.formats.endings import refuse_if_not_read
from smt.corpus.formats.pairs import CorpusFiles, read_files
from smt.corpus.parallel_text import (
    MAX_TRAINING_WORDS,
    describe_counts,
    unfit_pairs,
)
from smt.pipeline.data import Sides
from smt.pipeline.experiment import ExperimentFile

logger = logging.getLogger(__name__)

_HELD_OUT_SHARE, _MOST_HELD_OUT = 10, 5000
_USED_KEYS = {"format", "languages", "data", "preset", "seed", "memory", "temp_dir", "output"}


@dataclass(frozen=True)
class Tables:
    train: list[tuple[str, str]]
    withheld: list[tuple[str, str]]  # The rows that holding out took from the end of train.
    dev: Sides
    test: Sides
    monolingual: list[str]
    held_out: list[str]  # The names of the sets that were taken from train.
    dropped: dict[str, int]


def read_tables(file: ExperimentFile) -> Tables:
    settings, data = file.settings, file.settings.data
    of_corpora = {key for files in data.train for key in files.model_fields_set}
    if unused := sorted(settings.model_fields_set - _USED_KEYS | of_corpora & {"weight", "domain"}):
        logger.warning("A normaliser does not use these keys: %s", ", ".join(unused))

    def read(files: CorpusFiles) -> Sides:
        pairs = read_files(files, settings.languages, data.encoding, file.resolve("."))
        return list(map(list, pairs.sides))

    rows = [(old, modern) for files in data.train for old, modern in zip(*read(files), strict=True)]
    rows, dropped = _usable(rows)
    given = {"dev": data.dev, "test": data.test}
    sets = {name: read(files) for name, files in given.items() if files}
    missing = [name for name in given if name not in sets]
    # The last rows are held out together, so that they keep their context and their share of
    # unseen words.
    size = min(len(rows) // _HELD_OUT_SHARE, _MOST_HELD_OUT)
    if missing and not size:
        raise UserError(
            f"train has {len(rows)} usable rows, too few to hold out {' and '.join(missing)}; "
            f"give at least {_HELD_OUT_SHARE}, or name those sets under data"
        )
    kept = len(rows) - size * len(missing)
    for number, name in enumerate(missing):
        taken = rows[kept + number * size :][:size]
        sets[name] = list(map(list, zip(*taken, strict=True)))
        logger.info("No %s set was given: held out %s rows of train", name, f"{size:,}")
    monolingual = list[str]()
    for path in data.monolingual:
        refuse_if_not_read(path)
        monolingual += stream_lines(file.resolve(path), data.encoding)
    return Tables(
        rows[:kept], rows[kept:], sets["dev"], sets["test"], monolingual, missing, dropped
    )


def _usable(rows: list[tuple[str, str]]) -> tuple[list[tuple[str, str]], dict[str, int]]:
    """The rows to train on, and the number of the others for each reason."""
    lengths = np.array([[len(side.split()) for side in row] for row in rows]).T
    unfit = unfit_pairs(lengths[0], lengths[1], MAX_TRAINING_WORDS)
    left_out = {row for indices in unfit.values() for row in indices.tolist()}
    dropped = {reason: len(indices) for reason, indices in unfit.items()}
    if dropped:
        logger.warning("Left out of %s rows: %s", f"{len(rows):,}", describe_counts(dropped))
    return [row for number, row in enumerate(rows) if number not in left_out], dropped
