"""The joins of a chart search, and the trees that they form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from decoder import _native
from decoder.base.ragged import Array, Ragged
from decoder.features.batch import Batch, Derivations


@dataclass(frozen=True, eq=False)
class Joins:
    """Each row puts the translations of two neighbouring source spans side by side."""

    first: Array  # `first` and `second` name the two parts, in target order.
    second: Array
    inverted: Array  # Whether the first part is the right one in the source.
    sentence: Array
    start: Array  # The parts cover `start` up to `middle`, and `middle` up to `stop`.
    middle: Array
    stop: Array

    def __len__(self) -> int:
        return len(self.first)

    def take(self, rows: Array) -> "Joins":
        return Joins(**{name: column[rows] for name, column in vars(self).items()})

    def renumbered(self, numbers: Array) -> Self:
        """The same joins, with part n named `numbers[n]`."""
        return replace(self, first=numbers[self.first], second=numbers[self.second])


@dataclass(frozen=True, eq=False)
class Trees:
    """The trees of derivations, which follow from the order of their phrases.

    The batch's options are the first nodes, and row n of `joins` is the nth node after them. A join
    that several trees share is listed once, and after its two parts.
    """

    joins: Joins  # Their parts are nodes.
    heights: Array  # For each join, the most joins on a way down to a phrase, itself included.
    nodes: Ragged  # For each derivation, its options and then its joins. The root comes last.

    @classmethod
    def of(cls, batch: Batch, derivations: Derivations) -> Self:
        options = batch.options
        return cls.over_spans(
            options.start, options.stop, derivations.sentence, derivations.options
        )

    @classmethod
    def over_spans(cls, start: Array, stop: Array, sentence: Array, steps: Ragged) -> Self:
        """Each option has a `start` and a `stop`, and each derivation a `sentence` and `steps`."""
        steps = Ragged(_dense(steps.values, np.int64), _dense(steps.offsets, np.int64))
        arrays = _native.bracket(_dense(start, np.int32), _dense(stop, np.int32), steps)
        taken, heights = (
            Ragged(arrays.pop("joins"), arrays.pop("join_offsets")),
            arrays.pop("height"),
        )
        owner = np.zeros(len(heights), np.int32)
        owner[taken.values] = sentence[taken.rows]
        nodes = np.insert(steps.values, steps.offsets[taken.rows + 1], len(start) + taken.values)
        joins = Joins(sentence=owner, **arrays)
        return cls(joins, heights, Ragged(nodes, steps.offsets + taken.offsets))

    def levels(self) -> Iterator[Array]:
        """The rows of the joins of each height, from the lowest up."""
        order = np.argsort(self.heights, kind="stable")
        if len(order):
            yield from np.split(order, np.flatnonzero(np.diff(self.heights[order])) + 1)


def _dense(array: Array, dtype: type) -> Array:
    return np.ascontiguousarray(array, dtype)
