"""The convolutional encoder-decoder (Gehring et al. 2017).

Each layer adds a gated convolution a ⊙ σ(b) of its neighbours to x, and each decoder layer then
attends to the source. Layer normalisation stands in for the paper's scaled initialisation.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from neural_features.common.dropout import Dropout
from neural_features.seq2seq.architectures.body import Body, Layout, Places
from neural_features.seq2seq.architectures.fused import LayerNorm
from neural_features.seq2seq.architectures.transformer import Attention, with_positions
from neural_features.seq2seq.options import KERNEL
from neural_features.seq2seq.positions import neighbours


class Convolution(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.gates = LayerNorm(width), nn.Linear(KERNEL * width, 2 * width)

    def forward(self, windows: Places) -> Tensor:
        values, present = windows.padded()
        return functional.glu(self.gates((values * present[..., None]).flatten(1)))


class Convolutional(Body):
    """The memory is each decoder layer's keys and values. The state is its normed input."""

    reads_all_states = True

    def __init__(self, width: int, encoder: int, decoder: int, dropout: float):
        super().__init__()
        self._encoder = [Convolution(width) for _ in range(encoder)]
        self._decoder = [(Convolution(width), Attention(width)) for _ in range(decoder)]
        self.encoder = nn.ModuleList(self._encoder)
        self.decoder, self.source = map(nn.ModuleList, zip(*self._decoder, strict=True))
        self.encoder_norm, self.decoder_norm = LayerNorm(width), LayerNorm(width)
        self.dropout = Dropout(dropout)
        self.memory_width, self.state_width = 2 * width * decoder, width * decoder

    def encode(self, inputs: Tensor, source: Layout) -> Tensor:
        x = embedded = with_positions(inputs, source.positions, source.sentences.lengths.max())
        windows = _windows(source, KERNEL // 2)
        for layer in self._encoder:
            x = x + self.dropout(layer(Places(layer.norm(x), windows)))
        x = self.encoder_norm(x) + embedded
        return torch.cat([attention.keys_and_values(x) for _, attention in self._decoder], 1)

    def decode(self, memory: Tensor, source: Layout, inputs: Tensor, target: Layout) -> Tensor:
        x = with_positions(inputs, target.positions, target.sentences.lengths.max())
        windows, memories = _windows(target, 0), memory.chunk(len(self._decoder), 1)
        for (layer, attention), of_layer in zip(self._decoder, memories, strict=True):
            x = x + self.dropout(layer(Places(layer.norm(x), windows)))
            x = x + self.dropout(attention.across(x, target, of_layer, source))
        result: Tensor = self.decoder_norm(x)
        return result

    def step(self, memory: Places, states: Places, inputs: Tensor) -> Tensor:
        width = inputs.shape[1]
        x = with_positions(inputs, (states.rows[:, 1:] >= 0).sum(1), states.rows.shape[1])
        windows = functional.pad(states.rows, (0, KERNEL), value=-1)[:, :KERNEL]
        for depth, (layer, attention) in enumerate(self._decoder):
            normed = states.matrix[:, width * depth : width * (depth + 1)]
            normed.index_copy_(0, states.rows[:, 0], layer.norm(x))
            x = x + layer(Places(normed, windows))
            columns = slice(2 * width * depth, 2 * width * (depth + 1))
            x = x + attention.step(attention.norm(x), memory, columns)
        result: Tensor = self.decoder_norm(x)
        return result


def _windows(layout: Layout, ahead: int) -> Tensor:
    rows = neighbours(layout.sentences, ahead, KERNEL)
    filled = np.pad(rows, ((0, layout.filler), (0, 0)), constant_values=-1)
    return torch.from_numpy(filled).to(layout.device)
