"""The recurrent encoder-decoder in native kernels. `architectures/recurrent.py` defines it."""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.packed_layers import PackedLayers
from neural_features.kernels import _native
from neural_features.seq2seq.options import Shape
from neural_features.seq2seq.runners.protocol import Step


class _Cell:
    def __init__(self, layers: PackedLayers, name: str, inputs: int, width: int, suffix: str = ""):
        self._from_input = layers.gates(f"{name}.{{}}_ih{suffix}", inputs, 3 * width)
        self._from_state = layers.gates(f"{name}.{{}}_hh{suffix}", width, 3 * width)
        self._width = width

    def __call__(self, inputs: Array, state: Array) -> Array:
        next_state = _native.empty(*state.shape)
        _native.gru(self._from_input(inputs), self._from_state(state), state, next_state)
        return next_state

    def read(self, inputs: Array, sentences: Ragged, backwards: bool) -> Array:
        """The state at each subword, when each sentence is read from one of its ends."""
        states, lengths = _native.empty(len(inputs), self._width), sentences.lengths
        latest = np.zeros((len(sentences), self._width), np.float32)
        for count in range(lengths.max()):
            going = np.flatnonzero(lengths > count)
            rows = sentences.offsets[going] + (lengths[going] - 1 - count if backwards else count)
            states[rows] = latest[going] = self(inputs[rows], latest[going])
        return states


class Recurrent:
    """The memory holds each annotation h and its key U h, side by side."""

    reads_all_states = False

    def __init__(self, layers: PackedLayers, shape: Shape) -> None:
        width, (encoder, decoder) = shape.width, shape.depths
        self.memory_width, self.state_width = 2 * width, decoder * width
        self._encoder = [
            [
                _Cell(layers, "body.encoder", 2 * width if n else width, width, f"_l{n}{way}")
                for way in ("", "_reverse")
            ]
            for n in range(encoder)
        ]
        self._annotation = layers.linear("body.annotation.0", 2 * width, width)
        self._annotation_norm = layers.norm("body.annotation.1", width)
        self._first_state = layers.linear("body.first_state", width, self.state_width)
        self._key = layers.linear("body.key", width, width)
        self._query = layers.linear("body.query", width, width, bias=False)
        self._energy = layers.array("body.energy", width)[None]
        names = ["before", "after", *(f"upper.{n}" for n in range(decoder - 1))]
        self._cells = [_Cell(layers, f"body.{name}", width, width) for name in names]
        self._output = layers.linear("body.output.0", 3 * width, width)
        self._output_norm = layers.norm("body.output.2", width)

    def encode(self, x: Array, sentences: Ragged, memory: Array) -> None:
        states = x
        for forwards, backwards in self._encoder:
            halves = (
                forwards.read(states, sentences, False),
                backwards.read(states, sentences, True),
            )
            states = np.hstack(halves)
        annotations, keys = np.hsplit(memory, 2)
        np.add(self._annotation_norm(self._annotation(states)), x, out=annotations)
        self._key(annotations, out=keys)

    def step(self, x: Array, memory: Array, states: Array, step: Step) -> Array:
        (annotations, keys), present = np.hsplit(memory, 2), step.places >= 0
        seen, latest = annotations[step.places], step.paths[:, 1]
        state, starts = states[latest], latest < 0
        means = present[starts] / present[starts].sum(1, keepdims=True, dtype=np.float32)
        state[starts] = np.tanh(self._first_state(np.einsum("nl,nlw->nw", means, seen[starts])))
        before, after, *upper_cells = self._cells
        lowest, *upper = np.hsplit(state, 1 + len(upper_cells))
        halfway = before(x, lowest)
        context = np.einsum("nl,nlw->nw", self._shares(halfway, keys, step.places), seen)
        layers = [after(context, halfway)]
        for cell, layer_state in zip(upper_cells, upper, strict=True):
            layers.append(cell(layers[-1], layer_state))
        states[step.slots] = np.hstack(layers)
        return self._output_norm(np.tanh(self._output(np.hstack([layers[-1], context, x]))))

    def _shares(self, halfway: Array, keys: Array, places: Array) -> Array:
        """The softmax of v·tanh(W s' + U h) over each row's source."""
        rows, columns = np.divmod(np.flatnonzero(places >= 0), places.shape[1])
        energies = np.full(places.shape, -np.inf, np.float32)
        energies[rows, columns] = _native.dots(
            (keys, places[rows, columns]),
            (self._energy, np.zeros_like(rows)),
            shift=(self._query(halfway), rows),
        )
        shares: Array = np.exp(energies - energies.max(1, keepdims=True))
        # A running sum adds the same numbers in the same order, however much padding follows.
        shares /= shares.cumsum(1)[:, -1:]
        return shares
