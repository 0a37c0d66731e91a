"""A probabilistic dictionary, counted from word links."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.vocabulary import Text
from decoder.files.atomic import write_lines, write_text
from decoder.files.lines import StrPath
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
# A spreadsheet takes a cell that starts with =, +, - or @ for a formula, and hides a leading
# apostrophe. Such words get an apostrophe in front.
_UNSAFE_STARTS = ("=", "+", "-", "@", "'")
# How the file of a dictionary starts, as a spreadsheet or as fields between spaces.
DICTIONARY_START = r"\ufeffsource.target.links.p_|\S+ \S+ \d+ [\d.e-]+ [\d.e-]+\n"


class Entry(NamedTuple):
    source: str
    target: str
    links: int
    p_target_given_source: float
    p_source_given_target: float


def dictionary_of(source: Text, target: Text, links: Links) -> list[Entry]:
    """The entries are sorted by source word, with each word's commonest translation first."""
    pairs, counts = np.empty(0, np.int64), np.empty(0, np.int64)
    for part in AlignedCorpus(source, target, links).parts():
        source_tokens, target_tokens = part.links.tokens(part.source, part.target)
        keys = part.source.ids.values[source_tokens].astype(np.int64) << 32
        keys |= part.target.ids.values[target_tokens]
        pairs, places = np.unique(np.concatenate([pairs, keys]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, np.ones(len(keys))])).astype(np.int64)
    order = np.lexsort((-counts, pairs >> 32))
    sources, targets, counts = pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, counts[order]
    return list(
        map(
            Entry,
            (source.words[word] for word in sources.tolist()),
            (target.words[word] for word in targets.tolist()),
            counts.tolist(),
            (counts / np.bincount(sources, counts)[sources]).tolist(),
            (counts / np.bincount(targets, counts)[targets]).tolist(),
        )
    )


def write_dictionary(path: StrPath, entries: Sequence[Entry]) -> None:
    """Write a spreadsheet if the name ends in .csv or .tsv, and otherwise fields between spaces."""

    def numbers(entry: Entry) -> list[str]:
        return [str(entry.links), *(f"{share:.4g}" for share in entry[3:])]

    delimiter = _DELIMITERS.get(Path(path).suffix.lower())
    if not delimiter:
        write_lines(path, (" ".join([*entry[:2], *numbers(entry)]) for entry in entries))
        return
    # The byte-order mark tells Excel that the file is UTF-8.
    table = io.StringIO()
    table.write("\ufeff")
    writer = csv.writer(table, delimiter=delimiter, lineterminator="\n")
    writer.writerow(Entry._fields)
    for entry in entries:
        words = ("'" * word.startswith(_UNSAFE_STARTS) + word for word in entry[:2])
        writer.writerow([*words, *numbers(entry)])
    write_text(path, table.getvalue())
