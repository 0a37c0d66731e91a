"""The convolutional network in native kernels. `architectures/convolutional.py` defines it."""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.packed_layers import PackedLayers
from neural_features.seq2seq.options import KERNEL, Shape
from neural_features.seq2seq.positions import neighbours, sinusoids
from neural_features.seq2seq.runners.protocol import Step
from neural_features.seq2seq.runners.transformer import Attention


class _Convolution:
    def __init__(self, layers: PackedLayers, name: str, width: int) -> None:
        self.norm = layers.norm(f"{name}.norm", width)
        self._gates = layers.linear(f"{name}.gates", KERNEL * width, 2 * width)

    def __call__(self, normed: Array, windows: Array) -> Array:
        seen = normed[windows]
        seen[windows < 0] = 0
        values, gates = np.hsplit(self._gates(seen.reshape(len(seen), -1)), 2)
        gated: Array = values * (1 + np.tanh(gates / 2)) / 2  # A sigmoid that cannot overflow.
        return gated


class Convolutional:
    reads_all_states = True

    def __init__(self, layers: PackedLayers, shape: Shape) -> None:
        width, (encoder, decoder) = shape.width, shape.depths
        self._encoder = [_Convolution(layers, f"body.encoder.{n}", width) for n in range(encoder)]
        self._decoder = [_Convolution(layers, f"body.decoder.{n}", width) for n in range(decoder)]
        self._source = [Attention(layers, f"body.source.{n}", width) for n in range(decoder)]
        self._encoder_norm = layers.norm("body.encoder_norm", width)
        self._decoder_norm = layers.norm("body.decoder_norm", width)
        self.memory_width, self.state_width = 2 * width * decoder, width * decoder

    def encode(self, x: Array, sentences: Ragged, memory: Array) -> None:
        x += sinusoids(sentences.lengths.max(), x.shape[1])[sentences.positions]
        embedded, windows = x, neighbours(sentences, KERNEL // 2, KERNEL)
        for layer in self._encoder:
            x = x + layer(layer.norm(x), windows)
        x = self._encoder_norm(x) + embedded
        for attention, part in zip(self._source, np.hsplit(memory, len(self._source)), strict=True):
            attention.keys_and_values(x, out=part)

    def step(self, x: Array, memory: Array, states: Array, step: Step) -> Array:
        x += sinusoids(step.paths.shape[1], x.shape[1])[(step.paths >= 0).sum(1) - 1]
        windows = np.pad(step.paths, ((0, 0), (0, KERNEL)), constant_values=-1)[:, :KERNEL]
        memories, normed_inputs = (np.hsplit(rows, len(self._source)) for rows in (memory, states))
        for layer, attention, of_layer, normed in zip(
            self._decoder, self._source, memories, normed_inputs, strict=True
        ):
            normed[step.slots] = layer.norm(x)
            x += layer(normed, windows)
            attention.add_from_source(x, of_layer, step)
        return self._decoder_norm(x)
