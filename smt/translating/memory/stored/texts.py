"""The stored pairs as they were written, with the indexes that find a source text.

Version 1 has each text in full, and is what training keeps until the pairs have their tokens.
Version 2 has only what the tokens do not tell; see `native/patches.h`.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.packed import Packed
from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Vocabulary
from decoder.files.array_damage import check_fit, damage_in
from decoder.files.manifest import RESTORE, DamageError
from decoder.files.stored_arrays import (
    ArrayFormat,
    Storable,
    StoredArrays,
    append_arrays,
    save_arrays,
)
from smt.corpus.formats.units import Plural
from smt.translating.memory import _native
from smt.translating.memory.aligned.packed_rows import packed_offsets
from smt.translating.memory.aligned.pairs import AlignedPairs, Side
from smt.translating.memory.entries import Pair, single_spaced
from smt.translating.memory.exact.keys import outline_key, text_key

TEXTS_FOLDER, INDEX_FOLDER = "texts", "index"
_KIND = "texts of a translation memory"
_COLUMNS = ("sources", "targets", "contexts", "plurals")
_PAIRS_AT_ONCE = 20_000


class _Column(NamedTuple):
    text: Callable[[int], bytes]  # In UTF-8.
    values: Array
    offsets: Array | Packed


class KeyIndex(NamedTuple):
    keys: Array  # Sorted.
    pairs: Array  # The pair that has each key. Pairs with equal keys are in their order.

    def find(self, keys: Sequence[int]) -> list[slice]:
        """For each key, where its pairs are in `pairs`."""
        wanted = np.array(keys, np.uint64)
        starts, stops = (
            self.keys.searchsorted(wanted, "left"),
            self.keys.searchsorted(wanted, "right"),
        )
        return list(map(slice, starts.tolist(), stops.tolist()))


@dataclass(frozen=True, eq=False)
class StoredTexts:
    """First come the pairs that were trained on, then those that cleaning left out, and last those
    that were held out for tuning and testing.
    """

    columns: Sequence[_Column]  # In the order of _COLUMNS. A plural is in JSON, or empty.
    origin_ids: Array
    origins: list[str]
    # How often each pair occurs. Only the last of equal pairs has the count, and is indexed.
    repeats: Array
    by_text: KeyIndex
    by_outline: KeyIndex
    trained: int
    first_held_out: int

    @staticmethod
    def open(folder: Path, tokens: AlignedPairs | None = None) -> "StoredTexts":
        """Only version 1 can do without `tokens`."""
        return _format(tokens, folder).open(folder)

    def __len__(self) -> int:
        return len(self.repeats)

    def __getitem__(self, number: int) -> Pair:
        source, target, context, plural = (_text(column, number) for column in self.columns)
        if not 0 <= (origin := int(self.origin_ids[number])) < len(self.origins):
            raise damage_in(self.origin_ids)
        try:
            forms = Plural(*json.loads(plural)) if plural else None
        except (ValueError, TypeError):
            raise damage_in(self.columns[-1].values) from None
        return Pair(source, target, context, self.origins[origin], "", forms)

    def numbers(self, index: KeyIndex, places: slice, part: slice) -> list[int]:
        numbers: list[int] = index.pairs[places][part].tolist()
        if max(numbers) >= len(self):
            raise damage_in(index.pairs)
        return numbers

    def with_plurals(self) -> list[int]:
        lengths = np.diff(self.columns[-1].offsets[:])
        numbers: list[int] = np.flatnonzero(lengths * self.repeats).tolist()
        return numbers


def _text(column: _Column, row: int) -> str:
    try:
        return column.text(row).decode()
    except UnicodeDecodeError:
        raise damage_in(column.values) from None


def write_texts(pairs: Iterable[Pair], trained: int, first_held_out: int, folder: Path) -> None:
    no_rows = dict.fromkeys(_COLUMNS, Vocabulary.of([]))
    save_arrays(folder, _KIND, 1, no_rows)
    origins: dict[str, int] = {}
    parts = []
    for part in _in_parts(pairs):
        rows = [(*pair[:3], json.dumps(pair.plural) if pair.plural else "") for pair in part]
        columns = (Vocabulary.of(column).spellings for column in zip(*rows, strict=True))
        append_arrays(folder, **dict(zip(_COLUMNS, columns, strict=True)))
        sources = [single_spaced(pair.source) for pair in part]
        numbers = [
            [origins.setdefault(pair.origin, len(origins)) for pair in part],
            [text_key("\0".join(row)) for row in rows],
            list(map(text_key, sources)),
            list(map(outline_key, sources)),
        ]
        parts.append(np.array(numbers, np.uint64))
    origin_ids, identities, *keys = np.hstack(parts)
    _, from_end, counts = np.unique(identities[::-1], return_index=True, return_counts=True)
    repeats = np.zeros(len(identities), np.uint32)
    repeats[len(repeats) - 1 - from_end] = counts
    arrays = {"origin_ids": origin_ids.astype(np.int32), "repeats": repeats}
    indexed = np.flatnonzero(repeats)
    for name, column in zip(("text", "outline"), keys, strict=True):
        order = indexed[np.argsort(column[indexed], kind="stable")]
        arrays |= {f"{name}_keys": column[order], f"{name}_pairs": order.astype(np.uint32)}
    with_origins = {**arrays, "origins": Vocabulary.of(origins)}
    save_arrays(folder, _KIND, 1, with_origins, trained=trained, first_held_out=first_held_out)


def _in_parts(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    remaining = iter(pairs)
    while part := list(islice(remaining, _PAIRS_AT_ONCE)):
        yield part


def write_patched(whole: Path, tokens: AlignedPairs, folder: Path) -> None:
    """Write version 2 of the texts that `write_texts` left in the folder `whole`."""
    texts, stored = StoredTexts.open(whole), StoredArrays(whole, _KIND)
    arrays: dict[str, Storable] = {
        "origin_ids": texts.origin_ids.astype(np.min_scalar_type(len(texts.origins))),
        "origins": Vocabulary.of(texts.origins),
        "repeats": texts.repeats.astype(np.min_scalar_type(texts.repeats.max())),
    }
    for name, index in {"text": texts.by_text, "outline": texts.by_outline}.items():
        arrays |= {f"{name}_keys": index.keys, f"{name}_pairs": index.pairs}
    folder.mkdir()
    for name, side in _tokens_by_column(tokens).items():
        column, lengths = stored.ragged(name, np.uint8), []
        for first in range(0, len(column), _PAIRS_AT_ONCE):
            part = column.between(first, first + _PAIRS_AT_ONCE)
            patches = Ragged(*_native.patches(part, side, first))
            append_arrays(folder, **{name: patches.values})
            lengths.append(patches.lengths)
        arrays[f"{name}.offsets"] = Packed.of(offsets_of(np.concatenate(lengths)))
    _format(tokens, folder).save(
        folder, arrays, trained=texts.trained, first_held_out=texts.first_held_out
    )


def _tokens_by_column(tokens: AlignedPairs) -> dict[str, Side | None]:
    return dict(zip(_COLUMNS, (tokens.source, tokens.target, None, None), strict=True))


def _read_version_1(stored: StoredArrays) -> StoredTexts:
    def column(name: str) -> _Column:
        rows = stored.ragged(name, np.uint8)
        return _Column(lambda row: rows[row].tobytes(), rows.values, rows.offsets)

    return _texts(stored, list(map(column, _COLUMNS)))


def _read_version_2(tokens: AlignedPairs | None, folder: Path, stored: StoredArrays) -> StoredTexts:
    assert tokens
    columns = []
    for name, side in _tokens_by_column(tokens).items():
        patches = stored.array(name, np.uint8, (None,))
        offsets = packed_offsets(stored, name, len(patches), patches)
        text = _native.PatchedTexts(patches, offsets, side).text
        checked = partial(_patched, text, folder) if side else text
        columns.append(_Column(checked, patches, offsets))
    return _texts(stored, columns)


def _patched(text: Callable[[int], bytes], folder: Path, row: int) -> bytes:
    """A patch that does not fit its tokens cannot tell which of the two is damaged."""
    try:
        return text(row).decode().encode()
    except (DamageError, UnicodeDecodeError):
        raise DamageError(
            f"{folder} does not fit {folder.with_name(INDEX_FOLDER)}, so a file in one of the two "
            f"is damaged; {RESTORE}"
        ) from None


def _texts(stored: StoredArrays, columns: list[_Column]) -> StoredTexts:
    repeats = stored.array("repeats", np.unsignedinteger, (None,))
    for column in columns:
        check_fit(len(column.offsets) == len(repeats) + 1, column.values, repeats)

    def index(name: str) -> KeyIndex:
        keys = stored.array(f"{name}_keys", np.uint64, (None,))
        return KeyIndex(keys, stored.array(f"{name}_pairs", np.uint32, keys.shape))

    trained, first_held_out = stored.details["trained"], stored.details["first_held_out"]
    if not (
        type(trained) is type(first_held_out) is int
        and 0 <= trained <= first_held_out <= len(repeats)
    ):
        raise stored.wrong_header("texts of this memory")
    return StoredTexts(
        columns,
        stored.array("origin_ids", np.integer, repeats.shape),
        stored.vocabulary("origins").words(),
        repeats,
        index("text"),
        index("outline"),
        trained,
        first_held_out,
    )


def _format(tokens: AlignedPairs | None, folder: Path) -> ArrayFormat[StoredTexts]:
    return ArrayFormat(_KIND, {1: _read_version_1, 2: partial(_read_version_2, tokens, folder)})
