"""The encoder-decoder on a CPU, in native kernels and without torch."""

from itertools import pairwise

import numpy as np

from decoder import Array, Ragged
from neural_features.common.packed_layers import PackedLayers, with_room
from neural_features.kernels import _native
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.runners.convolutional import Convolutional
from neural_features.seq2seq.runners.head import Head, HeadSlots
from neural_features.seq2seq.runners.protocol import Body, Runner, Slots, Step
from neural_features.seq2seq.runners.recurrent import Recurrent
from neural_features.seq2seq.runners.transformer import Transformer
from neural_features.seq2seq.stored import StoredSeq2seq
from neural_features.seq2seq.subwords import Subwords

_BODIES: dict[str, type[Body]] = {
    "transformer": Transformer,
    "rnn": Recurrent,
    "convolutional": Convolutional,
}
# The activations of this many rows stay in the cache.
_ROWS_AT_ONCE = 256


def runners(stored: StoredSeq2seq, methods: Methods) -> list[Runner]:
    """The network forwards, and then in reverse if it has learnt that too."""
    layers = PackedLayers(stored.folder, stored.weights, stored.options.precision)
    return runners_of(layers, stored.subwords, stored.options, methods)


def runners_of(
    layers: PackedLayers, subwords: Subwords, options: Options, methods: Methods
) -> list[Runner]:
    body = _BODIES[options.architecture](layers, options)
    head = Head(layers, options.width, methods) if methods.need_head else None
    found: list[Runner] = [
        _Runner(layers, body, head, subwords, options.width, reverse)
        for reverse in (False, True)[: 1 + options.both_directions]
    ]
    layers.check_all_used()
    return found


class _Runner:
    rows_at_once = _ROWS_AT_ONCE

    def __init__(
        self,
        layers: PackedLayers,
        body: Body,
        head: Head | None,
        subwords: Subwords,
        width: int,
        reverse: bool,
    ) -> None:
        self.body, self._head, self.subwords, self.reverse = body, head, subwords, reverse
        self.reads_all_states = body.reads_all_states
        vectors = layers.array("vectors", len(subwords), width)
        self.inputs = vectors * np.float32(width**0.5)
        if reverse:
            self.inputs += layers.array("reverse_mark", width)
        weight = vectors[subwords.of_source] if reverse else vectors[: subwords.predicted]
        self.bias = layers.array("reverse_bias" if reverse else "bias", len(weight))
        self.output = _native.Linear(weight, self.bias, layers.precision)
        # With both operands rounded, a single score equals the one that went into log Z.
        self.output_rows = self.output.rounded(weight)

    def encode(self, sentences: Ragged) -> Slots:
        memory = _native.empty(len(sentences.values), self.body.memory_width)
        firsts = np.unique(sentences.offsets[:-1] // _ROWS_AT_ONCE, return_index=True)[1]
        for first, stop in pairwise([*firsts.tolist(), len(sentences)]):
            part = sentences.between(first, stop)
            rows = memory[sentences.offsets[first] : sentences.offsets[stop]]
            self.body.encode(self.inputs[part.values], part, rows)
        if self._head:
            layers = self.inputs, self.body, self._head, self.output
            return HeadSlots(*layers, sentences, memory, self.reverse)
        return _Slots(self, memory)


class _Slots:
    def __init__(self, runner: _Runner, memory: Array) -> None:
        self._runner, self._memory = runner, memory
        widths = runner.body.state_width, runner.inputs.shape[1], 1
        self._parts = [_native.empty(len(memory), width) for width in widths]

    def reserve(self, filled: int, needed: int) -> None:
        self._parts = [with_room(part, filled, needed) for part in self._parts]

    def fill(self, step: Step, count: int, first_class: int) -> tuple[Array, Array]:
        runner, (states, hidden, log_z) = self._runner, self._parts
        vectors = runner.body.step(runner.inputs[step.subwords], self._memory, states, step)
        normalisers, scores, classes = runner.output.predict(vectors, count, first_class)
        hidden[step.slots], log_z[step.slots, 0] = runner.output.rounded(vectors), normalisers
        return scores - normalisers[:, None], classes

    def scores(self, slots: Array, classes: Array) -> Array:
        runner, (_, hidden, log_z) = self._runner, self._parts
        products = _native.dots((hidden, slots), (runner.output_rows, classes))
        scores: Array = products + runner.bias[classes] - log_z[slots, 0]
        return scores

    def predictions(self, slots: Array) -> Array:
        _, hidden, log_z = self._parts
        predictions: Array = self._runner.output((hidden, slots)) - log_z[slots]
        return predictions

    def keep(self, old_slots: Array) -> None:
        for part in self._parts:
            part[: len(old_slots)] = part[old_slots]
