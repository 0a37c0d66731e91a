"""Pairs in subwords, as the network reads them.

A source row has *parts*: the sentence itself, and then each companion after a START.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decoder import Array, Ragged, Text
from neural_features.common.contexts import with_end
from neural_features.common.word_ids import END, START
from neural_features.seq2seq.methods.word_pairs import WordPairs
from neural_features.seq2seq.subwords import Subwords


class Direction(NamedTuple):
    """Rows of subwords that close with END."""

    given: Ragged
    predicted: Ragged
    # For each predicted subword, the start and stop in its given row of the words it is linked to.
    linked: Ragged | None = None

    def take(self, rows: Array) -> "Direction":
        return Direction(*(side if side is None else side.take(rows) for side in self))  # type: ignore[arg-type]

    @staticmethod
    def joined(*parts: "Direction") -> "Direction":
        sides = zip(*parts, strict=True)
        return Direction(*(None if None in side else Ragged.joined(*side) for side in sides))  # type: ignore[arg-type]


def encoded(pairs: WordPairs, subwords: Subwords) -> Direction:
    given = with_end(with_companions(subwords, pairs.source, pairs.companions))
    predicted = with_end(subwords.encode(pairs.target))
    if pairs.links is None:
        return Direction(given, predicted)
    return Direction(given, predicted, predicted.with_values(_linked(pairs, subwords, given)))


def with_companions(subwords: Subwords, source: Text, companions: Sequence[Text]) -> Ragged:
    """An empty sentence stays empty."""
    sentences = subwords.encode(source)
    if not companions:
        return sentences
    count, is_filled = len(sentences), sentences.lengths > 0
    marks, parts = Ragged(np.full(count, START), np.arange(count + 1)), [sentences]
    for companion in companions:
        parts += [marks, subwords.encode(companion)]
    order = np.arange(count)[:, None] + count * np.arange(len(parts))
    rows = Ragged.joined(*parts).take(order[is_filled].ravel())
    return Ragged(rows.values, rows.offsets[len(parts) * np.append(0, is_filled.cumsum())])


def part_numbers(rows: Ragged) -> Array:
    """For each subword, the number of its part."""
    marks = np.append(0, np.cumsum(rows.values == START))
    numbers: Array = marks[1:] - np.repeat(marks[rows.offsets[:-1]], rows.lengths)
    return numbers


def without_companions(rows: Ragged) -> Ragged:
    kept = (part_numbers(rows) == 0) | (rows.values == END)
    return Ragged(rows.values[kept], np.append(0, kept.cumsum())[rows.offsets])


def _linked(pairs: WordPairs, subwords: Subwords, given: Ragged) -> Array:
    """A word gets its first run of adjacent partners. END and unlinked words get the given END."""
    source, target = pairs.linked_words
    order = np.lexsort((source, target))
    source, target = source[order], target[order]
    opens_run = (np.diff(target, prepend=-1) != 0) | (np.diff(source, prepend=-1) != 1)
    run_lengths = np.bincount(opens_run.cumsum() - 1)
    words, first_runs = np.unique(target[opens_run], return_index=True)
    first = source[opens_run][first_runs]

    source_words, target_words = (subwords.by_word(text) for text in (pairs.source, pairs.target))
    pair = pairs.target.ids.rows
    ends = np.column_stack([given.lengths - 1, given.lengths])
    spans = ends[pair]
    edges = source_words.offsets[np.column_stack([first, first + run_lengths[first_runs]])]
    spans[words] = edges - source_words.offsets[pairs.source.ids.offsets[pair[words]], None]
    sentence_ends = target_words.offsets[pairs.target.ids.offsets[1:]]
    return np.insert(spans[target_words.rows], sentence_ends, ends, axis=0)
