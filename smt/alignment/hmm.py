"""Two HMM aligners trained to agree (Vogel et al. 1996; Liang, Taskar and Klein 2006).

p(e, a | f) = Π_j p(a_j - a_{j-1}) t(e_j | f_{a_j}), and likewise the other way. Each E-step counts
a link by the product of its two posteriors. The diagonal model of fast_align comes first.
The M-step is a MAP estimate: its prior takes a little off every pair's count, adds to the counts of
words that start alike, and backs rare words off to their prefix.
"""

import re
import unicodedata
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
from smt.jobs import TrainingJob
from smt.progress_bars import progress

_ACCENTS = re.compile("[\u0300-\u036f]")
_DISTANCES = np.arange(-_native.JUMP_REACH, _native.JUMP_REACH + 1)
# Jumps longer than this share one parameter on each side.
_LONGEST_DISTINCT_JUMP = 15
_JUMP_CLASSES = (
    _DISTANCES.clip(-_LONGEST_DISTINCT_JUMP, _LONGEST_DISTINCT_JUMP) + _LONGEST_DISTINCT_JUMP
)
_FIRST_JUMPS = (0.7 ** np.minimum(np.abs(_DISTANCES - 1), 8)).astype(np.float32)
_LEAST_JUMP = 1e-4  # Relative to the likeliest jump.
# k below: how many occurrences a word needs to be trusted as much as its class.
_BACKOFF_COUNT = 20
_LEAST_PROBABILITY = 1e-4  # Pairs below it in both directions are dropped.


class HmmOptions(Settings):
    warm_up: int = Field(default=3, ge=1, description="Rounds of EM with the diagonal model.")
    # Agreement squares the prior, so fast_align's 4 would lose the words that move far.
    tension: float = Field(
        default=2.0, ge=0.1, le=14, description="How much the warm-up favours the diagonal."
    )
    iterations: int = Field(default=3, ge=1, description="Rounds of EM with the HMM.")
    null_probability: float = Field(
        default=0.15, gt=0, lt=1, description="The prior of having no link."
    )
    prefix: int = Field(
        default=4, ge=0, description="Rare words back off to this many letters; 0: never."
    )
    sparsity: float = Field(default=0.05, ge=0, lt=1, description="Taken off each pair's count.")
    cognates: float = Field(
        default=1.0, ge=0, description="Added to the count of two words that start alike."
    )


class _Side:
    """The words of one language, in classes that share a prefix."""

    def __init__(self, text: Text, classes: Array) -> None:
        self.size, self.classes = len(text.words), classes
        frequency = np.bincount(text.ids.values, minlength=self.size) + 1e-9
        self.share_of_class = frequency / np.bincount(self.classes, frequency)[self.classes]
        self.unigram = frequency / frequency.sum()


def _sides(source: Text, target: Text, prefix: int) -> tuple[_Side, _Side]:
    """Both languages share one numbering of classes, so that cognates have the same class."""

    def start(word: str) -> str:
        return _ACCENTS.sub("", unicodedata.normalize("NFD", word.lower()[:prefix]))

    classes = Text.of(
        list(map(start, t.words)) if prefix else t.words for t in (source, target)
    ).ids
    return _Side(source, classes[0]), _Side(target, classes[1])


def _emission(
    counts: Array, given: Array, own: _Side, generated_share: Array, class_counts: Array
) -> Array:
    """t(e|f) = (c(f, e) + k p(class e | class f) p(e | class e)) / (c(f) + k)."""
    k, totals = _BACKOFF_COUNT, np.bincount(given, counts, own.size)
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


def _maximise(
    model: Parameters, counts: list[Counts], source: _Side, target: _Side, options: HmmOptions
) -> Parameters:
    source_classes, target_classes = source.classes[model.source], target.classes[model.target]
    class_pair = _native.number_keys(source_classes.astype(np.int64) << 32 | target_classes)
    bonus = np.float32(options.cognates) * (source_classes == target_classes)
    directions = []
    for direction, own, given, generated, given_side, generated_side in (
        (model.forward, counts[0], model.source, model.target, source, target),
        (model.reverse, counts[1], model.target, model.source, target, source),
    ):
        pairs = own.pairs + bonus
        class_counts = np.bincount(class_pair, pairs).astype(np.float32)[class_pair]
        share = generated_side.share_of_class.astype(np.float32)[generated]
        # Half of NULL's distribution is the unigram one, or it would claim all of a few words.
        nulls = own.nulls / (own.nulls.sum() + 1) + generated_side.unigram
        sparse = np.maximum(pairs - options.sparsity, 0)
        directions.append(
            Direction(
                _emission(sparse, given, given_side, share, class_counts),
                (nulls / nulls.sum()).astype(np.float32),
                direction.tension,
                _updated_jumps(direction.jumps, own) if len(direction.jumps) else direction.jumps,
            )
        )
    return model.updated(directions[0], directions[1], floor=_LEAST_PROBABILITY)


class Hmm:
    """Two HMMs trained to agree."""

    Options: ClassVar[type[Settings]] = HmmOptions
    symmetrisation = "posterior"

    def train(self, job: TrainingJob, options: HmmOptions) -> None:
        assert job.source is not None
        source, target, runtime = job.source, job.target, job.runtime
        model = Parameters.uniform(source, target, options.null_probability, options.tension)
        sides = _sides(source, target, options.prefix)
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
                model = _maximise(model, counts, *sides, options)
                advance(1)
        model.save(job.folder)

    def align(
        self, source: Text, target: Text, options: HmmOptions, folder: Path, runtime: Runtime
    ) -> Predictions:
        return Parameters.open(folder).predict(source, target, runtime.threads)
