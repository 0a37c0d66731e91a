"""Attention on which the two directions agree (Cheng et al. 2016).

The loss of a pair is -log Σ_ij α_ij β_ji, where β is the attention of the opposite direction.
"""

from typing import TYPE_CHECKING

from neural_features.seq2seq.methods.seams import AttentionLoss, Reading

if TYPE_CHECKING:
    from torch import Tensor

_WEIGHT = 0.2


class Agreement(AttentionLoss):
    def loss(self, reading: Reading) -> "Tensor":
        opposite = reading.opposite_shares()
        # The opposite direction predicts only the sentence, which comes before its companions.
        agreed = reading.shares[:, :, : opposite.shape[1]] * opposite.mT
        return -_WEIGHT * (agreed.sum((1, 2)) + 1e-6).log().mean()
