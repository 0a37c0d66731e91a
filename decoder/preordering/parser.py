"""The parser that puts a source sentence into the target's order.

It brackets the sentence with straight and inverted joins, as in the preordering of Neubig et al.
(2012) and Nakagawa (2015). They score a join by its words' tags. No tagger is needed here, because
a small network scores the join from the words themselves; `native/network.h` has its equations.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.array_damage import damage_in
from decoder.files.stored_arrays import ArrayFormat, StoredArrays
from decoder.preordering import _native

# The known spellings follow the embeddings of a sentence's ends and of all unknown spellings.
UNKNOWN, _FIRST_SPELLING = _native.UNKNOWN, _native.UNKNOWN + 1
_FIRST_CJK_SIGN = "\u2e80"  # One such sign says as much as three letters.


class Mark(IntFlag):
    """What limits the moves of a word. The values match `Mark` in `native/parser.h`."""

    TIED_TO_NEXT = 1  # The next word stays right after this one.
    IN_ORDER = 2  # Words with this mark keep their order among themselves.
    WALL = 4  # No word moves across this one.
    PAUSE = 8  # A sentence that is too long to parse is best cut after this word.


class Orders(NamedTuple):
    """A row for each order, sorted by sentence and then from best to worst."""

    sentence: Array
    positions: Ragged  # The original positions of the words, in their new order.
    scores: Array  # The logarithm of the order's probability over that of the best order.


def ending_of(word: str) -> str:
    """What stands in for a rare word. No word holds a space, so no word is spelt like an ending."""
    return " " + word[-1 if word[-1:] >= _FIRST_CJK_SIGN else -3 :]


@dataclass(frozen=True, eq=False)
class Parser:
    spellings: Vocabulary  # The words and the endings that have embeddings.
    weights: Array

    @classmethod
    def untrained(cls, spellings: Sequence[str], random: np.random.Generator) -> Self:
        rows = _native.FIRST_EMBEDDING + _FIRST_SPELLING + len(spellings)
        weights = random.standard_normal((rows, _native.WIDTH), np.float32) * np.float32(0.1)
        weights[: _native.MATRIX_ROWS] *= 0.6
        return cls(Vocabulary.of(spellings), weights)

    @staticmethod
    def open(folder: Path) -> "Parser":
        return _FORMAT.open(folder)

    def save(self, folder: Path) -> None:
        _FORMAT.save(folder, {"spellings": self.spellings, "weights": self.weights})

    @cached_property
    def _embeddings(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.spellings.words(), _FIRST_SPELLING)}

    def tokens(self, text: Text) -> Ragged:
        """For each token, the embedding of its word and that of its ending."""
        find = self._embeddings.get
        rows = [(find(word, UNKNOWN), find(ending_of(word), UNKNOWN)) for word in text.words]
        return text.ids.with_values(np.array(rows, np.int32).reshape(-1, 2)[text.ids.values])

    def orders(
        self,
        text: Text,
        marks: Array | None = None,
        *,
        count: int = 1,
        margin: float = math.inf,
        threads: int = 1,
    ) -> Orders:
        """Up to `count` orders of each sentence, which score at most `margin` below its best.

        `marks` has a `Mark` for each token.
        """
        is_pause = np.array([not any(map(str.isalnum, word)) for word in text.words], np.uint8)
        pauses = is_pause[text.ids.values] * np.uint8(Mark.PAUSE)
        parsed = _native.parse(
            self.weights,
            self.tokens(text),
            marks=pauses if marks is None else pauses | marks,
            count=count,
            margin=min(margin, float(np.finfo(np.float32).max)),
            threads=threads,
        )
        if parsed.met_damage:
            raise damage_in(self.weights)
        return Orders(parsed.sentence, Ragged(*parsed.positions), parsed.scores)


def _read_version_1(stored: StoredArrays) -> Parser:
    spellings = stored.vocabulary("spellings")
    shape = _native.FIRST_EMBEDDING + _FIRST_SPELLING + len(spellings), _native.WIDTH
    return Parser(spellings, stored.array("weights", np.float32, shape))


_FORMAT = ArrayFormat("preordering parser", {1: _read_version_1})
