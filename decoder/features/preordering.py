"""The feature `preordering`, and the view that plugins of the original order get beside it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

from pydantic import Field

from decoder.features.batch import Batch
from decoder.features.checked_calls import tree_scores
from decoder.features.layout import Layout
from decoder.features.loading import check_weight_count
from decoder.features.protocols import Feature, JoinFeature
from decoder.files.settings import Settings
from decoder.model.config import PREORDERING_TYPE
from decoder.model.folder import Model
from decoder.preordering.parser import Parser

# The methods of the plugin protocols whose first argument is a batch.
_READING_A_BATCH = (
    "start",
    "score_options",
    "score_derivations",
    "score_finished",
    "score_contenders",
)
# A chart joins spans of the preordered sentence, so a plugin of the original order only rescores.
_SCORING_JOINS = ("for_chart", "leaves", "join")


class PreorderingOptions(Settings):
    orders: int = Field(default=4, ge=1, le=100, description="The most orders that are searched.")
    margin: float = Field(
        default=3.0, ge=0, description="How far an order may score below the best, in nats."
    )


def parser_of(model: Model) -> Parser | None:
    name = model.name_of(PREORDERING_TYPE)
    return Parser.open(model.folder_of(name)) if name else None


@dataclass(frozen=True)
class Preordering:
    parser: Parser
    options: PreorderingOptions
    column: int  # Of the order's score in the feature vector.

    @classmethod
    def of_model(cls, model: Model, layout: Layout) -> Self | None:
        if not (name := model.name_of(PREORDERING_TYPE)):
            return None
        check_weight_count(model, name, 1)
        given = model.config.features[name].options or {}
        options = PreorderingOptions.parse(given, lambda _: model.place_of(name))
        return cls(Parser.open(model.folder_of(name)), options, layout.columns[name].start)


def reading_original_order(feature: Feature) -> Feature:
    """A stand-in for a plugin that was trained on sentences as they are written."""
    # The checks of protocols do not call `__getattr__`, so the members are copied. The class's name
    # is kept for the messages that blame a plugin.
    stand_in = type(type(feature).__name__, (), {})()
    for name in dir(feature):
        if name in _READING_A_BATCH:
            setattr(stand_in, name, _restoring_order(getattr(feature, name)))
        elif not name.startswith("_") and name not in _SCORING_JOINS:
            setattr(stand_in, name, getattr(feature, name))
    if isinstance(feature, JoinFeature):
        stand_in.score_derivations = _restoring_order(partial(tree_scores, feature))
    return cast(Feature, stand_in)


def _restoring_order(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(batch: Batch, *others: Any) -> Any:
        return method(batch.in_original_order(), *others)

    return call
