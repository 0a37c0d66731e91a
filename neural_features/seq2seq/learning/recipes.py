"""The options that `recipe: taught` chooses, by the size of the corpus."""

from typing import Any

from neural_features.seq2seq.options import LONGER_FOR_BOTH_DIRECTIONS, Options

# The most pairs for each set of options. Larger corpora get none of them.
_TAUGHT: dict[int, dict[str, Any]] = {
    8000: {
        **dict.fromkeys(["guidance", "coverage", "lexicon", "recommendations"], True),
        "rare_words": True,
        "swaps": 3,
        "width": 160,
        "merges": 2000,
        "dropout": 0.2,
        "epochs": 18,
        "suggestions": 10,
    },
}


def completed(options: Options, pairs: int) -> Options:
    """The recipe sets only options that have their default values."""
    options = options.changed(both_directions=options.agreement or options.reconstruction or None)
    if options.recipe != "taught":
        return options
    chosen = dict(next((values for most, values in _TAUGHT.items() if pairs <= most), {}))
    if chosen and options.both_directions:
        chosen["epochs"] *= LONGER_FOR_BOTH_DIRECTIONS
    defaults = Options()
    unset = [name for name in chosen if getattr(options, name) == getattr(defaults, name)]
    return options.changed(**{name: chosen[name] for name in unset})
