"""The translations of a batch, as arrays (`NBestLists`) and as objects (`Hypothesis`)."""

from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations, Options
from decoder.features.layout import Layout


@dataclass(frozen=True)
class Phrase:
    """One step of a derivation."""

    start: int
    stop: int  # One past the last source word.
    words: list[str]
    links: list[tuple[int, int]]  # Source and target positions, counted within the phrase.
    copied: bool = False  # Whether the phrase copies an unknown word.
    improvised: bool = False  # Whether the phrase comes from a network instead of the table.
    # The words before `stop` that preordering gave to other phrases, counted from `start`.
    gaps: tuple[int, ...] = ()

    @property
    def positions(self) -> list[int]:
        """The positions in the sentence of the source words that the phrase translates."""
        return [at for at in range(self.start, self.stop) if at - self.start not in self.gaps]


def _improvised(options: Options) -> Array:
    return np.zeros(len(options), bool) if options.improvised is None else options.improvised


def entries_of(options: Options) -> Array:
    return np.full(len(options), -1) if options.entry is None else options.entry


def phrases_of(options: Options) -> list[Phrase]:
    gaps = [()] * len(options) if options.gaps is None else map(tuple, options.gaps.tolist())
    return [
        Phrase(start, stop, words, list(zip(source_links, target_links, strict=True)), *origin)
        for start, stop, words, source_links, target_links, *origin in zip(
            options.start.tolist(),
            options.stop.tolist(),
            options.target.sentences(),
            options.source_links.tolist(),
            options.target_links.tolist(),
            options.copied.tolist(),
            _improvised(options).tolist(),
            gaps,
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
    """A row for each derivation, sorted by sentence and then from best to worst."""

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
        ranks = np.arange(len(order)) - np.searchsorted(sentence[order], sentence[order])
        return self.take(order[ranks < count])

    def take(self, rows: Array) -> "NBestLists":
        derivations = Derivations(
            self.derivations.sentence[rows], self.derivations.options.take(rows)
        )
        return NBestLists(
            self.batch, derivations, self.layout, self.features[rows], self.totals[rows]
        )

    def joined(self, other: "NBestLists", sentence: Array) -> "NBestLists":
        """These lists followed by the rows of `other`, unsorted.

        `sentence[n]` is the number in this batch of sentence n of the other batch.
        """
        present, added, steps = self.batch.options, other.batch.options, other.derivations.options
        options = Options(
            np.append(present.sentence, sentence[added.sentence]),
            np.append(present.start, added.start),
            np.append(present.stop, added.stop),
            np.append(present.copied, added.copied),
            Text.joined(present.target, added.target),
            Ragged.joined(present.source_links, added.source_links),
            Ragged.joined(present.target_links, added.target_links),
            np.append(_improvised(present), _improvised(added)),
            np.append(entries_of(present), entries_of(added)),
        )
        derivations = Derivations(
            np.append(self.derivations.sentence, sentence[other.derivations.sentence]),
            Ragged.joined(self.derivations.options, steps.with_values(steps.values + len(present))),
        )
        features, totals = np.vstack([self.features, other.features]), [self.totals, other.totals]
        batch = replace(self.batch, options=options)
        return NBestLists(batch, derivations, self.layout, features, np.concatenate(totals))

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
