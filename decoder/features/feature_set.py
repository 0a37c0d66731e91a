"""A model's loaded features, their weights, and the place of each in the feature vector."""

import numpy as np

from decoder.base.limits import word_limit
from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.features.combiner import Combiner
from decoder.features.layout import Layout
from decoder.features.loading import in_chart, load_feature
from decoder.features.negation_guard import NegationGuard
from decoder.features.preordering import Preordering, reading_original_order
from decoder.features.protocols import (
    Feature,
    JoinFeature,
    PairFeature,
    PhraseFeature,
    SentenceFeature,
    StatefulFeature,
    Suggester,
)
from decoder.features.standard import StandardFeatures
from decoder.model.config import (
    MEMORY_TYPE,
    NEGATION_TYPE,
    NGRAM_TYPE,
    PREORDERING_TYPE,
    STANDARD_TYPES,
)
from decoder.model.folder import Model
from decoder.model.parts import check_parts

SearchFeature = PairFeature | PhraseFeature | StatefulFeature | JoinFeature
_NOT_PLUGINS = (*STANDARD_TYPES, NGRAM_TYPE, MEMORY_TYPE, PREORDERING_TYPE)


class FeatureSet:
    """Everything that scores a translation.

    `in_search` holds the plugins that score hypotheses during the search, and `replayed` holds the
    plugins that score the finished n-best list. A plugin with inexact keys is in both, because
    recombination leaves its scores from the search only approximate. A stateful plugin can take
    part only in a stack search, and a join plugin only in a chart search.
    """

    def __init__(self, model: Model, runtime: Runtime) -> None:
        check_parts(model.config, model.folder)
        self.layout = Layout(model.weights)
        self.standard = StandardFeatures(model, self.layout)
        self.preordering = Preordering.of_model(model, self.layout)
        self.algorithm = model.config.search.algorithm
        self.in_search: dict[str, SearchFeature] = {}
        self.replayed: dict[str, Feature] = {}
        for name, entry in model.config.features.items():
            if entry.type not in _NOT_PLUGINS and not entry.is_stored:
                feature = load_feature(model, name, runtime)
                if self.preordering and not entry.preordered:
                    feature = reading_original_order(feature)
                self._add(name, feature, rescore=entry.mode == "rescore")
        self.plugins: dict[str, Feature] = {**self.in_search, **self.replayed}
        self.suggesters: list[Suggester] = [
            plugin
            for plugin in self.plugins.values()
            if isinstance(plugin, Suggester) and plugin.suggestions
        ]
        self.negation_guard = NegationGuard.of_model(model) if self.suggesters else None
        self.max_words = word_limit(self.plugins.values())
        self.context_lines: int = max(
            (getattr(plugin, "context_lines", 0) for plugin in self.plugins.values()), default=0
        )

        # These two are masks over the feature vector.
        self.from_plugins = ~np.isin(np.arange(self.layout.size), self.standard.columns)
        if self.preordering:
            self.from_plugins[self.preordering.column] = False
        self.tunable = np.ones(self.layout.size, bool)
        # BLEU hardly notices a lost negation, so tuning could not be trusted with this weight.
        if negation := model.name_of(NEGATION_TYPE):
            self.tunable[self.layout.columns[negation]] = False
        # The memory's weights are tuned afterwards, against the other weights as they then stand.
        for name in filter(None, map(model.name_of, ("unknown_word", MEMORY_TYPE))):
            self.tunable[self.layout.columns[name]] = False

        self.weights = self.layout.join(model.weights)
        # A suggester that only rescores puts good translations on every list, even when the weights
        # make the search itself produce bad ones. Tuning then cannot see the damage that it does to
        # the search. The search therefore keeps separate weights, which tuning leaves alone.
        self.search_weights: Array | None = None
        searching: list[object] = list(self.in_search.values())
        if any(suggester not in searching for suggester in self.suggesters):
            self.search_weights = self.layout.join(model.search_weights)
        self.combiner, self.combiner_mode = Combiner.of_model(model), model.combiner_mode

    def _add(self, name: str, feature: Feature, *, rescore: bool) -> None:
        if self.algorithm == "chart":
            feature = in_chart(feature)
        of_other_search = StatefulFeature if self.algorithm == "chart" else JoinFeature
        if rescore or isinstance(feature, SentenceFeature | of_other_search):
            self.replayed[name] = feature
            return
        self.in_search[name] = feature
        if isinstance(feature, StatefulFeature | JoinFeature) and not feature.exact_keys:
            self.replayed[name] = feature

    @property
    def weights_in_search(self) -> Array:
        return self.weights if self.search_weights is None else self.search_weights

    @property
    def combiner_in_search(self) -> Combiner | None:
        """A chart's items do not carry their feature values, so there a combiner only rescores."""
        searches = self.combiner_mode == "search" and self.algorithm == "stack"
        return self.combiner if searches else None

    @property
    def search_calls_python(self) -> bool:
        """Whether anything besides the standard features scores hypotheses during the search."""
        return bool(self.in_search or self.combiner_in_search)

    def linear_totals(self, values: Array) -> Array:
        """The weighted sum of each row of feature values."""
        # A matrix product would round a row differently depending on its place in the batch.
        totals: Array = np.einsum("nf,f->n", values, self.weights)
        return totals
