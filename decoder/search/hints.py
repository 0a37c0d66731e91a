"""What a translation memory knows about one sentence, in the form that the search scores.

Hints come in two channels: the sentence's fuzzy matches, and the pairs that were learnt. Each
channel is a tiny phrase table and a tiny n-gram model, given as weighted counts. The feature of
type `translation_memory` rewards agreement with them; `native/options/hints.h` defines its scores.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array, Ragged, offsets_of


class Hints(NamedTuple):
    """Target words are given by their index in `words`. Integers are int32, and floats float32."""

    words: str  # Separated by single spaces.
    # A row for each phrase pair: source start, source stop, and where the pair's part of
    # `phrase_words` and of `phrase_links` ends. Rows are sorted by start and then by stop.
    phrases: Array
    phrase_words: Array
    phrase_links: Array  # A source and a target position in turn, counted within the phrase.
    # A row for each phrase pair: its count in each channel, its source phrase's count in each
    # channel, and the logarithms of its inverse and direct lexical weights.
    phrase_values: Array
    passages: Array  # The target text whose n-grams are counted.
    passage_weights: Array  # A row for each word, a column for each channel. No n-gram spans a 0.
    strengths: Array  # For each channel, how much of the sentence it speaks for, from 0 to 1.


_COLUMNS, _VALUES = 4, 6  # Of `phrases` and of `phrase_values`.


def moved_hints(hints: Sequence[Hints | None], places: Ragged) -> list[Hints | None]:
    """The hints of sentences whose words have moved to `places`, which has a row for each.

    A phrase pair is dropped if its source words no longer stand together, in whatever order.
    """
    given = {number: one for number, one in enumerate(hints) if one and len(one.phrases)}
    if not given:
        return list(hints)
    tables = [one.phrases.reshape(-1, _COLUMNS) for one in given.values()]
    phrases = Ragged(np.concatenate(tables), offsets_of(list(map(len, tables))))
    sentence = np.array(list(given))[phrases.rows]
    start, stop, *ends = phrases.values.T
    word_counts, link_counts = (
        end - np.where(phrases.positions > 0, np.roll(end, 1), 0) for end in ends
    )
    words = Ragged(
        np.concatenate([one.phrase_words for one in given.values()]), offsets_of(word_counts)
    )
    links = Ragged(
        np.concatenate([one.phrase_links for one in given.values()]), offsets_of(link_counts)
    )
    values = np.concatenate([one.phrase_values.reshape(-1, _VALUES) for one in given.values()])

    first, length = places.offsets[sentence] + start, stop - start
    spans = Ragged(np.repeat(first, length), offsets_of(length))
    moved = places.values[spans.values + spans.positions]
    start = np.minimum.reduceat(moved, spans.offsets[:-1])
    stop = np.maximum.reduceat(moved, spans.offsets[:-1]) + 1
    pair = links.rows[::2]
    links.values[::2] = places.values[first[pair] + links.values[::2]] - start[pair]

    kept = np.flatnonzero(stop - start == length)
    kept = kept[np.lexsort((stop[kept], start[kept], sentence[kept]))]
    words, links, values, sentence = (
        words.take(kept),
        links.take(kept),
        values[kept],
        sentence[kept],
    )
    edges = np.searchsorted(sentence, np.arange(len(hints) + 1))
    ends = [rows.offsets[1:] - rows.offsets[edges[sentence]] for rows in (words, links)]
    table = np.stack([start[kept], stop[kept], *ends], axis=1, dtype=np.int32)
    results = list(hints)
    for number, one in given.items():
        begin, end = edges[number : number + 2]
        results[number] = one._replace(
            phrases=table[begin:end],
            phrase_words=words.values[words.offsets[begin] : words.offsets[end]],
            phrase_links=links.values[links.offsets[begin] : links.offsets[end]],
            phrase_values=values[begin:end],
        )
    return results
