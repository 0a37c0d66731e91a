"""The tree of a chart search's derivation, in the form in which explanations show it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from decoder.base.ragged import Ragged
from decoder.features.trees import Trees
from decoder.search.nbest import Phrase


@dataclass(frozen=True)
class Bracket:
    """The phrases from `start` up to `stop`, counted in target order.

    The bracket's parts are the brackets and phrases directly inside it. The source has these parts
    in the same order if the bracket is straight, and in the opposite order if it is inverted.
    """

    order: Literal["straight", "inverted"]
    start: int
    stop: int


def brackets_of(phrases: Sequence[Phrase]) -> list[Bracket]:
    """Outer brackets come before inner ones. A run of joins of one kind is a single bracket."""
    count = len(phrases)
    start, stop = np.array([(phrase.start, phrase.stop) for phrase in phrases]).reshape(-1, 2).T
    joins = Trees.over_spans(start, stop, np.zeros(1, int), Ragged.of([range(count)])).joins
    ranges = [(at, at + 1) for at in range(count)]  # By node.
    brackets: dict[int, Bracket] = {}
    for first, second, inverted in zip(joins.first, joins.second, joins.inverted, strict=True):
        joined = Bracket(
            "inverted" if inverted else "straight", ranges[first][0], ranges[second][1]
        )
        if first in brackets and brackets[first].order == joined.order:
            del brackets[first]
        brackets[len(ranges)] = joined
        ranges.append((joined.start, joined.stop))
    return sorted(brackets.values(), key=lambda bracket: (bracket.start, -bracket.stop))
