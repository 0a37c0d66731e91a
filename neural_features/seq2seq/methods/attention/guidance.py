"""Attention that is trained on word links (Chen et al. 2016; Mi et al. 2016).

The loss of a subword is -log Σ α_j, over the source subwords j of the words it is linked to.
"""

from typing import TYPE_CHECKING

import numpy as np

from neural_features.common.contexts import padded_places
from neural_features.seq2seq.methods.encoding import part_numbers
from neural_features.seq2seq.methods.seams import AttentionLoss, Reading

if TYPE_CHECKING:
    from torch import Tensor

_WEIGHT = 0.5


class Guidance(AttentionLoss):
    needs_links = teaches_links = True

    def loss(self, reading: Reading) -> "Tensor":
        (given, predicted, linked), shares = reading.pairs, reading.shares
        assert linked is not None
        position = np.arange(shares.shape[2])
        is_right = (position >= linked.values[:, :1]) & (position < linked.values[:, 1:])
        # The same subword in a companion is as good a place to look.
        in_companions = np.append(np.where(part_numbers(given) > 0, given.values, -1), -1)
        seen = in_companions[padded_places(given.offsets)][predicted.rows]
        is_right |= seen == predicted.values[:, None]
        by_subword = shares[predicted.rows, predicted.positions]
        return -_WEIGHT * ((by_subword * shares.new_tensor(is_right)).sum(1) + 1e-6).log().mean()
