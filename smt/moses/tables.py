"""Moses' text tables, to and from the compiled table."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.atomic import writing
from decoder.files.lines import read_blocks
from decoder.model.phrase_table import to_floored_log
from decoder.model.reordering import ReorderingModel
from decoder.model.table_writer import write_table
from decoder.model.tables.part import EntryCounts, EntryLinks, TablePart
from smt.moses import _native


class ReorderingFile(NamedTuple):
    path: Path
    model: ReorderingModel


def compile_tables(
    phrases: Path, score_count: int, reordering: ReorderingFile | None, encoding: str, folder: Path
) -> int:
    """Write the compiled table into `folder`, and return its number of entries."""
    parsed = _parse(phrases, score_count, reordering, encoding)
    source_vocabulary, sources = _in_sorted_vocabulary(parsed.source_words, Ragged(*parsed.sources))
    target_vocabulary, targets = _in_sorted_vocabulary(parsed.target_words, Ragged(*parsed.targets))
    write_table(
        folder,
        [_in_table_order(parsed, sources, targets)],
        source_vocabulary=source_vocabulary,
        target_vocabulary=target_vocabulary,
        score_count=score_count,
        reordering_model=reordering.model if reordering else None,
    )
    return len(targets)


def _parse(
    phrases: Path, score_count: int, reordering: ReorderingFile | None, encoding: str
) -> _native.ParsedArrays:
    reader = _native.TableReader(
        score_count=score_count, reordering_count=reordering.model.score_count if reordering else 0
    )

    def read(path: Path, feed: Callable[[str], None]) -> None:
        reader.start_file()
        try:
            for block in read_blocks(path, encoding):
                feed(block)
        except ValueError as error:
            raise UserError(f"{path}, line {reader.line}: {error}") from None

    if reordering:
        read(reordering.path, reader.feed_reordering)
    read(phrases, reader.feed_phrases)
    parsed = reader.finish()
    if not len(parsed.source):
        raise UserError(f"{phrases} holds no phrase pairs")
    return parsed


def _in_sorted_vocabulary(words: list[str], phrases: Ragged) -> tuple[Vocabulary, Ragged]:
    ranked = Text.of([words])
    return Vocabulary.of(ranked.words), phrases.with_values(ranked.ids.values[phrases.values])


def _in_table_order(parsed: _native.ParsedArrays, sources: Ragged, targets: Ragged) -> TablePart:
    """Sort the entries by source phrase. The entries of one phrase keep the order of the file."""
    source_order = _native.sort_rows(sources)
    phrase_of_entry = np.argsort(source_order)[parsed.source]
    order = np.argsort(phrase_of_entry, kind="stable")

    def sorted_scores(probabilities: Array) -> Array:
        rows = probabilities.reshape(len(order), len(probabilities) // len(order))
        return to_floored_log(rows[order])

    return TablePart(
        sources=sources.take(source_order),
        entries_per_source=np.bincount(phrase_of_entry),
        targets=targets.take(order),
        scores=sorted_scores(parsed.scores),
        reordering=sorted_scores(parsed.reordering),
        counts=EntryCounts(
            target=parsed.target_count[order],
            source=parsed.source_count[order],
            pair=parsed.pair_count[order],
        ),
        links=EntryLinks(Ragged(*parsed.distinct_links), parsed.links[order]),
    )


def write_tables(
    parts: Iterable[TablePart], words: Sequence[Vocabulary], phrases: Path, reordering: Path | None
) -> None:
    """`words` spells the source and the target."""
    with (
        writing(phrases) as phrase_stream,
        writing(reordering) if reordering else nullcontext() as reordering_stream,
    ):
        for part in parts:
            lines = _native.format_table(part, *words)
            phrase_stream.write(lines.phrases)
            if reordering_stream:
                reordering_stream.write(lines.reordering)
