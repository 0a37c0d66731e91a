"""The translations of a batch: as arrays for tuning, and as objects for people."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from decoder.features import Batch, Derivations, Options
from decoder.layout import Layout
from decoder.ragged import Array
from decoder.vocabulary import Text


@dataclass(frozen=True)
class Phrase:
    """One step of a derivation."""

    start: int
    stop: int  # One past the last source word.
    words: list[str]
    links: list[tuple[int, int]]  # Source and target positions, counted within the phrase.
    copied: bool = False  # Whether it is an unknown word.


def phrases_of(options: Options) -> list[Phrase]:
    return [
        Phrase(start, stop, words, list(zip(source_links, target_links, strict=True)), copied)
        for start, stop, words, source_links, target_links, copied in zip(
            options.start.tolist(),
            options.stop.tolist(),
            options.target.sentences(),
            options.source_links.tolist(),
            options.target_links.tolist(),
            options.copied.tolist(),
            strict=True,
        )
    ]


@dataclass(frozen=True)
class Hypothesis:
    words: list[str]
    total: float
    features: dict[str, list[float]]
    phrases: list[Phrase]

    @property
    def links(self) -> list[tuple[int, int]]:
        """Source and target positions, counted within the sentences."""
        starts = accumulate((len(phrase.words) for phrase in self.phrases), initial=0)
        return sorted(
            (phrase.start + i, start + j)
            for phrase, start in zip(self.phrases, starts, strict=False)
            for i, j in phrase.links
        )


@dataclass(frozen=True, eq=False)
class NBestLists:
    """A row for each derivation, by sentence and then from best to worst."""

    batch: Batch
    derivations: Derivations
    layout: Layout
    features: Array
    totals: Array

    def target(self) -> Text:
        return self.derivations.target(self.batch)

    def best(self, count: int) -> "NBestLists":
        """Sort each list by total, and keep its first `count`."""
        sentence = self.derivations.sentence
        order = np.lexsort((-self.totals, sentence))
        rows = order[np.arange(len(order)) - np.searchsorted(sentence, sentence) < count]
        derivations = Derivations(sentence[rows], self.derivations.options.take(rows))
        return NBestLists(
            self.batch, derivations, self.layout, self.features[rows], self.totals[rows]
        )

    def hypotheses(self) -> list[list[Hypothesis]]:
        phrases = phrases_of(self.batch.options)
        lists: list[list[Hypothesis]] = [[] for _ in range(len(self.batch.source))]
        for sentence, words, total, features, steps in zip(
            self.derivations.sentence.tolist(),
            self.target().sentences(),
            self.totals.tolist(),
            self.features,
            self.derivations.options.tolist(),
            strict=True,
        ):
            used = [phrases[step] for step in steps]
            lists[sentence].append(Hypothesis(words, total, self.layout.split(features), used))
        return lists
