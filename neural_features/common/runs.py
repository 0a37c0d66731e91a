"""Runs of consecutive ids, such as phrases; their hashes; and ranks within groups."""

import numpy as np

from decoder import Array, Ragged


def runs(starts: Array, stops: Array) -> Ragged:
    """A row for each start, with the numbers from it up to its stop."""
    lengths = stops - starts
    offsets = np.append(0, lengths.cumsum())
    return Ragged(np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets)


def slices_of(values: Array, starts: Array, stops: Array) -> Ragged:
    places = runs(starts, stops)
    return places.with_values(values[places.values])


def hashes(rows: Ragged) -> Array:
    """64 bits for each row."""
    terms = scrambled((rows.positions + 1 << 32 | rows.values).astype(np.uint64))
    running = np.append(np.uint64(0), terms.cumsum())
    return np.diff(running[rows.offsets])


def scrambled(values: Array) -> Array:
    for factor in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        values = values * np.uint64(factor)
        values ^= values >> np.uint64(32)
    return values


def ranks(sentence: Array, *scores: Array) -> Array:
    """Each row's rank in its sentence, from 0 for the best score. Later scores break ties."""
    order = np.lexsort([*(-score for score in reversed(scores)), sentence])
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(sentence[order], sentence[order])
    return places
