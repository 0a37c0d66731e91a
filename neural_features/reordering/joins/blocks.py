"""What the models of joins know about a block: the phrases under one node of a tree."""

import numpy as np

from decoder import Array, Joins, Ragged, Trees
from neural_features.common.word_ids import END, MASKED, START
from neural_features.reordering.boundary_words import edge_words


def joined_edges(edges: Array, joins: Joins) -> Array:
    """The edge words of each join's translation. `edges` has those of the joins' parts."""
    first, second = edges[joins.first], edges[joins.second]
    outer, inner = (
        np.stack([first[:, 0], second[:, 1]], 1),
        np.stack([second[:, 0], first[:, 1]], 1),
    )
    return np.where(outer == MASKED, inner, outer)


def edges_of_nodes(phrases: Ragged, trees: Trees) -> Array:
    """The edge words of every node's translation, given the target phrases of the leaves."""
    edges = np.vstack([edge_words(phrases), np.zeros((len(trees.joins), 2), np.int32)])
    for rows in trees.levels():
        edges[len(phrases) + rows] = joined_edges(edges, trees.joins.take(rows))
    return edges


def left_and_right(joins: Joins) -> tuple[Array, Array]:
    """The two parts of each join in source order."""
    inverted, first, second = joins.inverted, joins.first, joins.second
    return np.where(inverted, second, first), np.where(inverted, first, second)


def side_by_side(table: Array, rows: Array) -> Array:
    """For each row of `rows`, the vectors that it names, joined into one."""
    return table.take(rows, axis=0).reshape(len(rows), rows.shape[1] * table.shape[1])


def order_scores(logits: Array, joins: Joins, width: int) -> Array:
    """log p(straight) in the first column for a straight join, or log p(inverted) in the second."""
    scores, rows = np.zeros((len(joins), width), np.float32), np.arange(len(joins))
    order = joins.inverted.astype(np.intp)
    scores[rows, order] = logits[rows, order] - np.logaddexp(logits[:, 0], logits[:, 1])
    return scores


class NodeStates:
    """An array with a row for each node of a batch. A node's row is its handle."""

    def __init__(self, leaves: Array) -> None:
        self.rows, self._count = leaves, len(leaves)

    def add(self, rows: Array) -> Array:
        """Returns the new nodes' handles."""
        first, self._count = self._count, self._count + len(rows)
        if self._count > len(self.rows):
            taller = np.empty((2 * self._count, *rows.shape[1:]), self.rows.dtype)
            taller[:first] = self.rows[:first]
            self.rows = taller
        self.rows[first : self._count] = rows
        return np.arange(first, self._count)


class Sentences:
    """Source sentences, in which a position may also lie just outside its sentence."""

    def __init__(self, source: Ragged) -> None:
        self._firsts = source.offsets[:-1] + 2 * np.arange(len(source)) + 1
        self._words = np.full(len(source.values) + 2 * len(source), END, np.int32)
        self._words[self._firsts - 1] = START
        self._words[self._firsts[source.rows] + source.positions] = source.values

    def words_at(self, sentence: Array, *positions: Array) -> Array:
        """A column for each array of positions."""
        words: Array = self._words[self._firsts[sentence, None] + np.stack(positions, 1)]
        return words
