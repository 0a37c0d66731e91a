"""Right-to-left and target-to-source models.

Such a model is an ordinary network that is shown turned sentence pairs: mirrored, so that the last
word comes first, or swapped, so that source and target change places.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from decoder import (
    Array,
    Batch,
    Derivations,
    Options,
    PhraseFeature,
    Ragged,
    SentenceFeature,
    StatefulFeature,
    Text,
)
from neural_features.common.contexts import with_links
from smt import Links

AnyFeature = PhraseFeature | StatefulFeature | SentenceFeature

# N-best lists are scored in parts of about this many words, which bounds the memory.
_WORDS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Orientation:
    mirrored: bool
    swapped: bool

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        return cls(options.get("direction") == "right-to-left", options.get("predict") == "source")

    @property
    def suffix(self) -> str:
        """The ending of the default name, which lets a variant join the plain model in a system."""
        return "_t2s" * self.swapped + "_r2l" * self.mirrored

    def turn(self, source: Text, target: Text, links: Links) -> tuple[Text, Text, Links]:
        if self.mirrored:
            links = Links(_from_the_end(links.source, source), _from_the_end(links.target, target))
        if self.swapped:
            links = Links(links.target, links.source)
        return *self.turn_texts(source, target), links

    def turn_texts(self, source: Text, target: Text) -> tuple[Text, Text]:
        if self.mirrored:
            source, target = _mirrored(source), _mirrored(target)
        return (target, source) if self.swapped else (source, target)

    def apply(self, feature: PhraseFeature | StatefulFeature) -> AnyFeature:
        return _Turned(feature, self) if self.mirrored or self.swapped else feature


def _mirrored(text: Text) -> Text:
    ids = text.ids
    return Text(
        text.words, ids.with_values(ids.values[ids.offsets[ids.rows + 1] - 1 - ids.positions])
    )


def _from_the_end(positions: Ragged, text: Text) -> Ragged:
    return positions.with_values(text.ids.lengths[positions.rows] - 1 - positions.values)


class _Turned:
    """Scores finished translations, by showing each to the feature as one turned phrase pair."""

    def __init__(self, feature: PhraseFeature | StatefulFeature, orientation: Orientation) -> None:
        self._feature, self._orientation = feature, orientation
        self.score_count = feature.score_count
        self.max_words: int | None = getattr(feature, "max_words", None)

    def score_derivations(self, batch: Batch, derivations: Derivations) -> Array:
        batch = with_links(batch)
        scores = np.zeros((len(derivations), self.score_count))
        lengths = batch.source.ids.lengths[derivations.sentence]
        filled = np.flatnonzero(lengths)
        part = np.cumsum(lengths[filled]) // _WORDS_AT_ONCE
        for rows in np.split(filled, np.flatnonzero(np.diff(part)) + 1):
            if len(rows):
                part_derivations = Derivations(
                    derivations.sentence[rows], derivations.options.take(rows)
                )
                scores[rows] = self._score(self._as_phrases(batch, part_derivations))
        return scores

    def _as_phrases(self, batch: Batch, derivations: Derivations) -> Batch:
        source, target, links = self._orientation.turn(
            batch.source.take(derivations.sentence),
            derivations.target(batch),
            Links(*derivations.links(batch)),
        )
        lengths, count = source.ids.lengths, len(derivations)
        sentence = np.arange(count)
        if not self._orientation.swapped:
            _, first, sentence = np.unique(
                derivations.sentence, return_index=True, return_inverse=True
            )
            source = source.take(first)
        start, copied = np.zeros(count, np.int32), np.zeros(count, bool)
        return Batch(
            source, Options(sentence, start, lengths, copied, target, links.source, links.target)
        )

    def _score(self, batch: Batch) -> Array:
        if isinstance(self._feature, PhraseFeature):
            return self._feature.score_options(batch)
        count = len(batch.options)
        if hasattr(self._feature, "score_finished"):
            steps = Ragged(np.arange(count), np.arange(count + 1))
            scores: Array = self._feature.score_finished(
                batch, Derivations(batch.options.sentence, steps)
            )
            return scores
        roots = self._feature.start(batch)[batch.options.sentence]
        return self._feature.extend(roots, np.arange(count), np.ones(count, bool)).scores
