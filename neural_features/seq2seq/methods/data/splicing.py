"""Putting new pairs together from pieces of old ones, with their links."""

from typing import NamedTuple

import numpy as np

from decoder import Array, Ragged, Text
from neural_features.common.runs import runs
from neural_features.seq2seq.methods.word_pairs import WordPairs
from smt import Links


class Pieces(NamedTuple):
    """A row for each new sentence, and a column for each of its pieces, which may be empty.

    Edges count the words of the whole old text. Links are kept only between pieces of one `origin`.
    """

    start: Array
    stop: Array
    origin: Array


def spliced(pairs: WordPairs, source: Pieces, target: Pieces) -> WordPairs:
    (source_words, source_origins), (target_words, target_origins) = map(_words, (source, target))
    old_source, old_target = pairs.linked_words
    order = np.argsort(old_source, kind="stable")
    link_offsets = old_source[order].searchsorted(np.arange(len(pairs.source.ids.values) + 1))
    partners = Ragged(old_target[order], link_offsets).take(source_words.values)

    size = len(pairs.target.ids.values)
    keys = target_origins * size + target_words.values
    by_key, linked = np.argsort(keys), partners.rows
    found = by_key[keys[by_key].searchsorted(source_origins[linked] * size + partners.values)]
    offsets = partners.offsets[source_words.offsets]
    links = Links(
        Ragged(source_words.positions[linked], offsets),
        Ragged(target_words.positions[found], offsets),
    )
    return WordPairs(_text(pairs.source, source_words), _text(pairs.target, target_words), links)


def _words(pieces: Pieces) -> tuple[Ragged, Array]:
    """The old number of each word of the new sentences, and its origin, unique to its sentence."""
    count, columns = pieces.start.shape
    words = runs(pieces.start.ravel(), pieces.stop.ravel())
    origins = (pieces.origin + columns * np.arange(count)[:, None]).ravel()
    return Ragged(words.values, words.offsets[::columns]), origins[words.rows]


def _text(old: Text, words: Ragged) -> Text:
    return Text(old.words, words.with_values(old.ids.values[words.values]))
