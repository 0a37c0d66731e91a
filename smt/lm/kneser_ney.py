"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), with the conventions of lmplz.

p(w|h) = (a(hw) - D(a(hw))) / S(h) + b(h) p(w|h'), where a is the adjusted count, S(h) the sum of
a over the continuations of h, b(h) the sum of their discounts over S(h), and h' is h without its
first word. The discount of a pruned n-gram is its whole count.
"""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, offsets_of
from decoder.base.vocabulary import Text, Vocabulary
from decoder.model.ngram import ESCAPED_MARKERS, write_ngrams
from decoder.model.ngrams.compact import Outline, StateRuns
from smt.lm import _native
from smt.lm.counting import HIGHEST_COUNT, CountedBucket, count_ngrams
from smt.sharding.disk_arrays import DiskArray, spill
from smt.sharding.workers import Workers

logger = logging.getLogger(__name__)

_DEFAULT_DISCOUNTS = [0, 0.5, 1, 1.5]
_MOST_STATES = 2**31


class Estimate:
    """The counts of a text, on disk, with their discounts."""

    def __init__(self, text: Text, thresholds: list[int], workers: Workers) -> None:
        """`thresholds` has a count for each order. N-grams with at most that count are pruned."""
        spelt = [ESCAPED_MARKERS.get(word, word) for word in text.words]
        ids = {word: word_id for word_id, word in enumerate(sorted({*ESCAPED_MARKERS, *spelt}))}
        self._ids, self._workers = ids, workers
        self._buckets = buckets = count_ngrams(Text(spelt, text.ids), ids, thresholds, workers)
        self.ngram_count = len(ids) + sum(bucket.ngram_count for bucket in buckets)

        adjusted, state_counts = np.zeros(len(ids), np.int64), np.ones(len(ids), np.int64)
        for bucket in buckets:
            adjusted += bucket.unigram_counts.read()
            state_counts += bucket.longer_contexts.read()
        if state_counts.sum() >= _MOST_STATES:
            raise UserError(
                f"the LM has over {_MOST_STATES:,} contexts; prune it, or lower its order"
            )
        lowest = np.bincount(np.minimum(adjusted, HIGHEST_COUNT), minlength=HIGHEST_COUNT + 1)
        higher = np.sum([bucket.count_of_counts for bucket in buckets], axis=0)
        unigram_discounts, *self._discounts = _all_discounts([lowest, *higher])
        # Unigrams interpolate with the uniform distribution over all words but <s>.
        discount, total = np.array(unigram_discounts)[np.minimum(adjusted, 3)], adjusted.sum()
        unigrams = (adjusted - discount) / total + discount.sum() / total * (1 / (len(ids) - 1))
        unigrams[ids["<s>"]] = 1
        (self._unigrams,) = spill(workers.folder, unigrams)

        first_states = 1 + offsets_of(state_counts)[:-1]
        next_states = first_states * (len(thresholds) > 1)
        next_states[[ids["</s>"], ids["<unk>"]]] = 0
        bits = np.minimum(np.log10(unigrams), 0).astype(np.float32).view(np.uint32)
        self._outline = Outline(
            order=len(thresholds),
            unigrams=np.column_stack([first_states, state_counts, bits, next_states]).astype(
                np.uint32
            ),
            slot_count=sum(bucket.slot_count for bucket in buckets),
            has_dead_ends=any(thresholds),
        )

    def write(self, folder: Path, *, exact: bool) -> None:
        interpolate = partial(_interpolate, self._discounts, self._unigrams, self._ids["</s>"])
        parts = self._workers.map(interpolate, self._with_latest_states())
        write_ngrams(folder, Vocabulary.of(self._ids), self._outline, parts, exact=exact)

    def _with_latest_states(self) -> Iterator[tuple[CountedBucket, Array]]:
        """Each bucket, with the last state of each word that the earlier buckets lead to."""
        latest_states = self._outline.unigrams[:, 0].copy()
        for bucket in self._buckets:
            yield bucket, latest_states
            latest_states = latest_states + bucket.longer_contexts.read()


def _interpolate(
    discounts: list[list[float]], unigrams: DiskArray, end: int, job: tuple[CountedBucket, Array]
) -> StateRuns:
    bucket, latest_states = job
    runs = _native.interpolated_states(
        bucket.contexts.read(),
        bucket.successors.read(),
        discounts=discounts,
        unigrams=unigrams.read(),
        latest_states=latest_states,
        end=end,
    )
    return StateRuns(**runs)


def _all_discounts(counts_of_counts: list[Array]) -> list[list[float]]:
    by_order = list(map(_discounts, counts_of_counts))
    if defaulted := [str(n) for n, discounts in enumerate(by_order, 1) if discounts is None]:
        logger.warning(
            "The LM text is too small or too repetitive to estimate discounts at order %s; "
            "using 0.5, 1 and 1.5 there",
            ", ".join(defaulted),
        )
    return [discounts or _DEFAULT_DISCOUNTS for discounts in by_order]


def _discounts(t: Array) -> list[float] | None:
    """The discounts D(0) to D(3), or None if the counts of counts `t` cannot give them.

    D(k) = k - (k + 1) Y t(k + 1) / t(k), where Y = t(1) / (t(1) + 2 t(2)).
    """
    if not t[1:4].all():
        return None
    y = t[1] / (t[1] + 2 * t[2])
    discounts = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
    return [0, *discounts] if min(discounts) > 0 else None
