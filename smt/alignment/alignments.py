"""The links of a corpus, with how sure the aligner is of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from smt.alignment.dictionary import Entry, dictionary_of
from smt.alignment.picture import Picture
from smt.alignment.protocol import Predictions
from smt.alignment.symmetrise import Symmetrisation, candidates_of, symmetrise
from smt.corpus.links import Links


@dataclass(frozen=True)
class Alignment:
    """One sentence pair and its links. It prints as a grid, and a notebook shows a picture."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]
    confidence: list[float]  # For each link.
    score: float

    def svg(self) -> str:
        return self._picture().svg()

    def __str__(self) -> str:
        return self._picture().text()

    def _repr_svg_(self) -> str:
        return self.svg()

    def _picture(self) -> Picture:
        return Picture(
            self.source, self.target, dict(zip(self.links, self.confidence, strict=True))
        )


class Alignments:
    """A sequence of `Alignment`, held as arrays."""

    def __init__(
        self,
        source: Text,
        target: Text,
        predictions: Predictions,
        symmetrisation: Symmetrisation,
        threshold: float,
    ) -> None:
        self._source, self._target, self._predictions = source, target, predictions
        self.links = symmetrise(predictions, symmetrisation, threshold)

    @cached_property
    def confidence(self) -> Array:
        """The probability of each link, or 0 where that probability is negligible."""

        def keys(links: Links) -> Array:
            source, _ = links.tokens(self._source, self._target)
            packed: Array = source << 16 | links.target.values
            return packed

        candidates, probabilities = candidates_of(self._predictions)
        candidate_keys, link_keys = (
            np.append(keys(candidates), np.iinfo(np.int64).max),
            keys(self.links),
        )
        indices = np.searchsorted(candidate_keys, link_keys)
        return np.where(
            candidate_keys[indices] == link_keys, np.append(probabilities, 0)[indices], 0
        )

    @cached_property
    def scores(self) -> Array:
        """How well each sentence pair aligns, from 0 to 1.

        Each word contributes the squared probability of its likeliest link, and the score is the
        mean over the words. Squaring discounts the links that only one direction predicts.
        """
        if self._predictions.scores is not None:
            return self._predictions.scores
        candidates, probabilities = candidates_of(self._predictions)
        sums, texts = np.zeros(len(self)), (self._source, self._target)
        for text, tokens in zip(texts, candidates.tokens(*texts), strict=True):
            best = np.zeros(len(text.ids.values), probabilities.dtype)
            np.maximum.at(best, tokens, probabilities)
            sums += text.ids.with_values(best**2).sums()
        means: Array = sums / np.maximum(texts[0].ids.lengths + texts[1].ids.lengths, 1)
        return means

    def dictionary(self) -> list[Entry]:
        return dictionary_of(self._source, self._target, self.links)

    def __len__(self) -> int:
        return len(self.links)

    def __getitem__(self, pair: int) -> Alignment:
        pair, links = range(len(self))[pair], self.links
        source, target = (
            [text.words[word] for word in text.ids[pair]] for text in (self._source, self._target)
        )
        return Alignment(
            source,
            target,
            list(zip(links.source[pair].tolist(), links.target[pair].tolist(), strict=True)),
            links.source.with_values(self.confidence)[pair].tolist(),
            float(self.scores[pair]),
        )

    def __iter__(self) -> Iterator[Alignment]:
        return map(self.__getitem__, range(len(self)))
