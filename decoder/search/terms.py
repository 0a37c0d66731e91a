"""A sentence as the search receives it, with the options that do not come from the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from decoder.base.ragged import Array
from decoder.search.hints import Hints

MAX_TERM_WORDS = 63


class Demand(IntEnum):
    """How strongly a term is wanted. From FORCED on, each level includes the ones before it.

    The values match `Demand` in `native/options/terms.h`.
    """

    ANY_STRETCH = -2  # Short for an IMPROVISED term for each run of up to three of the words.
    # The term may translate any single word of its span, and scores as the rarest pairs do.
    IMPROVISED = -1
    OFFERED = 0  # The term competes with the phrase table.
    FORCED = 1  # The term must appear, alone or within a phrase of the table.
    ONCE = 2  # No other phrase may produce the term's words.
    IN_ORDER = 3  # Terms of this level keep their order among themselves.
    WALL = 4  # No phrase may move across the term.


class Term(NamedTuple):
    """A translation of the source words from `start` up to `stop`."""

    start: int
    stop: int
    words: tuple[str, ...]
    demand: Demand = Demand.OFFERED


class Order(NamedTuple):
    """How the words of a preordered sentence were moved."""

    positions: Array  # The position that each word had in the original order.
    score: float  # The value of the feature `preordering`.
    is_best: bool


@dataclass(frozen=True)
class Sentence:
    """Terms may overlap, except that two terms that are FORCED or stronger may not."""

    words: Sequence[str]
    terms: Sequence[Term] = ()
    given_translation: Sequence[str] | None = None  # What a forced search must spell.
    hints: Hints | None = None  # A model without a translation memory ignores them.
    order: Order | None = None  # Set once the sentence has been preordered.
    context: Sequence[Sequence[str]] = ()  # The lines before the sentence, if a feature reads them.


def as_sentence(sentence: Sequence[str] | Sentence) -> Sentence:
    return sentence if isinstance(sentence, Sentence) else Sentence(sentence)
