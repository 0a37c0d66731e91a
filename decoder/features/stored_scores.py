"""A pair feature's scores for every entry of one phrase table."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from decoder import _native
from decoder.base.errors import UserError
from decoder.base.packed import Packed, width_for
from decoder.base.pools import in_order
from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from decoder.features.checked_calls import checked_scores
from decoder.features.protocols import PairFeature
from decoder.files.array_damage import blocks_of, check_fit, check_scores
from decoder.files.stored_arrays import (
    ArrayFormat,
    PackedWriter,
    StoredArrays,
    append_arrays,
    array_file,
)
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable, Rows

_MOST_CODED_ROWS = 256


@dataclass(frozen=True, eq=False)
class StoredScores:
    """A feature that gives only a few distinct rows of scores has a code for each entry."""

    rows: Array
    codes: Packed | None = None

    def __len__(self) -> int:
        return len(self.rows if self.codes is None else self.codes)

    def __getitem__(self, entries: Rows) -> Array:
        return self.rows[entries if self.codes is None else self.codes[entries]]

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    def verify(self) -> None:
        check_scores(self.rows)


def score_table(feature: PairFeature, table: PhraseTable, threads: int = 1) -> Iterator[Array]:
    """The scores of one stretch of entries after another.

    A feature gets only the words that a stretch holds, unless it sets `scores_in_bulk`. Then it
    gets the same lists of all the table's words every time, and is called from several threads.
    """
    words = table.source_vocabulary.words(), table.target_vocabulary.words()
    in_bulk = getattr(feature, "scores_in_bulk", False)

    def score(phrases: slice) -> Array:
        texts = map(Text, words, table.pairs(phrases))
        sources, targets = texts if in_bulk else map(Text.compact, texts)
        return checked_scores(feature, feature.score_pairs(sources, targets), len(sources))

    if threads == 1 or not in_bulk:
        yield from map(score, table.stretches())
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(pool, score, table.stretches(), ahead=threads)


def save_scores(folder: Path, parts: Iterable[Array], table: PhraseTable) -> None:
    folder.mkdir(exist_ok=True)
    distinct: dict[int, Array] = {}  # Rows by their hashes, until there are too many.
    for scores in parts:
        append_arrays(folder, scores=scores)
        if len(distinct) <= _MOST_CODED_ROWS:
            keys = _keys_of(scores)
            for key in np.unique(keys)[: _MOST_CODED_ROWS + 1].tolist():
                if key not in distinct:
                    distinct[key] = scores[np.argmax(keys == key)]
    if len(distinct) > _MOST_CODED_ROWS:
        return _FORMAT.save(folder, {}, table=table.hash())
    keys, width = np.array(sorted(distinct), np.uint64), width_for(len(distinct) - 1)
    codes, written = PackedWriter(folder, "codes", [width]), array_file(folder, "scores")
    for entries in blocks_of(len(table)):
        codes.append(np.searchsorted(keys, _keys_of(np.load(written, mmap_mode="r")[entries])))
    # Repeating rows up to a power of two makes every code valid.
    rows = np.array([distinct[key] for key in np.resize(keys, 1 << width).tolist()])
    return _FORMAT.save(folder, {"scores": rows, "codes": codes}, table=table.hash())


def _keys_of(scores: Array) -> Array:
    return _native.hash_rows(scores.view(np.int32).astype(np.int64))


def open_scores(model: Model, name: str, table: PhraseTable) -> StoredScores:
    scores, table_hash = _FORMAT.open(model.folder / str(model.config.features[name].scores))
    if len(scores) != len(table) or table_hash != table.hash():
        raise UserError(
            f"{model.place_of(name)}: the scores of '{name}' are of another phrase table; "
            f"store them again with 'smt add {model.folder} {model.folder_of(name)} --name {name}'"
        )
    return scores


def _read(stored: StoredArrays) -> tuple[StoredScores, str]:
    """The scores, and the hash of their phrase table. Version 1 never has codes."""
    rows = stored.array("scores", np.float32, (None, None))
    codes = stored.packed("codes") if "codes" in stored.details else None
    if codes is not None:
        check_fit(len(rows) == 1 << codes.widths[0], rows, codes.bytes)
    return StoredScores(rows, codes), stored.details["table"]


_FORMAT = ArrayFormat("stored scores", {1: _read, 2: _read})
