"""From counts to the scores of a phrase table, as Moses defines them (Foster et al. 2006)."""

from typing import Literal

import numpy as np

from decoder.phrase_table import PhraseTable, ReorderingModel, to_floored_log
from decoder.ragged import Array, Ragged, offsets_of
from decoder.vocabulary import Vocabulary
from smt.corpus import AlignedCorpus
from smt.extraction.counting import PhraseCounts

Smoothing = Literal["none", "good-turing", "kneser-ney"]

_HIGHEST_DISCOUNTED_COUNT = 8
_ORIENTATION_PRIOR = 0.5


def good_turing(count: Array) -> Array:
    """c * d(c), where d(c) = (c + 1) / c * n(c + 1) / n(c) is at most 1 and never falls."""
    top = _HIGHEST_DISCOUNTED_COUNT
    n = np.bincount(np.minimum(count, top + 2), minlength=top + 3) + 0.1
    c = np.arange(1, top + 1)
    discounts = np.maximum.accumulate(np.clip((c + 1) / c * n[c + 1] / n[c], 0.01, 1))
    by_count = np.array([0, *discounts, 1], np.float32)
    smoothed: Array = count.astype(np.float32) * by_count[np.minimum(count, top + 1)]
    return smoothed


def kneser_ney(count: Array, source_partners: Array, target_partners: Array) -> Array:
    """c - D(c) + D(c) N(f) N(e) / N."""
    n = np.bincount(np.minimum(count, 5), minlength=6).astype(float)
    k = np.arange(1, 4)
    with np.errstate(divide="ignore", invalid="ignore"):
        discounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
    # A tiny corpus can leave the formula undefined or negative.
    discounts = np.clip(np.nan_to_num(discounts, nan=0.5), 0, k - 0.1)
    discount = discounts.astype(np.float32)[np.minimum(count, 3) - 1]
    shared = source_partners.astype(np.float32) * target_partners.astype(np.float32) / len(count)
    smoothed: Array = count.astype(np.float32) - discount + discount * shared
    return smoothed


def score_phrases(
    corpus: AlignedCorpus,
    phrases: PhraseCounts,
    smoothing: Smoothing,
    reordering: ReorderingModel | None,
) -> PhraseTable:
    count, entries = phrases.count_of_pair, phrases.source_entries
    first_entry = offsets_of(entries)
    counts = np.empty((len(count), 3), np.float32)
    counts[:, 0] = np.bincount(phrases.target_id, count)[phrases.target_id]
    counts[:, 1] = np.repeat(Ragged(count, first_entry).sums(), entries)
    counts[:, 2] = count
    if smoothing == "good-turing":
        smoothed = good_turing(count)
    elif smoothing == "kneser-ney":
        target_partners = np.bincount(phrases.target_id)[phrases.target_id]
        smoothed = kneser_ney(count, np.repeat(entries, entries), target_partners)
    else:
        smoothed = counts[:, 2]
    scores = np.stack(
        [
            smoothed / counts[:, 0],
            phrases.inverse_lexical,
            smoothed / counts[:, 1],
            phrases.direct_lexical,
        ],
        axis=1,
    )
    orientations = phrases.orientations
    if reordering:
        orientations += _ORIENTATION_PRIOR
        orientations /= counts[:, 2:] + _ORIENTATION_PRIOR * len(reordering.orientations)
    return PhraseTable(
        Vocabulary.of(corpus.source.words),
        Vocabulary.of(corpus.target.words),
        phrases.sources,
        PhraseTable.index_sources(phrases.sources, len(corpus.source.words)),
        first_entry,
        phrases.targets,
        phrases.link_pattern,
        to_floored_log(scores),
        to_floored_log(orientations),
        counts,
        phrases.link_patterns,
        reordering,
    )
