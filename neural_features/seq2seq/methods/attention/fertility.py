"""Attention whose total for each source subword is predictable (Cohn et al. 2016).

The fertility f_j = Σ_i α_ij is taken to be normal, with a mean and a deviation that are read from
the source subword. The loss is its negative log density.
"""

from typing import TYPE_CHECKING

from neural_features.common.contexts import padded_places
from neural_features.seq2seq.methods.seams import AttentionLoss, Reading

if TYPE_CHECKING:
    from torch import Tensor

_WEIGHT = 0.1
_LEAST_DEVIATION = 0.3  # Without a floor, the density could grow for ever.


class Fertility(AttentionLoss):
    source_readouts = 2

    def loss(self, reading: Reading) -> "Tensor":
        from torch.nn.functional import softplus

        mean, deviation = softplus(reading.source).unbind(2)
        deviation = deviation + _LEAST_DEVIATION
        losses = ((reading.shares.sum(1) - mean) / deviation).square() / 2 + deviation.log()
        present = losses.new_tensor(padded_places(reading.pairs.given.offsets) >= 0)
        return _WEIGHT * (losses * present).sum() / present.sum()
