"""The transformer in native kernels. `architectures/transformer.py` defines it."""

from decoder import Array, Ragged
from neural_features.common.packed_layers import PackedLayers
from neural_features.kernels import _native
from neural_features.seq2seq.options import EXPANSION, Shape
from neural_features.seq2seq.positions import sinusoids
from neural_features.seq2seq.runners.protocol import Step


class Attention:
    def __init__(self, layers: PackedLayers, name: str, width: int) -> None:
        self.norm = layers.norm(f"{name}.norm", width)
        self.query = layers.linear(f"{name}.query", width, width)
        self.keys_and_values = layers.linear(f"{name}.keys_and_values", width, 2 * width, False)
        self.output = layers.linear(f"{name}.output", width, width)

    def add_from_source(self, x: Array, memory: Array, step: Step) -> None:
        """Add to `x`, in place, what each row finds in its sentence's memory."""
        mixed = _native.attend_to_rows(self.query(self.norm(x)), memory, step.places)
        self.output(mixed, out=x, add=True)


class _Layer:
    """The methods add their results to `x` in place."""

    def __init__(self, layers: PackedLayers, name: str, width: int) -> None:
        self.self_attention = Attention(layers, f"{name}.own", width)
        self._norm = layers.norm(f"{name}.feed_forward.0", width)
        self._widen = layers.linear(f"{name}.feed_forward.1", width, EXPANSION * width)
        self._narrow = layers.linear(f"{name}.feed_forward.3", EXPANSION * width, width)

    def feed_forward(self, x: Array) -> None:
        self._narrow(self._widen(self._norm(x), rectify=True), out=x, add=True)


class _EncoderLayer(_Layer):
    def read(self, x: Array, offsets: Array) -> None:
        attention = self.self_attention
        normed = attention.norm(x)
        queries, memory = attention.query(normed), attention.keys_and_values(normed)
        attention.output(_native.attend(queries, memory, offsets, offsets, False), out=x, add=True)
        self.feed_forward(x)


class _DecoderLayer(_Layer):
    def __init__(self, layers: PackedLayers, name: str, width: int) -> None:
        super().__init__(layers, name, width)
        self.source = Attention(layers, f"{name}.source", width)

    def step(self, x: Array, memory: Array, states: Array, step: Step) -> None:
        attention = self.self_attention
        normed = attention.norm(x)
        attention.keys_and_values(normed, out=states[step.slots])
        mixed = _native.attend_to_rows(attention.query(normed), states, step.paths)
        attention.output(mixed, out=x, add=True)
        self.source.add_from_source(x, memory, step)
        self.feed_forward(x)


class Transformer:
    """Memory and state are the keys and values of every decoder layer, side by side."""

    reads_all_states = True

    def __init__(self, layers: PackedLayers, shape: Shape) -> None:
        width, (encoder, decoder) = shape.width, shape.depths
        self._encoder = [_EncoderLayer(layers, f"body.encoder.{n}", width) for n in range(encoder)]
        self._decoder = [_DecoderLayer(layers, f"body.decoder.{n}", width) for n in range(decoder)]
        self._encoder_norm = layers.norm("body.encoder_norm", width)
        self._decoder_norm = layers.norm("body.decoder_norm", width)
        self._columns = [slice(2 * width * n, 2 * width * (n + 1)) for n in range(decoder)]
        self.memory_width = self.state_width = 2 * width * decoder

    def encode(self, x: Array, sentences: Ragged, memory: Array) -> None:
        x += sinusoids(sentences.lengths.max(), x.shape[1])[sentences.positions]
        for layer in self._encoder:
            layer.read(x, sentences.offsets)
        x = self._encoder_norm(x)
        for decoder_layer, columns in zip(self._decoder, self._columns, strict=True):
            decoder_layer.source.keys_and_values(x, out=memory[:, columns])

    def step(self, x: Array, memory: Array, states: Array, step: Step) -> Array:
        x += sinusoids(step.paths.shape[1], x.shape[1])[(step.paths >= 0).sum(1) - 1]
        for layer, columns in zip(self._decoder, self._columns, strict=True):
            layer.step(x, memory[:, columns], states[:, columns], step)
        return self._decoder_norm(x)
