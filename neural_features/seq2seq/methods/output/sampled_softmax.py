"""Training on a sample of the vocabulary (Jean et al. 2015).

The softmax of a step runs over the batch's own subwords and a uniform sample of the others. Each
sampled score gains -log Q, the log of the number of subwords that it stands for, so that the sum
estimates the true one.
"""

import math
from typing import TYPE_CHECKING

from neural_features.seq2seq.methods.seams import OutputSampler

if TYPE_CHECKING:
    from torch import Tensor

# Torch compiles a product for each shape that it meets, so the sizes are kept round.
_ROUND_SIZE = 128


class SampledSoftmax(OutputSampler):
    def sampled(
        self, weight: "Tensor", bias: "Tensor", labels: "Tensor"
    ) -> tuple["Tensor", "Tensor", "Tensor"]:
        from neural_features.common.dropout import uniform

        assert self.options.sampled_softmax
        present, labels_among_present = labels.unique(return_inverse=True)
        size = math.ceil((len(present) + self.options.sampled_softmax) / _ROUND_SIZE) * _ROUND_SIZE
        if size >= len(bias):
            return weight, bias, labels
        draws = uniform(len(bias), bias.device).index_fill(0, present, -1)
        classes = draws.argsort(stable=True)[:size]  # The present subwords come first, in order.
        corrections = bias.new_zeros(size)
        corrections[len(present) :] = math.log((len(bias) - len(present)) / (size - len(present)))
        sampled_bias = bias.index_select(0, classes) + corrections
        return weight.index_select(0, classes), sampled_bias, labels_among_present
