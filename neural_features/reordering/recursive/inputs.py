"""What the recursive network reads, in training and in search alike."""

import numpy as np

from decoder import Array, Joins
from neural_features.reordering.joins.blocks import Sentences

# A leaf reads a mean word vector for each language, four source words and two target words.
LEAF_VECTORS, SPLIT_WORDS, SEAM_WORDS = 2 + 4 + 2, 6, 2
STRAIGHT, INVERTED, LEAF = range(3)  # The types of node.
# The order of a join is judged by this many source words on each side of its middle.
REACH = 8


def words_around(sentences: Sentences, sentence: Array, *bounds: Array) -> Array:
    """The source words on both sides of each bound."""
    return sentences.words_at(sentence, *(at + step for at in bounds for step in (-1, 0)))


def split_words(sentences: Sentences, joins: Joins) -> tuple[Array, Array]:
    """The source words around the start, the middle and the stop of each join.

    Many joins have the same bounds, so the result is the distinct rows, and the row of each join.
    """
    bounds = joins.start, joins.middle, joins.stop
    keys = joins.sentence.astype(np.int64)
    for positions in bounds:
        keys = keys * (positions.max(initial=0) + 1) + positions
    _, first, rows = np.unique(keys, return_index=True, return_inverse=True)
    return words_around(sentences, joins.sentence[first], *(at[first] for at in bounds)), rows


def seam_words(joins: Joins, edges: Array) -> Array:
    """The two target words that a join puts next to each other."""
    return np.stack([edges[joins.first, 1], edges[joins.second, 0]], 1)


def word_pairs(joins: Joins) -> Array:
    """How many pairs of source words within REACH each join puts in order."""
    widths = joins.middle - joins.start, joins.stop - joins.middle
    pairs: Array = np.minimum(widths, REACH).prod(0)
    return pairs
