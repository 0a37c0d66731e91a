"""Stack decoding in which plugins take part.

All sentences of a batch advance one stack at a time. Native code proposes candidates, each plugin
scores all of them in one call, and native code then recombines and prunes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from decoder import _native
from decoder.base.growing import Growing
from decoder.base.ragged import Array, Ragged
from decoder.features.checked_calls import checked_extension, checked_scores, option_scores
from decoder.features.feature_set import FeatureSet
from decoder.features.protocols import Extension, PairFeature, PhraseFeature, StatefulFeature
from decoder.search.engine import Engine, RunningBatch, as_ragged
from decoder.search.nbest import NBestLists
from decoder.search.searchers.stack_combiner import StackCombiner
from decoder.search.terms import Sentence

# Listing the live states costs a pass over the beams, so plugins are told of them only this often.
_STACKS_BETWEEN_KEEPS = 4


@dataclass(frozen=True)
class PluginStacks:
    engine: Engine

    def search(self, sentences: Sequence[Sentence], count: int) -> NBestLists:
        running, features = self.engine.start(sentences), self.engine.features
        search = _BatchSearch(running, features)
        results = search.run(count)
        lists = running.lists(results)
        for name in features.in_search:
            scores = search.scores_of(name, as_ragged(results.options), results.arcs)
            lists.features[:, features.layout.columns[name]] = scores
        return lists


class _BatchSearch:
    """The search of one batch, with the scores and states that the plugins gave along the way."""

    def __init__(self, running: RunningBatch, features: FeatureSet) -> None:
        self._native, batch = running.native, running.all_options()
        self._stacks = int(batch.source.ids.lengths.max())
        self._weights = {
            name: features.weights_in_search[features.layout.columns[name]].astype(np.float32)
            for name in features.in_search
        }
        self._combiner = None
        if combiner := features.combiner_in_search:
            self._combiner = StackCombiner(
                combiner, batch, features.layout, features.standard, features.in_search
            )
        self._option_scores: dict[str, Array] = {}
        self._stateful: dict[str, StatefulFeature] = {}
        # These two have a row for each arc. The roots of the sentences take the first rows.
        self._handles: dict[str, Growing] = {}
        self._arc_scores: dict[str, Growing] = {}

        count = len(batch.options)
        exact, estimates = np.zeros(count, np.float32), np.zeros(count, np.float32)
        for name, feature in features.in_search.items():
            if isinstance(feature, PairFeature | PhraseFeature):
                scores = option_scores(feature, batch)
                self._option_scores[name] = scores
                exact += self._weighted(name, scores)
                continue
            assert isinstance(feature, StatefulFeature)
            self._stateful[name] = feature
            self._handles[name] = Growing(np.array(feature.start(batch), np.int64))
            roots = np.zeros((len(batch.source), feature.score_count), np.float32)
            self._arc_scores[name] = Growing(roots)
            if hasattr(feature, "estimate"):
                scores = checked_scores(feature, feature.estimate(np.arange(count)), count)
                estimates += self._weighted(name, scores)
        self._native.add_plugin_scores(exact=exact, estimates=estimates)

    def _weighted(self, name: str, scores: Array) -> Array:
        # A matrix product would round a row differently depending on its place in the batch.
        total = np.zeros(len(scores), np.float32)
        for column, weight in zip(scores.T, self._weights[name], strict=True):
            total += column * weight
        return total

    def run(self, count: int) -> _native.Results:
        if not self._stateful and not self._combiner:
            return self._native.search(count)
        for stack in range(1, self._stacks + 1):
            scores, keys = self._score(stack, self._native.propose())
            self._native.commit(scores=scores, keys=keys)
            if stack % _STACKS_BETWEEN_KEEPS == 0:
                self._free_dead_states()
        return self._native.results(count)

    def _score(self, stack: int, proposals: _native.Proposals) -> tuple[Array, Array]:
        """The weighted score and the recombination key of each proposal."""
        parent_arcs, options = proposals.parent_arc, proposals.option
        total = np.zeros(len(options), np.float32)
        if not len(options):  # Forced terms of several words can leave a stack empty.
            return total, total.astype(np.uint64)
        keys, scores = [np.empty((len(options), 0))], {}
        for name, feature in self._stateful.items():
            parents = self._handles[name].rows[parent_arcs]
            extension = _extend_distinct(feature, parents, options, proposals.is_final.view(bool))
            self._handles[name].append(extension.handles)
            self._arc_scores[name].append(extension.scores)
            total += self._weighted(name, extension.scores)
            keys.append(extension.keys)
            scores[name] = extension.scores
        if self._combiner:
            scores |= {name: by_option[options] for name, by_option in self._option_scores.items()}
            values = self._native.proposal_values()
            total += self._combiner.extend(stack, parent_arcs, options, values, scores)
        joined_keys = np.concatenate(keys, axis=1, dtype=np.int64, casting="unsafe")
        return total, _native.hash_rows(joined_keys)

    def _free_dead_states(self) -> None:
        freeing = {
            name: plugin for name, plugin in self._stateful.items() if hasattr(plugin, "keep")
        }
        live_arcs = self._native.live_arcs() if freeing else None
        for name, plugin in freeing.items():
            plugin.keep(np.unique(self._handles[name].rows[live_arcs]))

    def scores_of(self, name: str, options: Ragged, arcs: Array) -> Array:
        """One plugin's scores for the derivations that take these options along these arcs."""
        if name in self._option_scores:
            return options.with_values(self._option_scores[name][options.values]).sums()
        return options.with_values(self._arc_scores[name].rows[arcs]).sums()


def _extend_distinct(
    feature: StatefulFeature, parents: Array, options: Array, is_final: Array
) -> Extension:
    """Ask the plugin once for each distinct step, since hypotheses may share one of its states."""
    distinct = _native.distinct_steps(parents=parents, steps=2 * options + is_final)
    first = distinct.first
    if len(first) == len(parents):
        return checked_extension(feature, parents, options, is_final)
    extension = checked_extension(feature, parents[first], options[first], is_final[first])
    return Extension(*(np.take(array, distinct.inverse, axis=0) for array in extension))
