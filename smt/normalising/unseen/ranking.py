"""Choosing among a word's candidates with a log-linear model.

p(candidate | word) is proportional to exp(w . scores + the sum of v[f] over its features f). A
feature is one of the candidate's edits together with the old characters or the edit beside it, or
the pair of the two words' endings. Features are hashed, so their number needs no table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.files.stored_arrays import ArrayFormat, StoredArrays
from smt.normalising.unseen.proposing import Candidates
from smt.normalising.unseen.word_counts import hashes_of

RANKER = "ranker"  # The name of its folder.
_HASH_BITS = 20
FEATURE_COUNT = 1 << _HASH_BITS
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# The offsets of the old characters that a feature joins to an edit.
_WINDOWS = ((), (1,), (-1,), (-1, 1), (1, 2), (-2, -1), (-1, 1, 2))
_ENDINGS = ((1, 1), (2, 2), (2, 3), (3, 3))  # The lengths of an old and a modern ending.
_FEATURES_OF_A_SITE = len(_WINDOWS) + 1


@dataclass(frozen=True, eq=False)
class Features:
    """Candidates share most of their edits, so each edit at each place of a word is listed once."""

    scores: Array
    of_sites: Array  # A row of features for each such site.
    sites: Ragged  # By candidate.
    endings: Array  # By candidate, a row of features.
    lists: Array  # The offsets that cut the candidates into a list for each word that has any.

    @classmethod
    def of(cls, candidates: Candidates) -> Self:
        edits, word = candidates.edits, candidates.word
        ids, positions = edits.ids.values.astype(np.int64), edits.ids.positions
        previous = np.where(positions > 0, np.roll(ids, 1), ids)
        place = offsets_of([len(old) + 2 for old in candidates.words])[word][edits.ids.rows]
        keys = ((place + positions) * len(edits.words) + ids) * len(edits.words) + previous
        _, firsts, sites = np.unique(keys, return_index=True, return_inverse=True)
        hashes = hashes_of(edits.words)
        characters = np.array([ord(edit[0]) for edit in edits.words], np.uint64)
        lengths = edits.ids.lengths[edits.ids.rows[firsts]]

        def neighbour(offset: int) -> Array:
            inside = (positions[firsts] + offset >= 0) & (positions[firsts] + offset < lengths)
            found: Array = characters[ids[firsts + offset * inside]] * inside
            return found

        contexts = [list(map(neighbour, window)) for window in _WINDOWS]
        contexts.append([hashes[previous[firsts]]])
        of_sites = [
            _feature(kind, hashes[ids[firsts]], *context) for kind, context in enumerate(contexts)
        ]
        endings = [
            _feature(
                _FEATURES_OF_A_SITE + kind,
                hashes_of([old[-old_length:] for old in candidates.words])[word],
                hashes_of([spelling[-length:] for spelling in candidates.spellings]),
            )
            for kind, (old_length, length) in enumerate(_ENDINGS)
        ]
        return cls(
            candidates.scores,
            np.stack(of_sites, axis=1),
            edits.ids.with_values(sites),
            np.stack(endings, axis=1),
            offsets_of(np.unique(word, return_counts=True)[1]),
        )

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> Self:
        shifts = offsets_of([len(part.of_sites) for part in parts])
        sites = (
            part.sites.with_values(part.sites.values + shift)
            for part, shift in zip(parts, shifts, strict=False)
        )
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.of_sites for part in parts]),
            Ragged.joined(*sites),
            np.concatenate([part.endings for part in parts]),
            offsets_of(np.concatenate([np.diff(part.lists) for part in parts])),
        )


def _feature(kind: int, *values: Array) -> Array:
    hashes = np.full(len(values[0]), kind, np.uint64)
    for value in values:
        hashes = ((hashes ^ hashes >> np.uint64(29)) * _MIXER + value) * _MIXER
    return (hashes >> np.uint64(64 - _HASH_BITS)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Ranker:
    of_scores: Array
    of_features: Array

    def log_probabilities(self, features: Features) -> Array:
        by_site = self.of_features[features.of_sites].sum(axis=1, dtype=float)
        totals = (
            np.einsum("nf,f->n", features.scores, self.of_scores, dtype=float)
            + features.sites.with_values(by_site[features.sites.values]).sums()
            + self.of_features[features.endings].sum(axis=1, dtype=float)
        )
        starts, sizes = features.lists[:-1], np.diff(features.lists)
        normalised: Array = totals - np.repeat(np.logaddexp.reduceat(totals, starts), sizes)
        return normalised

    def save(self, folder: Path) -> None:
        features = np.flatnonzero(self.of_features).astype(np.uint32)
        arrays = {"of_scores": self.of_scores, "of_features": self.of_features[features]}
        weights = {name: values.astype(np.float32) for name, values in arrays.items()}
        _FORMAT.save(folder, {"features": features, **weights})

    @staticmethod
    def open(folder: Path) -> "Ranker":
        return _FORMAT.open(folder)


def _read(stored: StoredArrays) -> Ranker:
    features, of_features = stored.array("features", np.uint32, (None,)), np.zeros(FEATURE_COUNT)
    of_features[features % FEATURE_COUNT] = stored.array(
        "of_features", np.float32, (len(features),)
    )
    return Ranker(stored.array("of_scores", np.float32, (None,)), of_features)


_FORMAT = ArrayFormat("spelling ranker", {1: _read})
