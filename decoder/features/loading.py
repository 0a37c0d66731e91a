"""Building the plugin that an entry of `model.yaml` names."""

from decoder.base.errors import UserError
from decoder.base.plugins import load_plugin
from decoder.base.runtime import Runtime
from decoder.features.checked_calls import check_protocol
from decoder.features.protocols import Feature, JoinFeature
from decoder.model.folder import Model


def load_feature(model: Model, name: str, runtime: Runtime) -> Feature:
    entry = model.config.features[name]
    try:
        feature_class = load_plugin("feature", entry.type)
    except UserError as error:
        raise UserError(f"{model.place_of(name)}: {error}") from None
    try:
        feature: Feature = feature_class(model.folder_of(name), entry.options or {}, runtime)
    except (LookupError, ValueError) as error:
        raise UserError(
            f"{model.place_of(name)}: the files in {model.folder_of(name)} are damaged, or do not "
            f"fit the options of '{name}' ({error!r}); restore both from a copy"
        ) from error
    check_protocol(feature)
    check_weight_count(model, name, feature.score_count)
    return feature


def in_chart(feature: Feature) -> Feature:
    """The join feature that stands in for `feature` in a chart search, or else `feature` itself."""
    stand_in = feature.for_chart() if hasattr(feature, "for_chart") else None
    if stand_in is None:
        return feature
    if not isinstance(stand_in, JoinFeature) or stand_in.score_count != feature.score_count:
        raise TypeError(
            f"{type(feature).__name__}.for_chart() must return a join feature with as many scores"
        )
    return stand_in


def check_weight_count(model: Model, name: str, expected: int) -> None:
    given = len(model.config.features[name].weights)
    if given != expected:
        raise UserError(f"{model.place_of(name)}: '{name}' needs {expected} weights, not {given}")
