"""The stored pairs as tokens and links, with their n-gram index and their link counts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from decoder.base.packed import Packed, width_for
from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Vocabulary
from decoder.files.array_damage import check_fit, damage_in
from decoder.files.stored_arrays import ArrayFormat, PackedWriter, Storable, StoredArrays
from smt.corpus.parallel_text import AlignedCorpus
from smt.sharding.off_heap import VALUES_AT_ONCE, RaggedWriter
from smt.translating.memory import _native
from smt.translating.memory.aligned.link_counts import LONGEST_JUMP, LinkCounts
from smt.translating.memory.aligned.packed_rows import PackedRows
from smt.translating.memory.aligned.pairs import AlignedPairs, Side, interleaved
from smt.translating.memory.aligned.word_codes import codes_of

_SIDES = ("source", "target")
_TOKENS_INDEXED_AT_ONCE = 8_000_000


@dataclass(frozen=True, eq=False)
class StoredIndex:
    pairs: AlignedPairs
    postings: PackedRows  # See `native/indexes.h`.
    lengths: Array  # Of each source, in tokens.
    counts: LinkCounts

    @staticmethod
    def open(folder: Path) -> "StoredIndex":
        return _FORMAT.open(folder)


def write_index(
    parts: Iterable[AlignedCorpus], counts: LinkCounts, repeats: Array, folder: Path
) -> None:
    """Only a part of the pairs is in memory at a time. Pairs without `repeats` are not indexed."""
    # The width of an id is known only at the end, so the rows first go to temporary files.
    writers = {name: RaggedWriter() for name in (*_SIDES, "links")}
    vocabularies: dict[str, dict[str, int]] = {side: {} for side in _SIDES}
    latest: dict[str, tuple[Sequence[str], Array]] = {}
    for part in parts:
        writers["links"].append(interleaved(part.links))
        for (side, ids), text in zip(vocabularies.items(), (part.source, part.target), strict=True):
            # The parts of one corpus share their words, which are then numbered only once.
            if text.words is not latest.get(side, (None,))[0]:
                ordinals = [ids.setdefault(word, len(ids)) for word in text.words]
                latest[side] = text.words, np.array(ordinals, np.int32)
            numbers = latest[side][1]
            writers[side].append(text.ids.with_values(numbers[text.ids.values]))
    folder.mkdir(exist_ok=True)
    columns = {name: writer.mapped() for name, writer in writers.items()}
    codes = {side: codes_of(words) for side, words in vocabularies.items()}
    lengths = columns["source"].lengths.clip(max=np.iinfo(np.uint16).max).astype(np.uint16)
    arrays: dict[str, Storable] = {
        "lengths": lengths,
        **{f"{side}_codes": codes[side] for side in _SIDES},
        **{f"{side}_words": Vocabulary.of(vocabularies[side]) for side in _SIDES},
        **{f"link_{name}": array for name, array in vars(counts).items()},
    }
    for name, rows in columns.items():
        arrays |= _packed(folder, name, [rows], rows.values.max(initial=0))
    postings = _postings(columns["source"], codes["source"], repeats)
    _FORMAT.save(folder, arrays | _packed(folder, "postings", postings, len(repeats) - 1))


def _packed(folder: Path, name: str, parts: Iterable[Ragged], highest: int) -> dict[str, Storable]:
    values, lengths = PackedWriter(folder, name, [width_for(highest)]), []
    for rows in parts:
        lengths.append(rows.lengths)
        for first in range(0, len(rows.values), VALUES_AT_ONCE):
            values.append(rows.values[first : first + VALUES_AT_ONCE])
    return {name: values, f"{name}.offsets": Packed.of(offsets_of(np.concatenate(lengths)))}


def _postings(source: Ragged, codes: Array, repeats: Array) -> Iterator[Ragged]:
    # There are about two buckets for each distinct n-gram. A large corpus repeats more n-grams.
    tokens = len(source.values)
    buckets = min(tokens // 2, 1_000_000 + tokens // 8) + 1
    edges = np.linspace(0, buckets, tokens // _TOKENS_INDEXED_AT_ONCE + 2).astype(int)
    for first, stop in pairwise(edges.tolist()):
        yield Ragged(
            *_native.index_part(source, codes, repeats, buckets=buckets, first=first, stop=stop)
        )


def _read_version_1(stored: StoredArrays) -> StoredIndex:
    """Version 1 has plain arrays, no source words, and lexical costs, which are now computed."""
    types: dict[str, type[np.integer]] = dict.fromkeys(_SIDES, np.int32)
    types |= {"links": np.uint16, "postings": np.uint32}
    rows = {name: PackedRows.read_unpacked(stored, name, dtype) for name, dtype in types.items()}
    return _index(stored, rows, Vocabulary.of([]))


def _read_version_2(stored: StoredArrays) -> StoredIndex:
    rows = {name: PackedRows.mapped(stored, name) for name in (*_SIDES, "links", "postings")}
    return _index(stored, rows, stored.vocabulary("source_words"))


def _index(stored: StoredArrays, rows: dict[str, PackedRows], words: Vocabulary) -> StoredIndex:
    source, target = (
        Side(rows[side], stored.array(f"{side}_codes", np.uint64, (None,)), vocabulary)
        for side, vocabulary in zip(_SIDES, (words, stored.vocabulary("target_words")), strict=True)
    )
    for other in (target.ids, rows["links"]):
        check_fit(len(other) == len(source.ids), other.offsets.bytes, source.ids.offsets.bytes)
    keys = stored.array("link_keys", np.uint64, (None,))
    counts = LinkCounts(
        keys,
        stored.array("link_counts", np.uint32, keys.shape),
        stored.array("link_jumps", np.int64, (2, 2 * LONGEST_JUMP + 1)),
        stored.array("link_totals", np.int64, (2, 2)),
    )
    for array, is_possible in [
        (rows["postings"].offsets.bytes, len(rows["postings"])),
        (keys, len(keys)),
        (counts.totals, counts.totals.min() >= 0),
    ]:
        if not is_possible:
            raise damage_in(array)
    lengths = stored.array("lengths", np.uint16, (len(source.ids),))
    pairs = AlignedPairs(source, target, rows["links"])
    return StoredIndex(pairs, rows["postings"], lengths, counts)


_FORMAT = ArrayFormat("index of a translation memory", {1: _read_version_1, 2: _read_version_2})
