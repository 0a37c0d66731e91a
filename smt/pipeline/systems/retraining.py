"""Giving the tuning of one model to a like model that was built from more pairs."""

from decoder.model.folder import Model


def adopt_tuning(model: Model, tuned: Model) -> None:
    """Copy the weights, the combiner and the confidences. Both models have the same features."""
    config = tuned.config
    model.set_weights(
        tuned.weights,
        None if config.combiner == "linear" else tuned.folder / config.combiner.path,
        tuned.combiner_mode,
        {name: w for name, entry in config.features.items() if (w := entry.search_weights)},
        tuned.folder / config.calibration if config.calibration else None,
    )
