"""The options that `recipe: taught` chooses, by the size of the corpus."""

from typing import Any

from neural_features.seq2seq.options import Options

# The most pairs for each set of options. Larger corpora get none of them.
_TAUGHT: dict[int, dict[str, Any]] = {
    8000: {
        **dict.fromkeys(["guidance", "coverage", "lexicon", "recommendations"], True),
        "swaps": 2,
        "width": 128,
        "merges": 2000,
        "dropout": 0.2,
        "epochs": 24,
    },
}


def completed(options: Options, pairs: int) -> Options:
    """The recipe sets only options that have their default values."""
    if options.recipe == "taught":
        chosen = next((values for most, values in _TAUGHT.items() if pairs <= most), {})
        defaults = Options()
        unset = [name for name in chosen if getattr(options, name) == getattr(defaults, name)]
        options = options.changed(**{name: chosen[name] for name in unset})
    return options.changed(both_directions=options.agreement or options.reconstruction or None)
