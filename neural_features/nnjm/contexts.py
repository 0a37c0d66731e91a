"""What the network sees of a sentence pair, the same in training and in search."""

import numpy as np

from decoder import Array, Ragged
from neural_features.word_ids import END, START


def affiliations(
    target: Ragged, source_lengths: Array, source_links: Ragged, target_links: Ragged
) -> Array:
    """For each target word, a source position within its row: a sentence or a phrase.

    A linked word takes the middle one of its links. An unlinked word takes that of the nearest
    linked word, the right one on a tie. A row without links follows its diagonal.
    """
    rows, count = target.rows, len(target.values)
    tokens = target.offsets[target_links.rows] + target_links.values
    sources = source_links.values[np.lexsort((source_links.values, tokens))]
    links = np.bincount(tokens, minlength=count)
    linked = links > 0
    positions = (2 * target.positions + 1) * source_lengths[rows] // (2 * target.lengths[rows])
    positions[linked] = sources[(np.cumsum(links) - links + (links - 1) // 2)[linked]]

    here = np.arange(count)
    left = np.maximum.accumulate(np.where(linked, here, -1))
    right = np.minimum.accumulate(np.where(linked, here, count)[::-1])[::-1]
    has_left, has_right = left >= target.offsets[rows], right < target.offsets[rows + 1]
    use_right = has_right & (~has_left | (right - here <= here - left))
    inherited: Array = positions[np.where(use_right, right, np.where(has_left, left, here))]
    return inherited


def with_end(sentences: Ragged) -> Ragged:
    offsets = sentences.offsets + np.arange(len(sentences) + 1)
    return Ragged(np.insert(sentences.values, sentences.offsets[1:], END), offsets)


def windows(sentences: Ragged, shifts: range) -> Array:
    """For each word, the words at these distances from it, padded with START and END."""
    here, positions = np.arange(len(sentences.values)), sentences.positions
    remaining = sentences.lengths[sentences.rows] - positions
    columns = np.empty((len(here), len(shifts)), np.int32)
    for column, shift in enumerate(shifts):
        words = sentences.values.take(here + shift, mode="clip")
        columns[:, column] = np.where(
            positions < -shift, START, np.where(shift >= remaining, END, words)
        )
    return columns
