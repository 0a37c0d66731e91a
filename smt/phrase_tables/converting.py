"""Copying a model with its phrase table and n-gram LMs in the newest formats."""

import logging
from pathlib import Path
from typing import get_args

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.files.atomic import remove
from decoder.files.lines import StrPath
from decoder.model.config import NGRAM_TYPE
from decoder.model.ngram import NgramModel
from decoder.model.phrase_table import PhraseTable
from decoder.model.storage import Storage, is_exact
from smt.extraction.thinning import KINDS, Thinning, kinds_of
from smt.phrase_tables.rewriting import rewrite_table, rewriting
from smt.submodels.description import DESCRIPTION_FILE

logger = logging.getLogger(__name__)

_COUNTS = 4  # Thinning looks at the counts 1 and 2. The last column takes all the higher counts.


def convert(model: StrPath, output: StrPath, *, storage: Storage = "auto") -> None:
    """The copy keeps the model's weights. With "exact", it also translates as the model does."""
    if storage not in get_args(Storage):
        raise UserError(f"the storage is auto, exact or compact, not '{storage}'")
    with rewriting(model, output) as (scored, copy):
        table, exact = scored.table, is_exact(storage, len(scored.table))
        is_kept = np.ones(len(table), bool) if exact else _kept_by_thinning(table)
        rewrite_table(scored, is_kept, copy, rounded=not exact)
        names = (name for name, entry in copy.config.features.items() if entry.type == NGRAM_TYPE)
        for folder in set(map(copy.folder_of, names)):
            _convert_lm(folder, storage)
        before, after = (_megabytes(folder) for folder in (scored.model.folder, copy.folder))
    logger.info(
        "Converted %s MB to %s MB, with %s of %s phrase pairs",
        *(f"{number:,.0f}" for number in (before, after, is_kept.sum(), len(table))),
    )


def _kept_by_thinning(table: PhraseTable) -> Array:
    count_of_counts = np.zeros(KINDS * _COUNTS, np.int64)
    for _, part in table.parts():
        counts = np.rint(part.counts.pair).clip(0, _COUNTS - 1).astype(np.int64)
        count_of_counts += np.bincount(kinds_of(part) * _COUNTS + counts, minlength=KINDS * _COUNTS)
    thinning = Thinning.of(count_of_counts.reshape(KINDS, _COUNTS))
    return np.concatenate(
        [
            thinning.keeps(kinds_of(part), part.counts.pair, part.counts.source)
            for _, part in table.parts()
        ]
    )


def _convert_lm(folder: Path, storage: Storage) -> None:
    lm = NgramModel.open(folder)
    lm.verify()
    # The old files are links to the model's. They stay mapped after their names are gone.
    for path in set(folder.iterdir()) - {folder / DESCRIPTION_FILE}:
        remove(path)
    lm.save(folder, storage)


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
