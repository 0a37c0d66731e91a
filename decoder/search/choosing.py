"""Putting together the searcher that a model's features call for."""

from decoder.model.config import SearchSettings
from decoder.search.engine import Engine
from decoder.search.option_sources import OptionSource
from decoder.search.preordered import Preordered
from decoder.search.reranking import DerivationReranker, Reranked, TranslationReranker
from decoder.search.searchers.chart import Chart, ForcedChart
from decoder.search.searchers.forced import ForcedStacks
from decoder.search.searchers.native_stacks import NativeStacks
from decoder.search.searchers.plugin_stacks import PluginStacks
from decoder.search.searchers.protocol import Searcher
from decoder.search.suggestions import SuggestedDerivations


def free_searcher(
    engine: Engine, settings: SearchSettings, improvised_pairs: OptionSource
) -> Searcher:
    """The searcher that finds the best translations."""
    searcher = _free_searcher(engine, settings, improvised_pairs)
    return Preordered(searcher, engine) if engine.features.preordering else searcher


def forced_searcher(engine: Engine, settings: SearchSettings) -> Searcher:
    """The searcher that finds the best derivations of given translations."""
    searcher = _forced_searcher(engine, settings)
    return Preordered(searcher, engine) if engine.features.preordering else searcher


def _free_searcher(
    engine: Engine, settings: SearchSettings, improvised_pairs: OptionSource
) -> Searcher:
    features = engine.features
    searcher: Searcher
    if settings.algorithm == "chart":
        searcher = Chart(engine, settings)
    else:
        searcher = PluginStacks(engine) if features.search_calls_python else NativeStacks(engine)
    if not (features.replayed or features.combiner or features.suggesters):
        return searcher
    suggestions = SuggestedDerivations(
        features.suggesters, ForcedStacks(engine), improvised_pairs, features.negation_guard
    )
    return Reranked(searcher, TranslationReranker(features, suggestions), settings.rescore)


def _forced_searcher(engine: Engine, settings: SearchSettings) -> Searcher:
    features = engine.features
    is_chart = settings.algorithm == "chart"
    searcher = ForcedChart(engine, settings) if is_chart else ForcedStacks(engine)
    if not (features.plugins or features.combiner):
        return searcher
    return Reranked(searcher, DerivationReranker(features), settings.rescore)
