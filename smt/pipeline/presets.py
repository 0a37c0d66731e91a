"""Sets of features and search settings that trade training time and speed for quality."""

from typing import Any, Literal, NamedTuple

Preset = Literal["fast", "balanced", "best", "normaliser"]
Features = dict[str, dict[str, Any]]

# A preset's network that gains fewer points than this on held-out dev lines is left out.
LEAST_GAIN = 0.1


class Choices(NamedTuple):
    features: Features
    search: dict[str, int]  # For the system that has the preset's features.


_NETWORK: dict[str, Any] = {"mode": "rescore", "recipe": "taught"}

PRESETS: dict[Preset, Choices] = {
    "fast": Choices({}, {}),
    "balanced": Choices(
        {"seq2seq": _NETWORK | {"both_directions": True, "score_source": False, "suggestions": 1}},
        {"beam": 10, "rescore": 5},
    ),
    "best": Choices(
        {
            "seq2seq": _NETWORK | {"both_directions": True},
            "seq2seq_r2l": _NETWORK | {"type": "seq2seq", "direction": "right-to-left"},
        },
        {"beam": 20, "rescore": 30},
    ),
    "normaliser": Choices({}, {}),  # Its steps are in the folder `normaliser`.
}


def features_of(preset: Preset, requested: dict[str, dict[str, Any] | None]) -> Features:
    """Add the requested features to the preset's. A requested option overrides the preset's."""
    features = {name: dict(options) for name, options in PRESETS[preset].features.items()}
    for name, options in requested.items():
        kind = features.get(name, {}).get("type", name)
        same_type = (options or {}).get("type", kind) == kind
        features[name] = (features.get(name, {}) if same_type else {}) | (options or {})
    return features
