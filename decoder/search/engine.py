"""The bridge to native code: sentences go in, and its arrays come back as options and lists."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from decoder import _native
from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations, Options
from decoder.features.feature_set import FeatureSet
from decoder.features.protocols import JoinFeature, StatefulFeature
from decoder.files.array_damage import damage_in
from decoder.model.config import SearchSettings
from decoder.search.nbest import NBestLists, Phrase, phrases_of
from decoder.search.terms import Sentence


class Engine:
    """The native tables under one set of weights.

    Native code caches the best translations of each source phrase, and these depend on the
    weights. New weights therefore need a new engine.
    """

    def __init__(
        self, features: FeatureSet, settings: SearchSettings, reserved: Sequence[int], threads: int
    ) -> None:
        self.features, self.threads = features, threads
        standard, weights = features.standard, features.weights_in_search
        self.native = _native.Engine(
            table=standard.table,
            lms=standard.lms,
            stored_scores=tuple(standard.stored.values()),
            weights=standard.native_weights(weights),
            settings=_native.SearchSettings(
                beam=settings.beam,
                proposals=_useful_proposals(features, settings.proposals),
                distortion_limit=settings.distortion_limit,
                table_limit=settings.table_limit,
                score_scale=float(np.abs(weights[features.tunable]).sum()) or 1.0,
            ),
            reserved=reserved,
            takes_hints=standard.takes_hints,
        )

    def start(self, sentences: Sequence[Sentence]) -> "RunningBatch":
        native = _native.Batch(
            self.native,
            sentences=[sentence.words for sentence in sentences],
            terms=[sorted(sentence.terms) for sentence in sentences],
            hints=[sentence.hints for sentence in sentences],
            threads=self.threads,
        )
        return RunningBatch(native, sentences, self.features)

    def scored_options(self, sentence: Sentence) -> list[tuple[Phrase, float]]:
        """The options that a search would have, each with its standard score out of context."""
        running = self.start([sentence])
        if sentence.given_translation is not None:
            running.native.collect_fitting([sentence.given_translation])
        phrases = phrases_of(running.all_options().options)
        return list(zip(phrases, running.native.option_scores().tolist(), strict=True))


class RunningBatch:
    """Sentences that native code holds while a searcher works on them."""

    def __init__(
        self, native: _native.Batch, sentences: Sequence[Sentence], features: FeatureSet
    ) -> None:
        self.native, self._features = native, features
        self._source = Text.of(sentence.words for sentence in sentences)
        self._orders = [sentence.order for sentence in sentences if sentence.order]
        self._context = None
        if features.context_lines:
            self._context = Text.of([*chain(*sentence.context)] for sentence in sentences)

    def all_options(self) -> Batch:
        return self._with_options(np.arange(self.native.collect_options()))

    def lists(self, results: _native.Results) -> NBestLists:
        """The results as n-best lists, in which the values of all plugins are still zero."""
        steps, layout = as_ragged(results.options), self._features.layout
        used, renumbered = np.unique(steps.values, return_inverse=True)
        sentence = Ragged(results.totals, results.list_offsets).rows
        values = np.zeros((len(results.totals), layout.size))
        self._features.standard.fill(values, results.standard_values)
        derivations = Derivations(sentence, steps.with_values(renumbered))
        totals = results.totals
        if preordering := self._features.preordering:
            values[:, preordering.column] = np.array([order.score for order in self._orders])[
                sentence
            ]
            weight = self._features.weights_in_search[preordering.column]
            totals += weight * values[:, preordering.column]
        return NBestLists(self._with_options(used), derivations, layout, values, totals)

    def _with_options(self, option_numbers: Array) -> Batch:
        arrays = self.native.describe(option_numbers)
        try:
            words = self.native.target_words()
        except UnicodeDecodeError:
            vocabulary = self._features.standard.table.target_vocabulary
            raise damage_in(vocabulary.spellings.values) from None
        options = Options(
            sentence=arrays.sentence,
            start=arrays.start,
            stop=arrays.stop,
            copied=arrays.copied.view(bool),
            target=Text(words, as_ragged(arrays.target)),
            source_links=as_ragged(arrays.source_links),
            target_links=as_ragged(arrays.target_links),
            improvised=arrays.improvised.view(bool),
            entry=arrays.entry,
        )
        if not self._orders:
            return Batch(self._source, options, context=self._context)
        positions = np.concatenate([order.positions for order in self._orders])
        return Batch(self._source, options, self._source.ids.with_values(positions), self._context)


def as_ragged(rows: _native.Rows) -> Ragged:
    return Ragged(rows.values, rows.offsets)


def _useful_proposals(features: FeatureSet, setting: int) -> int:
    """The setting, lowered if every plugin with states asks for fewer proposals."""
    wanted: list[int] = [
        getattr(plugin, "proposals", setting)
        for plugin in features.in_search.values()
        if isinstance(plugin, StatefulFeature | JoinFeature)
    ]
    return setting if features.combiner_in_search or not wanted else min(setting, max(wanted))
