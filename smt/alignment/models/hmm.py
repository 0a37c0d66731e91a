"""Two HMM aligners trained to agree (Vogel et al. 1996; Liang, Taskar and Klein 2006).

    p(e, a | f) = Π_j p(a_j - a_{j-1}) t(e_j | f_{a_j})

The reverse model swaps e and f. The E-step counts a link by the product of its posteriors under
the two models. The first rounds use the diagonal model of fast_align in place of the jumps.
The M-step is a MAP estimate: its prior takes a little off every pair's count, adds to the counts of
words that start alike, and backs rare words off to their prefix.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from decoder.files.settings import Settings
from smt.alignment import _native
from smt.alignment.models.estimation import Counts, Estimation, estimating
from smt.alignment.models.parameters import Direction, StatisticalAligner, WordPairs
from smt.sharding.off_heap import mapped_lookup
from smt.submodels.jobs import TrainingJob

_ACCENTS = re.compile("[\u0300-\u036f]")
_DISTANCES = np.arange(-_native.JUMP_REACH, _native.JUMP_REACH + 1)
# Jumps longer than this share one parameter on each side.
_LONGEST_DISTINCT_JUMP = 15
_JUMP_CLASSES = (
    _DISTANCES.clip(-_LONGEST_DISTINCT_JUMP, _LONGEST_DISTINCT_JUMP) + _LONGEST_DISTINCT_JUMP
)
_FIRST_JUMPS = (0.7 ** np.minimum(np.abs(_DISTANCES - 1), 8)).astype(np.float32)
_LEAST_JUMP = 1e-4  # Relative to the likeliest jump.
# A word with this many occurrences is trusted as much as its class. It is k in `_maximise_pairs`.
_BACKOFF_COUNT = 20
_LEAST_PROBABILITY = 1e-4  # Word pairs less likely than this in both directions are dropped.


class HmmOptions(Settings):
    warm_up: int = Field(default=3, ge=1, description="Rounds of EM with the diagonal model.")
    # Agreement squares the prior, so fast_align's 4 would lose the words that move far.
    tension: float = Field(
        default=2.0, ge=0.1, le=14, description="How much the warm-up favours the diagonal."
    )
    iterations: int = Field(default=2, ge=1, description="Rounds of EM with the HMM.")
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
        self.classes, frequency = classes, text.frequencies() + 1e-9
        self.share_of_class = (frequency / np.bincount(classes, frequency)[classes]).astype("f4")
        self.unigram = frequency / frequency.sum()


def _classes(source: Text, target: Text, prefix: int) -> tuple[Array, Array]:
    """Both languages share one numbering of classes, so that cognates have the same class."""

    def start(word: str) -> str:
        return _ACCENTS.sub("", unicodedata.normalize("NFD", word.lower()[:prefix]))

    classes = Text.of(
        list(map(start, text.words)) if prefix else text.words for text in (source, target)
    ).ids
    return classes[0], classes[1]


def _by_class(text: Text, classes: Array) -> tuple[Text, Array]:
    """Renumber the words so that the words of each class are consecutive."""
    order = np.argsort(classes, kind="stable")
    words = [text.words[old_id] for old_id in order]
    new_ids = np.argsort(order).astype(np.int32)
    return Text(words, mapped_lookup(text.ids, new_ids)), classes[order]


def _updated_jumps(jumps: Array, counts: Counts) -> Array:
    """Take a step of iterative scaling.

    Relative frequencies would not maximise the likelihood, because each position normalises over
    only the jumps that stay inside the sentence.
    """
    observed, expected = (
        np.bincount(_JUMP_CLASSES, by_jump) + 1 for by_jump in (counts.observed, counts.expected)
    )
    scaled = jumps * (observed / expected)[_JUMP_CLASSES]
    result: Array = np.maximum(scaled / scaled.max(), _LEAST_JUMP).astype(np.float32)
    return result


def _maximise_pairs(em: Estimation, source: _Side, target: _Side, options: HmmOptions) -> None:
    """t(e|f) = (c(f, e) + k p(class e | class f) p(e | class e)) / (c(f) + k)."""

    def with_cognates(block: WordPairs) -> list[Array]:
        alike = source.classes.take(block.source) == target.classes.take(block.target)
        return [
            counts + np.float32(options.cognates) * alike
            for counts in (block.forward, block.reverse)
        ]

    def sparse(counts: Array) -> Array:
        result: Array = np.maximum(counts - options.sparsity, 0)
        return result

    k, sides = _BACKOFF_COUNT, (source, target)
    totals = em.totals(lambda block: list(map(sparse, with_cognates(block))))
    inverse_totals = [(1 / (total + k)).astype(np.float32) for total in totals]
    class_weights = [
        (k / (np.bincount(side.classes, total)[side.classes] + 1)).astype(np.float32)
        for side, total in zip(sides, totals, strict=True)
    ]

    def emissions(block: WordPairs) -> Iterator[Array]:
        words, by_direction = (block.source, block.target), with_cognates(block)
        pooled = _native.class_counts(
            WordPairs(*words, *by_direction), source.classes, target.classes
        )
        for direction, (counts, class_counts) in enumerate(zip(by_direction, pooled, strict=True)):
            given, generated = words[direction], words[1 - direction]
            share = sides[1 - direction].share_of_class.take(generated)
            backoff = class_counts * share * class_weights[direction].take(given)
            yield (sparse(counts) + backoff) * inverse_totals[direction].take(given)

    em.maximise(emissions, floor=_LEAST_PROBABILITY)


def _maximised(direction: Direction, counts: Counts, generated: _Side) -> Direction:
    # NULL's distribution is mixed half and half with the unigram distribution. Without that, NULL
    # would take over every occurrence of a few words.
    nulls = counts.nulls / (counts.nulls.sum() + 1) + generated.unigram
    jumps = _updated_jumps(direction.jumps, counts) if len(direction.jumps) else direction.jumps
    return replace(direction, null_emission=(nulls / nulls.sum()).astype(np.float32), jumps=jumps)


class Hmm(StatisticalAligner):
    """Two HMMs trained to agree."""

    Options: ClassVar[type[Settings]] = HmmOptions
    symmetrisation = "posterior"

    def train(self, job: TrainingJob, options: HmmOptions) -> None:
        assert job.source is not None
        target, rounds = job.target, options.warm_up + options.iterations
        classes, target_classes = _classes(job.source, target, options.prefix)
        source, classes = _by_class(job.source, classes)
        sides = _Side(source, classes), _Side(target, target_classes)
        with estimating(job, source, classes, options.null_probability, rounds) as (em, advance):
            em.set_directions(
                *(replace(direction, tension=options.tension) for direction in em.directions)
            )
            for number in range(rounds):
                if number == options.warm_up:
                    em.set_directions(
                        *(replace(direction, jumps=_FIRST_JUMPS) for direction in em.directions)
                    )
                counts = em.expect(agree=number > 0)
                _maximise_pairs(em, *sides, options)
                em.set_directions(*map(_maximised, em.directions, counts, sides[::-1]))
                advance(1)
