"""The parameters that the diagonal model and the HMM share, and prediction with them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.limits import LARGEST_WEIGHT
from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.array_damage import check_ascending, check_between, check_fit, damage_in
from decoder.files.settings import Settings
from decoder.files.stored_arrays import ArrayFormat, StoredArrays, append_arrays
from smt.alignment import _native
from smt.alignment.protocol import Predictions
from smt.corpus.links import Links

_DIRECTIONS = ("forward", "reverse")
_DIRECTION_ARRAYS = ("emission", "null_emission", "jumps")


@dataclass(frozen=True, eq=False)
class Direction:
    emission: Array  # p(generated word | given word), by pair.
    null_emission: Array  # By generated word.
    tension: float = 4.0
    # The HMM's jump weights. If there are none, the diagonal model applies, with `tension`.
    jumps: Array = field(default_factory=lambda: np.empty(0, np.float32))


class WordPairs(NamedTuple):
    """Word pairs, sorted by source word, with a probability or a count for each direction."""

    source: Array
    target: Array
    forward: Array
    reverse: Array


@dataclass(frozen=True, eq=False)
class Parameters:
    source_words: list[str]
    target_words: list[str]
    source: Array  # The two words of each pair that may be linked.
    target: Array
    forward: Direction  # Source words generate target words.
    reverse: Direction
    null_probability: float

    @property
    def pairs(self) -> WordPairs:
        return WordPairs(self.source, self.target, self.forward.emission, self.reverse.emission)

    @cached_property
    def _ids(self) -> list[dict[str, int]]:
        sides = self.source_words, self.target_words
        return [{word: word_id for word_id, word in enumerate(words)} for words in sides]

    def predict(self, source: Text, target: Text, threads: int) -> Predictions:
        sources, targets = (
            text.compact().renumbered(ids, -1)
            for text, ids in zip((source, target), self._ids, strict=True)
        )
        predicted = _native.predict(self, sources, targets, threads=threads)
        return Predictions(
            targets.with_values(predicted.forward),
            sources.with_values(predicted.reverse),
            Links(Ragged(*predicted.candidates.source), Ragged(*predicted.candidates.target)),
            predicted.probabilities,
        )

    def save(self, folder: Path, more_pairs: Iterable[WordPairs] = ()) -> None:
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
        _FORMAT.save(
            folder,
            arrays,
            tensions=tensions,
            null_probability=self.null_probability,
        )
        for pairs in more_pairs:
            names = "source", "target", *(f"{direction}.emission" for direction in _DIRECTIONS)
            append_arrays(folder, **dict(zip(names, pairs, strict=True)))

    @staticmethod
    def open(folder: Path) -> "Parameters":
        return _FORMAT.open(folder)


class StatisticalAligner:
    """The base of the aligners whose saved model is a `Parameters`. They differ in `train`."""

    def __init__(self) -> None:
        self._open = lru_cache(1)(Parameters.open)  # A large corpus is aligned in many calls.

    def align(
        self, source: Text, target: Text, options: Settings, folder: Path, runtime: Runtime
    ) -> Predictions:
        return self._open(folder).predict(source, target, runtime.threads)


def _read_version_1(stored: StoredArrays) -> Parameters:
    forward, reverse = (
        Direction(
            tension=stored.details["tensions"][direction],
            **{
                name: stored.array(f"{direction}.{name}", np.float32, (None,))
                for name in _DIRECTION_ARRAYS
            },
        )
        for direction in _DIRECTIONS
    )
    source_words, target_words = map(stored.vocabulary, ("source_words", "target_words"))
    source, target = (stored.array(side, np.int32, (None,)) for side in ("source", "target"))
    # Aligning reads all the pairs anyway, so they are all checked here.
    check_ascending(source)
    for words, generated, direction in (
        (source_words, source, reverse),
        (target_words, target, forward),
    ):
        check_fit(len(generated) == len(source), generated, source)
        check_between(generated, 0, len(words) - 1)
        _check_direction(direction, generated, words)
    return Parameters(
        source_words.words(),
        target_words.words(),
        source,
        target,
        forward,
        reverse,
        stored.details["null_probability"],
    )


def _check_direction(direction: Direction, generated: Array, words: Vocabulary) -> None:
    emission, null_emission, jumps = direction.emission, direction.null_emission, direction.jumps
    check_fit(len(emission) == len(generated), emission, generated)
    check_fit(len(null_emission) == len(words), null_emission, words.spellings.offsets)
    if len(jumps) not in (0, 2 * _native.JUMP_REACH + 1):
        raise damage_in(jumps)
    for weights in (emission, null_emission, jumps):
        check_between(weights, 0, LARGEST_WEIGHT)


_FORMAT = ArrayFormat("alignment model", {1: _read_version_1})
