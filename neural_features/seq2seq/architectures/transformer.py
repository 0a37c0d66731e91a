"""The transformer (Vaswani et al. 2017), normalised before each layer (Xiong et al. 2020).

Each layer adds f(norm(x)) to x, where f is attention, softmax(q·k / √d) v, or a ReLU network.
"""

from typing import cast

import torch
from torch import Tensor, nn

from neural_features.common.dropout import Dropout
from neural_features.seq2seq.architectures.body import Body, Layout, Places
from neural_features.seq2seq.architectures.fused import (
    LayerNorm,
    attend,
    attend_padded,
    in_working_type,
)
from neural_features.seq2seq.options import EXPANSION
from neural_features.seq2seq.positions import sinusoids

# Stored networks have their self-attention weights under this name, so it cannot change.
_SELF_ATTENTION_KEY = "own"


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.keys_and_values = nn.Linear(width, 2 * width, bias=False)
        self.output = nn.Linear(width, width)

    def within(self, x: Tensor, layout: Layout, causal: bool) -> Tensor:
        normed = self.norm(x)
        mixed = attend(self.query(normed), layout, self.keys_and_values(normed), layout, causal)
        result: Tensor = self.output(mixed)
        return result

    def across(self, x: Tensor, target: Layout, memory: Tensor, source: Layout) -> Tensor:
        mixed = attend(self.query(self.norm(x)), target, memory, source, causal=False)
        result: Tensor = self.output(mixed)
        return result

    def step(self, normed: Tensor, seen: Places, columns: slice) -> Tensor:
        """Attend with one query for each row, to the keys and values in `columns` of `seen`."""
        mixed = attend_padded(self.query(normed)[:, None], seen.padded(columns))
        result: Tensor = self.output(mixed[:, 0])
        return result


def _feed_forward(width: int) -> nn.Module:
    hidden = EXPANSION * width
    return nn.Sequential(
        LayerNorm(width), nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width)
    )


class Layer(nn.Module):
    """The part that encoder and decoder layers have in common, which is self-attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.add_module(_SELF_ATTENTION_KEY, Attention(width))

    @property
    def self_attention(self) -> Attention:
        return cast(Attention, self._modules[_SELF_ATTENTION_KEY])


class EncoderLayer(Layer):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width)
        self.feed_forward = _feed_forward(width)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, source: Layout) -> Tensor:
        x = x + self.dropout(self.self_attention.within(x, source, causal=False))
        result: Tensor = x + self.dropout(self.feed_forward(x))
        return result


class DecoderLayer(Layer):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width)
        self.source = Attention(width)
        self.feed_forward, self.dropout = _feed_forward(width), Dropout(dropout)

    def forward(self, x: Tensor, target: Layout, memory: Tensor, source: Layout) -> Tensor:
        x = x + self.dropout(self.self_attention.within(x, target, causal=True))
        x = x + self.dropout(self.source.across(x, target, memory, source))
        result: Tensor = x + self.dropout(self.feed_forward(x))
        return result

    def step(self, x: Tensor, memory: Places, states: Places, columns: slice) -> Tensor:
        normed = self.self_attention.norm(x)
        states.matrix[:, columns].index_copy_(
            0, states.rows[:, 0], self.self_attention.keys_and_values(normed)
        )
        x = x + self.self_attention.step(normed, states, columns)
        x = x + self.source.step(self.source.norm(x), memory, columns)
        result: Tensor = x + self.feed_forward(x)
        return result


class Transformer(Body):
    """Memory and state are the keys and values of every decoder layer, side by side."""

    reads_all_states = True

    def __init__(self, width: int, encoder: int, decoder: int, dropout: float):
        super().__init__()
        self.encoder = nn.ModuleList(EncoderLayer(width, dropout) for _ in range(encoder))
        self._layers = [DecoderLayer(width, dropout) for _ in range(decoder)]
        self.decoder = nn.ModuleList(self._layers)
        self.encoder_norm, self.decoder_norm = LayerNorm(width), LayerNorm(width)
        self.memory_width = self.state_width = 2 * width * len(self.decoder)

    def encode(self, inputs: Tensor, source: Layout) -> Tensor:
        x = with_positions(inputs, source.positions, source.sentences.lengths.max())
        for layer in self.encoder:
            x = layer(x, source)
        x = self.encoder_norm(x)
        return torch.cat([layer.source.keys_and_values(x) for layer in self._layers], 1)

    def decode(self, memory: Tensor, source: Layout, inputs: Tensor, target: Layout) -> Tensor:
        x = with_positions(inputs, target.positions, target.sentences.lengths.max())
        for layer, of_layer in zip(self._layers, memory.chunk(len(self._layers), 1), strict=True):
            x = layer(x, target, of_layer, source)
        result: Tensor = self.decoder_norm(x)
        return result

    def step(self, memory: Places, states: Places, inputs: Tensor) -> Tensor:
        width = inputs.shape[1]
        x = with_positions(inputs, (states.rows[:, 1:] >= 0).sum(1), states.rows.shape[1])
        for depth, layer in enumerate(self._layers):
            x = layer.step(x, memory, states, slice(2 * width * depth, 2 * width * (depth + 1)))
        result: Tensor = self.decoder_norm(x)
        return result


def with_positions(vectors: Tensor, positions: Tensor, longest: int) -> Tensor:
    table = torch.tensor(sinusoids(longest, vectors.shape[1]), device=vectors.device)
    return in_working_type(vectors + table.index_select(0, positions))
