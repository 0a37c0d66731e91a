"""Two HMM aligners trained to agree (Vogel et al. 1996; Liang, Taskar and Klein 2006).

p(e, a | f) = Π_j p(a_j - a_{j-1}) t(e_j | f_{a_j}), and likewise the other way. Each E-step counts
a link by the product of its two posteriors. The diagonal model of fast_align comes first.
"""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from decoder.ragged import Array
from decoder.runtime import Runtime
from decoder.settings import Settings
from decoder.vocabulary import Text
from smt.alignment import _native
from smt.alignment.parameters import Counts, Direction, Parameters
from smt.alignment.protocol import Predictions
from smt.progress_bars import progress

_DISTANCES = np.arange(-_native.JUMP_REACH, _native.JUMP_REACH + 1)
# Jumps longer than this share one parameter on each side.
_LONGEST_DISTINCT_JUMP = 15
_JUMP_CLASSES = (
    _DISTANCES.clip(-_LONGEST_DISTINCT_JUMP, _LONGEST_DISTINCT_JUMP) + _LONGEST_DISTINCT_JUMP
)
_FIRST_JUMPS = (0.7 ** np.minimum(np.abs(_DISTANCES - 1), 8)).astype(np.float32)
_LEAST_JUMP = 1e-4  # Relative to the likeliest jump.
_BACKOFF_COUNT = (
    10  # k below: how many occurrences a word needs to be trusted as much as its class.
)
_LEAST_PROBABILITY = 1e-4  # Pairs below it in both directions are dropped.


class HmmOptions(Settings):
    warm_up: int = Field(default=3, ge=1, description="Rounds of EM with the diagonal model.")
    iterations: int = Field(default=4, ge=1, description="Rounds of EM with the HMM.")
    null_probability: float = Field(
        default=0.15, gt=0, lt=1, description="The prior of having no link."
    )
    threshold: float = Field(
        default=0.5, gt=0, le=1, description="The least mean posterior of a link."
    )
    prefix: int = Field(
        default=4, ge=0, description="Rare words back off to this many letters; 0: never."
    )


class _Side:
    """The words of one language, in classes that share a prefix."""

    def __init__(self, text: Text, prefix: int) -> None:
        prefixes = Text.of([[word.lower()[:prefix] if prefix else word for word in text.words]])
        self.size = len(text.words)
        self.classes = prefixes.ids.values
        frequency = np.bincount(text.ids.values, minlength=self.size) + 1e-9
        self.share_of_class = frequency / np.bincount(self.classes, frequency)[self.classes]
        self.unigram = frequency / frequency.sum()


def _emission(
    counts: Array, given: Array, own: _Side, generated_share: Array, class_counts: Array
) -> Array:
    """t(e|f) = (c(f, e) + k p(class e | class f) p(e | class e)) / (c(f) + k)."""
    k = _BACKOFF_COUNT
    totals = np.bincount(given, counts, own.size)
    class_totals = np.bincount(own.classes, totals)[own.classes] + 1
    backoff = class_counts * generated_share * (k / class_totals).astype(np.float32)[given]
    emission: Array = (counts + backoff) * (1 / (totals + k)).astype(np.float32)[given]
    return emission


def _updated_jumps(jumps: Array, counts: Counts) -> Array:
    """A step of iterative scaling, since each position normalises over its own jumps."""
    observed, expected = (
        np.bincount(_JUMP_CLASSES, own) + 1 for own in (counts.observed, counts.expected)
    )
    scaled = jumps * (observed / expected)[_JUMP_CLASSES]
    result: Array = np.maximum(scaled / scaled.max(), _LEAST_JUMP).astype(np.float32)
    return result


def _maximise(model: Parameters, counts: list[Counts], source: _Side, target: _Side) -> Parameters:
    class_pairs = source.classes[model.source].astype(np.int64) << 32 | target.classes[model.target]
    class_pair = _native.number_keys(class_pairs)
    directions = []
    for direction, own, given, generated, given_side, generated_side in (
        (model.forward, counts[0], model.source, model.target, source, target),
        (model.reverse, counts[1], model.target, model.source, target, source),
    ):
        class_counts = np.bincount(class_pair, own.pairs).astype(np.float32)[class_pair]
        share = generated_side.share_of_class.astype(np.float32)[generated]
        # Half of NULL's distribution is the unigram one, or it would claim all of a few words.
        nulls = own.nulls / (own.nulls.sum() + 1) + generated_side.unigram
        directions.append(
            Direction(
                _emission(own.pairs, given, given_side, share, class_counts),
                (nulls / nulls.sum()).astype(np.float32),
                direction.tension,
                _updated_jumps(direction.jumps, own) if len(direction.jumps) else direction.jumps,
            )
        )
    return model.updated(directions[0], directions[1], floor=_LEAST_PROBABILITY)


class Hmm:
    """Two HMMs trained to agree: the most accurate."""

    Options: ClassVar[type[Settings]] = HmmOptions
    symmetrisation = "posterior"

    def train(
        self, source: Text, target: Text, options: HmmOptions, folder: Path, runtime: Runtime
    ) -> None:
        model = Parameters.uniform(source, target, options.null_probability)
        sides = _Side(source, options.prefix), _Side(target, options.prefix)
        rounds = options.warm_up + options.iterations
        with progress("Aligning", rounds) as advance:
            for number in range(rounds):
                if number == options.warm_up:
                    model = replace(
                        model,
                        forward=replace(model.forward, jumps=_FIRST_JUMPS),
                        reverse=replace(model.reverse, jumps=_FIRST_JUMPS),
                    )
                counts = model.expect(source, target, agree=number > 0, threads=runtime.threads)
                model = _maximise(model, counts, *sides)
                advance(1)
        model.save(folder)

    def align(
        self, source: Text, target: Text, options: HmmOptions, folder: Path, runtime: Runtime
    ) -> Predictions:
        return Parameters.open(folder).predict(source, target, options.threshold, runtime.threads)
