"""Writing a phrase table in parts, so that a large table is never in memory whole.

`native/tables/table_encoder.h` explains the two passes.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from decoder import _native
from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Vocabulary
from decoder.files.manifest import seal
from decoder.files.stored_arrays import PackedWriter, append_arrays
from decoder.model.phrase_table import FORMAT, PhraseTable
from decoder.model.reordering import ReorderingModel
from decoder.model.tables.coded import BLOCK_ROWS
from decoder.model.tables.part import TablePart

_INDEX_BITS = 40
_SYMBOL_BYTES_AT_ONCE = 1 << 22
# The native `SymbolKind` numbers the palettes in this order.
_SCORE_PALETTES = ("reordering", "inverse", "direct")
_PALETTES = ("source_words", "target_words", "link_patterns", *_SCORE_PALETTES)


def write_table(
    folder: Path,
    parts: Iterable[TablePart],
    *,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    score_count: int,
    reordering_model: ReorderingModel | None,
) -> None:
    """The vocabularies must be sorted, and the parts must come in the order of their phrases."""
    folder.mkdir(exist_ok=True)
    reordering_count = reordering_model.score_count if reordering_model else 0
    encoder = _native.TableEncoder(
        source_words=len(source_vocabulary),
        target_words=len(target_vocabulary),
        score_count=score_count,
        reordering_count=reordering_count,
    )
    first_entries = PackedWriter(folder, "first_entries", [_INDEX_BITS])
    by_first_word, source_count, entry_count = np.zeros(len(source_vocabulary), np.int64), 0, 0
    with TemporaryFile(dir=folder) as sources, TemporaryFile(dir=folder) as entries:
        for part in parts:
            for file, symbols in zip((sources, entries), encoder.add(part), strict=True):
                file.write(symbols.data)
            first_words = part.sources.values[part.sources.offsets[:-1]]
            by_first_word += np.bincount(first_words, minlength=len(by_first_word))
            firsts = entry_count + offsets_of(part.entries_per_source)[:-1]
            first_entries.append(firsts[-source_count % BLOCK_ROWS :: BLOCK_ROWS])
            source_count += len(part.sources)
            entry_count += len(part.targets)
        first_entries.append(np.array([entry_count]))
        palettes, codes = _ranked_palettes(encoder, reordering_count)
        indexes = {
            "source_starts": _write_stream(folder, "sources", "source_starts", sources, codes),
            "entry_starts": _write_stream(folder, "entries", "entry_starts", entries, codes),
            "first_entries": first_entries,
        }
    FORMAT.save(
        folder,
        {
            "source_vocabulary": source_vocabulary,
            "target_vocabulary": target_vocabulary,
            "first_source": offsets_of(by_first_word),
            **palettes,
            **indexes,
        },
        reordering=reordering_model and str(reordering_model),
        score_count=score_count,
        source_count=source_count,
        entry_count=entry_count,
        **{f"{name}_rows": len(palettes[name]) for name in _SCORE_PALETTES},
    )
    seal(folder)


def write_changed(folder: Path, table: PhraseTable, parts: Iterable[TablePart]) -> PhraseTable:
    """Write parts that were made from those of `table`, and open the new table."""
    write_table(
        folder,
        parts,
        source_vocabulary=table.source_vocabulary,
        target_vocabulary=table.target_vocabulary,
        score_count=table.score_count,
        reordering_model=table.reordering_model,
    )
    return PhraseTable.open(folder)


def _ranked_palettes(
    encoder: _native.TableEncoder, reordering_count: int
) -> tuple[dict[str, Array | Ragged], list[Array]]:
    """Each palette with its commonest row first, and the code that each row has there."""
    palettes, codes = dict[str, Array | Ragged](), []
    for number, name in enumerate(_PALETTES):
        order = np.argsort(-encoder.take_uses(number), kind="stable")
        codes.append(np.argsort(order).astype(np.uint32))
        if name in _SCORE_PALETTES:
            count_and_scores = 1 + (reordering_count if name == "reordering" else 1)
            palettes[name] = encoder.take_rows(number).reshape(-1, count_and_scores)[order]
        elif name == "link_patterns":
            palettes[name] = Ragged(*encoder.take_link_patterns()).take(order)
        else:
            palettes[name] = order.astype(np.int32)
    return palettes, codes


def _write_stream(
    folder: Path, name: str, index_name: str, symbols: IO[bytes], codes: list[Array]
) -> PackedWriter:
    """Write a stream of bytes, and return the index of its blocks."""
    starts, size = PackedWriter(folder, index_name, [_INDEX_BITS]), 0
    append_arrays(folder, **{name: np.empty(0, np.uint8)})
    symbols.seek(0)
    while block := symbols.read(_SYMBOL_BYTES_AT_ONCE):
        encoded, block_starts = _native.encode_symbols(np.frombuffer(block, np.uint32), codes)
        append_arrays(folder, **{name: encoded})
        starts.append(size + block_starts)
        size += len(encoded)
    starts.append(np.array([size]))
    return starts
