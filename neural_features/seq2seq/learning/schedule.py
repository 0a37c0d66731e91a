"""The two phases of the encoder-decoder's training.

A network that first learns both directions, and then mostly the wanted one, ends up better than one
that learns the wanted direction alone (Ding et al. 2021; Gao et al. 2022). R-Drop doubles the cost
of a step and only prevents overfitting, so it too waits for the late phase.
"""

import math

from neural_features.seq2seq.learning.examples import DirectedPairs
from neural_features.seq2seq.learning.smoothed_loss import SmoothedLoss
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import LONGER_FOR_BOTH_DIRECTIONS, Options

_EARLY_PHASE = 0.6  # Its share of the epochs.
# The shares of reversed batches. Some remain to the end, so that the finished network can still
# score the source.
_REVERSED_EARLY, _REVERSED_LATE = 0.5, 0.15
# By default, training passes over the text until it has predicted this many subwords.
_ENOUGH_SUBWORDS, _FEWEST_EPOCHS, _MOST_EPOCHS = 14_000_000, 4, 60


def epochs_for(options: Options, subwords: int) -> int:
    default = min(max(round(_ENOUGH_SUBWORDS / subwords), _FEWEST_EPOCHS), _MOST_EPOCHS)
    factor = LONGER_FOR_BOTH_DIRECTIONS if options.both_directions else 1
    return options.epochs or round(factor * default)


def early_epochs(options: Options) -> int:
    """A network with neither of the two options has only the late phase."""
    assert options.epochs
    has_phases = options.both_directions or options.consistency
    return min(math.ceil(_EARLY_PHASE * options.epochs), options.epochs - 1) if has_phases else 0


def enter_phase(network: Network, examples: DirectedPairs, options: Options, done: int) -> None:
    """Prepare the epoch that starts when this many are done."""
    is_late = done >= early_epochs(options)
    network.loss = SmoothedLoss(options.label_smoothing, options.consistency if is_late else 0)
    if options.both_directions:
        examples.reversed_share = _REVERSED_LATE if is_late else _REVERSED_EARLY
