"""Tokenised and linked pairs, as the arrays that `native/pairs.h` reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text, Vocabulary
from smt.corpus.links import Links
from smt.translating.memory.aligned.packed_rows import PackedRows
from smt.translating.memory.aligned.word_codes import codes_of


@dataclass(frozen=True, eq=False)
class Side:
    ids: PackedRows
    codes: Array  # By word id.
    words: Vocabulary

    @classmethod
    def of(cls, text: Text) -> Self:
        return cls(PackedRows.of(text.ids), codes_of(text.words), Vocabulary.of(text.words))


@dataclass(frozen=True, eq=False)
class AlignedPairs:
    source: Side
    target: Side
    links: PackedRows  # Each link's source position, and then its target position.

    @classmethod
    def of(cls, source: Text, target: Text, links: Links) -> Self:
        return cls(Side.of(source), Side.of(target), PackedRows.of(interleaved(links)))


def interleaved(links: Links) -> Ragged:
    ends = np.column_stack([links.source.values, links.target.values])
    return Ragged(ends.ravel(), 2 * links.source.offsets)
