"""A pretrained network in search, on n-best lists, and as a source of translations."""

from collections.abc import Mapping, Sequence
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from decoder import (
    Array,
    Batch,
    Derivations,
    Extension,
    Options,
    Runtime,
    Suggestions,
    Text,
    UserError,
)
from neural_features.common.versions import reader_for
from neural_features.pretrained.options import UseOptions
from neural_features.pretrained.stored import NETWORK_FOLDER, Origin, dtype_for
from neural_features.pretrained.translating.network import Network
from neural_features.pretrained.translating.scorer import Listed, Scorer, Words, remembered_for
from neural_features.pretrained.translating.searching import Search
from neural_features.training.devices import torch_device
from smt import Speller

FORMAT_VERSION = 1
SPELLER_FOLDER = "speller"


class StoredOptions(UseOptions):
    format: int = FORMAT_VERSION
    model: str  # Where the network came from.
    digest: str  # Of the files, so that two loadings of one network can share their results.
    perplexity: float | None = None


_READERS = {1: StoredOptions.parse}


class PretrainedFeature:
    """A feature with four scores.

    They are the log probability of the translation's text, its number of subwords, its number of
    subwords that the network does not know, and its number of words in improvised phrases.
    """

    score_count = 4
    exact_keys = False
    max_words = 1000

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        chosen = reader_for(folder, options.get("format"), _READERS)(options)
        device = torch_device(runtime)
        dtype = dtype_for(chosen.precision, device)
        network = Network(Origin(folder / NETWORK_FOLDER), chosen, dtype, device)
        remembered = remembered_for(f"{chosen!r} {dtype} {device}")
        self._scorer = Scorer(network, Speller.open(folder / SPELLER_FOLDER), remembered)
        self.suggestions = chosen.suggestions if network.subwords.reads_source else 0
        self._guidance = chosen.guidance

    def start(self, batch: Batch) -> Array:
        self._search, self._improvised = Search(self._scorer, batch), _improvised(batch.options)
        return self._search.starts

    def estimate(self, options: Array) -> Array:
        return np.column_stack([self._search.estimate(options), self._improvised[options]])

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        scores, handles, keys = self._search.extend(parents, options, is_final)
        return Extension(np.column_stack([scores, self._improvised[options]]), handles, keys)

    def keep(self, handles: Array) -> None:
        self._search.keep(handles)

    def score_finished(self, batch: Batch, derivations: Derivations) -> Array:
        count, weights = len(derivations), np.zeros(self.score_count)
        return self.score_contenders(batch, derivations, np.zeros(count), weights, count)

    def score_contenders(
        self, batch: Batch, derivations: Derivations, totals: Array, weights: Array, places: int
    ) -> Array:
        steps = derivations.options
        improvised = steps.with_values(_improvised(batch.options)[steps.values]).sums()
        scores = self._scorer.scores(
            _sentences(batch.source),
            derivations.sentence,
            _sentences(derivations.target(batch)),
            totals + weights[-1] * improvised,
            weights[:-1],
            places,
        )
        # An empty line has no step, so the search never scores its end either.
        scores[steps.lengths == 0] = 0
        return np.column_stack([scores, improvised])

    def suggest(self, source: Text, count: int) -> Suggestions:
        if not self._scorer.network.subwords.reads_source:
            raise UserError("a language model translates only if its prompt has {source}")
        return _as_suggestions(self._scorer.translations(_sentences(source), count))

    def suggest_beside(self, source: Text, sentence: Array, listed: Text) -> Suggestions:
        """The network's free translations, and then those that each sentence's list has steered."""
        sources, lists = _sentences(source), [list[Words]() for _ in range(len(source))]
        found = self._scorer.translations(sources, self.suggestions)
        if self._guidance:
            for number, words in zip(sentence.tolist(), _sentences(listed), strict=True):
                lists[number].append(words)
            steered = self._scorer.translations(sources, self.suggestions, lists, self._guidance)
            found = list(map(or_, found, steered))
        invents_names = self._scorer.speller.invents_names
        return _as_suggestions(
            [
                {words: total for words, total in each.items() if not invents_names(origin, words)}
                for origin, each in zip(sources, found, strict=True)
            ]
        )


def _sentences(text: Text) -> list[Words]:
    return list(map(tuple, text.sentences()))


def _as_suggestions(lists: Sequence[Listed]) -> Suggestions:
    return Suggestions(
        np.repeat(np.arange(len(lists)), list(map(len, lists))),
        Text.of(words for listed in lists for words in listed),
        np.array([total for listed in lists for total in listed.values()]),
    )


def _improvised(options: Options) -> Array:
    if options.improvised is None:
        return np.zeros(len(options))
    words: Array = options.improvised * np.maximum(options.target.ids.lengths, 1)
    return words
