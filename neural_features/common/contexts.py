"""The words that a network sees of a sentence pair. Training and search share this code."""

from dataclasses import replace

import numpy as np

from decoder import Array, Batch, Ragged
from neural_features.common.word_ids import END, START
from smt import Links


def affiliations(
    target: Ragged, source_lengths: Array, source_links: Ragged, target_links: Ragged
) -> Array:
    """The source position with which each target word is affiliated (Devlin et al. 2014).

    A row is a sentence or a phrase, and positions count from the start of the row. A linked word
    takes the middle one of its links. An unlinked word takes the affiliation of the nearest linked
    word, preferring the right neighbour on a tie. A row without links follows its diagonal.
    """
    rows, count = target.rows, len(target.values)
    tokens = target.offsets[target_links.rows] + target_links.values
    sources = source_links.values[np.lexsort((source_links.values, tokens))]
    links = np.bincount(tokens, minlength=count)
    linked = links > 0
    positions = _diagonal(target, source_lengths)
    positions[linked] = sources[(np.cumsum(links) - links + (links - 1) // 2)[linked]]

    here = np.arange(count)
    left = np.maximum.accumulate(np.where(linked, here, -1))
    right = np.minimum.accumulate(np.where(linked, here, count)[::-1])[::-1]
    has_left, has_right = left >= target.offsets[rows], right < target.offsets[rows + 1]
    use_right = has_right & (~has_left | (right - here <= here - left))
    inherited: Array = positions[np.where(use_right, right, np.where(has_left, left, here))]
    return inherited


def affiliated_in_batch(batch: Batch) -> tuple[Array, Array]:
    """Return two arrays of indices into the words of `with_end(batch.source.ids)`.

    The first has the affiliated source word of each target word of the options. The second has the
    end of each option's sentence.
    """
    options, offsets = batch.options, with_end(batch.source.ids).offsets
    words, lengths = options.target.ids, options.stop - options.start
    within = affiliations(words, lengths, options.source_links, options.target_links)
    rows = (offsets[options.sentence] + options.start)[words.rows] + within
    return rows.astype(np.int32), (offsets[options.sentence + 1] - 1).astype(np.int32)


def _affiliated_windows(source: Ragged, target: Ragged, links: Links, side: int) -> Array:
    """The source window of each word of `with_end(target)`."""
    positions = affiliations(target, source.lengths, links.source, links.target)
    positions = np.insert(positions, target.offsets[1:], source.lengths)
    source, rows = with_end(source), with_end(target).rows
    source_windows: Array = windows(source, around(side))[source.offsets[rows] + positions]
    return source_windows


def with_links(batch: Batch) -> Batch:
    """Give diagonal links to the batch's phrase pairs that have no links."""
    options, words = batch.options, batch.options.target.ids
    bare = (options.source_links.lengths == 0) & (options.stop > options.start)
    new = bare[words.rows]
    if not new.any():
        return batch
    places = options.source_links.offsets[words.rows[new]]
    offsets = options.source_links.offsets + np.append(0, np.cumsum(bare * words.lengths))
    source, target = (
        Ragged(np.insert(old.values, places, added[new]), offsets)
        for old, added in (
            (options.source_links, _diagonal(words, options.stop - options.start)),
            (options.target_links, words.positions),
        )
    )
    return Batch(batch.source, replace(options, source_links=source, target_links=target))


def _diagonal(target: Ragged, source_lengths: Array) -> Array:
    rows = target.rows
    positions: Array = (
        (2 * target.positions + 1) * source_lengths[rows] // (2 * target.lengths[rows])
    )
    return positions


def around(side: int) -> range:
    return range(-side, side + 1)


def with_end(sentences: Ragged) -> Ragged:
    offsets = sentences.offsets + np.arange(len(sentences) + 1)
    return Ragged(np.insert(sentences.values, sentences.offsets[1:], END), offsets)


def with_start_for_end(sentences: Ragged) -> Ragged:
    """The word before each word of sentences that close with END, which is a decoder's input."""
    before = np.roll(sentences.values, 1)
    before[sentences.offsets[:-1]] = START
    return sentences.with_values(before)


def padded_places(offsets: Array) -> Array:
    """A row for each sentence, with the numbers of its words in the whole text, and then -1."""
    lengths = np.diff(offsets)[:, None]
    along = np.arange(lengths.max(initial=0))
    return np.where(along < lengths, offsets[:-1, None] + along, -1)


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


def word_examples(
    source: Ragged, target: Ragged, links: Links, *, window: int | None, history: int
) -> list[Array]:
    """The source window, the history and the word, for each target word and each sentence end."""
    words = with_end(target)
    if window is None:
        source_windows = np.empty((len(words.values), 0), np.int32)
    else:
        source_windows = _affiliated_windows(source, target, links, window)
    return [source_windows, windows(words, range(-history, 0)), words.values]
