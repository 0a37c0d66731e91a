"""The alignment head: a single attention after the decoder, on which the methods work.

α = softmax(q·k / √d + the methods' biases), and the decoder's vector gains Σ_j α_j v_j.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array
from neural_features.common.contexts import padded_places
from neural_features.common.dropout import Dropout
from neural_features.seq2seq.architectures.body import Layout
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.encoding import part_numbers
from neural_features.seq2seq.methods.maths import IMPOSSIBLE, Values
from neural_features.seq2seq.methods.seams import View
from neural_features.seq2seq.options import KEY_WIDTH


class TorchMaths:
    exp, log = staticmethod(torch.exp), staticmethod(torch.log)
    softplus = staticmethod(functional.softplus)

    def __init__(self, device: torch.device) -> None:
        self._device = device

    def constant(self, values: Array) -> Values:
        return self._placed(np.asarray(values, np.float32))

    def log_softmax(self, x: Values) -> Values:
        return x.log_softmax(-1)

    def total(self, x: Values) -> Values:
        return x.sum(-1, keepdim=True)

    def log_total_exp(self, x: Values) -> Values:
        return x.logsumexp(-1, keepdim=True)

    def product(self, x: Values, matrix: Array) -> Values:
        return functional.linear(x, self._placed(matrix))

    def take(self, x: Values, cells: Array) -> Values:
        return x.flatten().index_select(0, self._placed(cells))

    def summed(self, x: Values, cells: Array, size: int) -> Values:
        return x.new_zeros(size).index_add_(0, self._placed(cells), x)

    def _placed(self, values: Array) -> Tensor:
        return torch.from_numpy(values).to(self._device)


class Attended(NamedTuple):
    hidden: Tensor  # A row for each row of the decoder's output, filler included.
    shares: Tensor  # [subwords, source]
    padded_shares: Tensor  # [pairs, target, source]
    state: Tensor  # [subwords, readouts]
    source: Tensor  # [pairs, source, readouts]


class Head(nn.Module):
    """Keys and values are made from the start of the memory, which any architecture has."""

    def __init__(self, width: int, dropout: float, methods: Methods) -> None:
        super().__init__()
        self._methods, self._dropout = methods, Dropout(dropout)
        self.of_state = nn.Linear(width, KEY_WIDTH + methods.state_readouts)
        self.of_source = nn.Linear(2 * width, KEY_WIDTH + width + methods.source_readouts)

    def forward(self, memory: Tensor, source: Layout, hidden: Tensor, target: Layout) -> Attended:
        width, sentence = hidden.shape[1], target.sentences.rows
        count, maths = len(sentence), TorchMaths(hidden.device)
        of_source = source.padded(self.of_source(memory[:, : 2 * width]).float()).values
        keys, values, readouts = of_source.tensor_split([KEY_WIDTH, KEY_WIDTH + width], 2)
        queries, state = self.of_state(hidden).float().tensor_split([KEY_WIDTH], 1)
        places = padded_places(source.sentences.offsets)
        parts = np.append(part_numbers(source.sentences), -1)[places]
        with torch.autocast(hidden.device.type, enabled=False):
            energies = target.padded(queries).values @ keys.mT / KEY_WIDTH**0.5
            energies = energies + maths.constant(IMPOSSIBLE * (parts[:, None] < 0))
            unbiased = energies.softmax(2)
            view = View(
                maths,
                target.sentences.positions,
                parts[sentence],
                target.packed(unbiased.cumsum(1) - unbiased)[:count],
                state[:count],
                readouts.index_select(0, torch.from_numpy(sentence).to(hidden.device)),
            )
            shares = self._methods.shares(target.packed(energies)[:count], view)
            padded, present = target.padded(shares)
            padded = padded * present[..., None]
            context = self._dropout(target.packed(padded @ values))
        return Attended(hidden + context.to(hidden.dtype), shares, padded, view.state, readouts)
