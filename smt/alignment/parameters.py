"""The parameters that the diagonal model and the HMM share, with their E-step and prediction."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from decoder.ragged import Array, Ragged
from decoder.stored_arrays import StoredArrays, save_arrays
from decoder.vocabulary import Text, Vocabulary
from smt.alignment import _native
from smt.alignment.protocol import Predictions
from smt.links import Links

_KIND, _VERSION = "alignment model", 1
_DIRECTIONS = ("forward", "reverse")
_DIRECTION_ARRAYS = ("emission", "null_emission", "jumps")


@dataclass(frozen=True, eq=False)
class Direction:
    emission: Array  # p(generated word | given word), by pair.
    null_emission: Array  # By generated word.
    tension: float = 4.0
    jumps: Array = field(default_factory=lambda: np.empty(0, np.float32))  # Empty: no HMM.


class Counts(NamedTuple):
    """The expectations of one direction; `observed` and `expected` belong to the position model."""

    pairs: Array
    nulls: Array
    observed: Array
    expected: Array


@dataclass(frozen=True, eq=False)
class Parameters:
    source_words: list[str]
    target_words: list[str]
    source: Array  # The two words of each pair that may be linked.
    target: Array
    forward: Direction  # Source words generate target words.
    reverse: Direction
    null_probability: float

    @classmethod
    def uniform(
        cls, source: Text, target: Text, null_probability: float, tension: float = 4.0
    ) -> Self:
        sizes = len(source.words), len(target.words)
        partners = Ragged(*_native.cooccurrences(source.ids, target.ids, *sizes))
        ones = np.ones(len(partners.values), np.float32)
        return cls(
            list(source.words),
            list(target.words),
            partners.rows.astype(np.int32),
            partners.values,
            Direction(ones, np.ones(sizes[1], np.float32), tension),
            Direction(ones, np.ones(sizes[0], np.float32), tension),
            null_probability,
        )

    def expect(self, source: Text, target: Text, *, agree: bool, threads: int) -> list[Counts]:
        """The counts of both directions, over the text that the parameters were made for."""
        return [
            Counts(*own) for own in _native.expect(self, source.ids, target.ids, agree, threads)
        ]

    def updated(self, forward: Direction, reverse: Direction, floor: float) -> Self:
        """With new directions, and without the pairs that are less likely than `floor` in both."""
        kept = np.flatnonzero(np.maximum(forward.emission, reverse.emission) > floor)
        return replace(
            self,
            source=self.source[kept],
            target=self.target[kept],
            forward=replace(forward, emission=forward.emission[kept]),
            reverse=replace(reverse, emission=reverse.emission[kept]),
        )

    def predict(self, source: Text, target: Text, threads: int) -> Predictions:
        sources, targets = (
            text.renumbered({word: at for at, word in enumerate(words)}, -1)
            for text, words in ((source, self.source_words), (target, self.target_words))
        )
        forward, reverse, source_links, target_links, probabilities = _native.predict(
            self, sources, targets, threads
        )
        return Predictions(
            targets.with_values(forward),
            sources.with_values(reverse),
            Links(Ragged(*source_links), Ragged(*target_links)),
            probabilities,
        )

    def save(self, folder: Path) -> None:
        arrays = {
            "source_words": Vocabulary.of(self.source_words),
            "target_words": Vocabulary.of(self.target_words),
            "source": self.source,
            "target": self.target,
            **{
                f"{direction}.{name}": getattr(getattr(self, direction), name)
                for direction in _DIRECTIONS
                for name in _DIRECTION_ARRAYS
            },
        }
        tensions = {direction: getattr(self, direction).tension for direction in _DIRECTIONS}
        save_arrays(
            folder,
            _KIND,
            _VERSION,
            arrays,
            tensions=tensions,
            null_probability=self.null_probability,
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        stored = StoredArrays(folder, _KIND, _VERSION)
        forward, reverse = (
            Direction(
                tension=stored.details["tensions"][direction],
                **{name: stored.array(f"{direction}.{name}") for name in _DIRECTION_ARRAYS},
            )
            for direction in _DIRECTIONS
        )
        return cls(
            stored.vocabulary("source_words").words(),
            stored.vocabulary("target_words").words(),
            stored.array("source"),
            stored.array("target"),
            forward,
            reverse,
            stored.details["null_probability"],
        )
