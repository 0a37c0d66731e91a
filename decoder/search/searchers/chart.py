"""CKY decoding over straight and inverted joins (Wu 1997; Xiong et al. 2006).

With plugins that score joins, all sentences of a batch advance one span width at a time. Native
code proposes joins, each plugin scores all of them in one call, and native code then recombines and
prunes. Otherwise a sentence never leaves native code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from decoder import _native
from decoder.base.growing import Growing
from decoder.base.ragged import Array
from decoder.features.checked_calls import checked_join, checked_leaves, option_scores
from decoder.features.feature_set import FeatureSet
from decoder.features.protocols import JoinFeature, PairFeature, PhraseFeature
from decoder.features.trees import Joins
from decoder.model.config import SearchSettings
from decoder.search.engine import Engine, RunningBatch, as_ragged
from decoder.search.nbest import NBestLists
from decoder.search.replay import replay
from decoder.search.terms import Sentence


@dataclass(frozen=True)
class Chart:
    engine: Engine
    settings: SearchSettings

    def search(self, sentences: Sequence[Sentence], count: int) -> NBestLists:
        running, features = self.engine.start(sentences), self.engine.features
        if not features.in_search:
            return running.lists(_charts(running, features, self.settings).search(count))

        batch, by_option = running.all_options(), {}
        joining: dict[str, tuple[JoinFeature, Growing]] = {}  # Each with its handle of every node.
        for name, plugin in features.in_search.items():
            if isinstance(plugin, PairFeature | PhraseFeature):
                by_option[name] = option_scores(plugin, batch)
            elif isinstance(plugin, JoinFeature):
                by_option[name], handles = checked_leaves(plugin, batch)
                joining[name] = plugin, Growing(handles)
        exact = _weighted(by_option, features)
        running.native.add_plugin_scores(exact=exact, estimates=np.zeros_like(exact))

        charts = _charts(running, features, self.settings, has_join_plugins=bool(joining))
        for _ in range(batch.source.ids.lengths.max() if joining else 0):
            charts.commit(*_scored(Joins(**charts.propose()), joining, features))
        results = charts.search(count)

        lists, steps = running.lists(results), as_ragged(results.options)
        for name, plugin in features.in_search.items():
            columns = features.layout.columns[name]
            if name not in joining:
                lists.features[:, columns] = steps.with_values(by_option[name][steps.values]).sums()
            elif name not in features.replayed:
                lists.features[:, columns] = replay(plugin, lists.batch, lists.derivations)
        if joining.keys() & features.replayed.keys():
            # The reranker adds these plugins' true scores, so the totals must lose the search's.
            lists.totals[:] = features.linear_totals(lists.features)
        return lists


@dataclass(frozen=True)
class ForcedChart:
    """A sentence whose translation is out of reach gets an empty list."""

    engine: Engine
    settings: SearchSettings

    def search(self, sentences: Sequence[Sentence], count: int) -> NBestLists:
        running, features = self.engine.start(sentences), self.engine.features
        translations = [sentence.given_translation or () for sentence in sentences]
        lists = running.lists(_charts(running, features, self.settings).force(translations, count))
        # The native totals leave out the scores that all derivations of a translation share.
        lists.totals[:] = features.linear_totals(lists.features)
        return lists.best(count)


def _charts(
    running: RunningBatch,
    features: FeatureSet,
    settings: SearchSettings,
    *,
    has_join_plugins: bool = False,
) -> _native.Charts:
    return _native.Charts(
        running.native,
        span_limit=1 if settings.distortion_limit == 0 else settings.span_limit,
        lm_order=max((lm.order for lm in features.standard.lms), default=0),
        has_join_plugins=has_join_plugins,
    )


def _scored(
    joins: Joins, plugins: Mapping[str, tuple[JoinFeature, Growing]], features: FeatureSet
) -> tuple[Array, Array]:
    """The weighted score and the recombination key of each join, whose parts are nodes."""
    if not len(joins):
        return np.zeros(0, np.float32), np.zeros(0, np.uint64)
    scores, keys = {}, []
    for name, (plugin, handles) in plugins.items():
        extension = checked_join(plugin, joins.renumbered(handles.rows))
        handles.append(extension.handles)
        scores[name] = extension.scores
        keys.append(extension.keys)
    joined_keys = np.concatenate(keys, axis=1, dtype=np.int64, casting="unsafe")
    return _weighted(scores, features), _native.hash_rows(joined_keys)


def _weighted(scores: Mapping[str, Array], features: FeatureSet) -> Array:
    # A matrix product would round a row differently depending on its place in the batch.
    weights = features.weights_in_search.astype(np.float32)
    terms = [
        column * weight
        for name, rows in scores.items()
        for column, weight in zip(rows.T, weights[features.layout.columns[name]], strict=True)
    ]
    total: Array = sum(terms[1:], terms[0])
    return total
