"""From counts to the scores of a phrase table, as Moses defines them (Foster et al. 2006)."""

from typing import Literal

import numpy as np

from decoder.base.ragged import Array
from decoder.model.phrase_table import to_floored_log
from decoder.model.reordering import ReorderingModel
from decoder.model.tables.part import (
    DIRECT_LEXICAL,
    DIRECT_PHRASE,
    INVERSE_LEXICAL,
    INVERSE_PHRASE,
    SCORE_COUNT,
    EntryCounts,
    TablePart,
)
from smt.extraction.counting import HIGHEST_COUNT, PhraseCounts

Smoothing = Literal["none", "good-turing", "kneser-ney"]

_HIGHEST_DISCOUNTED_COUNT = HIGHEST_COUNT - 2
_ORIENTATION_PRIOR = 0.5


def good_turing(count: Array, count_of_counts: Array | None = None) -> Array:
    """The smoothed count c * d(c), with d(c) = (c + 1) / c * n(c + 1) / n(c).

    n(c) is the number of pairs with the count c. d(c) is at most 1, and never falls as c grows.
    """
    top = _HIGHEST_DISCOUNTED_COUNT
    if count_of_counts is None:
        count_of_counts = np.bincount(np.minimum(count, top + 2), minlength=top + 3)
    n = count_of_counts + 0.1
    c = np.arange(1, top + 1)
    discounts = np.maximum.accumulate(np.clip((c + 1) / c * n[c + 1] / n[c], 0.01, 1))
    by_count = np.array([0, *discounts, 1], np.float32)
    smoothed: Array = count.astype(np.float32) * by_count[np.minimum(count, top + 1)]
    return smoothed


def kneser_ney(
    count: Array, count_of_counts: Array, source_partners: Array, target_partners: Array
) -> Array:
    """The smoothed count c - D(c) + D(c) N(f) N(e) / N.

    D(c) is the modified Kneser-Ney discount. N is the number of distinct pairs, and N(f) and N(e)
    count the distinct pairs that have the source phrase f and the target phrase e.
    """
    n, pairs = count_of_counts.astype(float), int(count_of_counts.sum())
    k = np.arange(1, 4)
    with np.errstate(divide="ignore", invalid="ignore"):
        discounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
    # A tiny corpus can leave the formula undefined or negative.
    discounts = np.clip(np.nan_to_num(discounts, nan=0.5), 0, k - 0.1)
    discount = discounts.astype(np.float32)[np.minimum(count, 3) - 1]
    shared = source_partners.astype(np.float32) * target_partners.astype(np.float32) / pairs
    smoothed: Array = count.astype(np.float32) - discount + discount * shared
    return smoothed


def score_phrases(
    phrases: PhraseCounts,
    count_of_counts: Array,
    smoothing: Smoothing,
    reordering: ReorderingModel | None,
) -> TablePart:
    count, entries = phrases.pair_count, phrases.entries_per_source
    counts = EntryCounts(
        target=phrases.target_count.astype(np.float32),
        source=phrases.source_count.astype(np.float32),
        pair=count.astype(np.float32),
    )
    if smoothing == "good-turing":
        smoothed = good_turing(count, count_of_counts)
    elif smoothing == "kneser-ney":
        smoothed = kneser_ney(
            count, count_of_counts, phrases.source_partners, phrases.target_partners
        )
    else:
        smoothed = counts.pair
    scores = np.empty((len(count), SCORE_COUNT), np.float32)
    scores[:, INVERSE_PHRASE] = smoothed / counts.target
    scores[:, INVERSE_LEXICAL] = phrases.inverse_lexical
    scores[:, DIRECT_PHRASE] = smoothed / counts.source
    scores[:, DIRECT_LEXICAL] = phrases.direct_lexical
    orientations = phrases.orientations
    if reordering:
        orientations += _ORIENTATION_PRIOR
        orientations /= counts.pair[:, None] + _ORIENTATION_PRIOR * len(reordering.orientations)
    return TablePart(
        sources=phrases.sources,
        entries_per_source=entries,
        targets=phrases.targets,
        scores=to_floored_log(scores),
        reordering=to_floored_log(orientations),
        counts=counts,
        links=phrases.links,
    )
