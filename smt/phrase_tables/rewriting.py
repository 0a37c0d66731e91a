"""Copying a model with a phrase table that is written anew."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.features.stored_scores import save_scores
from decoder.files.array_damage import blocks_of
from decoder.files.atomic import remove
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.model.folder import Model, writing_model
from decoder.model.parts import check_parts
from decoder.model.table_writer import write_changed
from decoder.model.tables.part import TablePart
from smt.display.progress_bars import tracked
from smt.phrase_tables.scored import ScoredTable


@contextmanager
def rewriting(
    model: StrPath, output: StrPath, inputs: Iterable[StrPath | None] = ()
) -> Iterator[tuple[ScoredTable, Model]]:
    """Yield the model's verified table, and a copy of the model that will appear at `output`."""
    opened = Model(model)
    if Path(output).resolve() == Path(model).resolve():
        raise UserError(f"{output} is the model itself; choose another output folder")
    with writing_model(output, inputs) as draft:
        with unchanged(model):
            copy, scored = opened.copy_into(draft), ScoredTable(Model(model))
            # The new table gets new checksums, which must not vouch for old damage.
            check_parts(scored.model.config, scored.model.folder, thorough=True)
        scored.table.verify()
        yield scored, copy


def rewrite_table(scored: ScoredTable, is_kept: Array, copy: Model, *, rounded: bool) -> None:
    """Write the kept entries and their stored scores into `copy`, in the newest format."""

    def parts() -> Iterator[TablePart]:
        for entries, whole in scored.table.parts():
            part = whole.take(np.flatnonzero(is_kept[entries]))
            yield part.rounded() if rounded else part

    # The copy's files are links to the model's, so they must not be written to.
    remove(copy.table_folder)
    shown = tracked("Writing the phrase table", parts(), len(scored.table.stretches()))
    table = write_changed(copy.table_folder, scored.table, shown)
    for name, scores in scored.stored.items():
        folder = copy.folder / str(copy.config.features[name].scores)
        remove(folder)
        kept_scores = (scores[block][is_kept[block]] for block in blocks_of(len(is_kept)))
        save_scores(folder, kept_scores, table)
