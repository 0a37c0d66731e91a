"""The arithmetic of a recurrent network in search on a CPU, in native kernels and without torch."""

import numpy as np

from decoder import Array
from neural_features.common.packed_layers import PackedLayers, with_room
from neural_features.common.placement import Workers
from neural_features.kernels import _native
from neural_features.word_models.recurrent.slots import SourceVectors, layer_count

# The gates of this many rows stay in the cache, and fewer than the least are not worth a thread.
_MOST_ROWS, _FEWEST_ROWS = 192, 64
_MOST_SCORES, _FEWEST_SCORES = 1 << 16, 2048


class CpuSlots:
    """A slot is a row of each matrix in `_parts`: each layer's cell if any and its output."""

    def __init__(self, layers: PackedLayers, cell: str, threads: int) -> None:
        weights, self._workers = layers.weights, Workers(threads)
        self._vocabulary = weights["output.weight"], weights["output.bias"]
        width, self._is_lstm = self._vocabulary[0].shape[1], cell == "lstm"
        self._from_input, self._from_state = (
            [
                layers.gates(f"cells.{{}}_{side}_l{layer}", width, (3 + self._is_lstm) * width)
                for layer in range(layer_count(weights))
            ]
            for side in ("ih", "hh")
        )
        self._projection = self._from_sentence = None
        if "from_window.weight" in weights:
            self._projection = layers.linear("from_state", width, width)
            self._from_sentence = _native.Linear(
                weights["cells.weight_ih_l0"], None, layers.precision
            )
        count = len(self._from_state) * (1 + self._is_lstm) + bool(self._projection)
        self._parts = [_native.empty(0, width) for _ in range(count)]

    def start(self, words: Array, source: SourceVectors | None, roots: int) -> None:
        self._vectors, self._biases = (values[words] for values in self._vocabulary)
        self._word_gates, self._source = self._from_input[0](self._vectors), source
        if source and self._from_sentence:
            self._sentence_gates = self._from_sentence(source.sentences)
        self._parts = [with_room(part, 0, roots) for part in self._parts]
        for part in self._parts:
            part[:roots] = 0

    def fill(self, first: int, parents: Array, words: Array, sentence: Array) -> None:
        self._parts = [with_room(part, first, first + len(parents)) for part in self._parts]

        def fill_part(rows: slice) -> None:
            slots = slice(first + rows.start, first + rows.stop)
            gates: Array | tuple[Array, Array] = self._word_gates, words[rows].astype(np.int64)
            if self._source:
                gates = self._word_gates[words[rows]]
                gates += self._sentence_gates[sentence[rows]]
            self._step(slots, parents[rows], gates)

        self._workers.map(fill_part, self._workers.slices(len(parents), _FEWEST_ROWS, _MOST_ROWS))

    def _step(self, slots: slice, parents: Array, gates: Array | tuple[Array, Array]) -> None:
        # Siblings are neighbours, and share the recurrent product.
        is_first = np.ones(len(parents), bool)
        is_first[1:] = parents[1:] != parents[:-1]
        distinct, parent_of_row = parents[is_first], is_first.cumsum() - 1
        parts, below = iter(self._parts), None
        for from_input, from_state in zip(self._from_input, self._from_state, strict=True):
            gates = gates if below is None else from_input(below)
            cell = next(parts)
            state = next(parts) if self._is_lstm else cell
            recurrent, below = (from_state((state, distinct)), parent_of_row), state[slots]
            if self._is_lstm:
                _native.lstm(gates, recurrent, (cell, parents), cell[slots], below)
            else:
                _native.gru(gates, recurrent, (state, parents), below)
        if self._projection:
            self._projection(state[slots], out=next(parts)[slots])

    def scores(self, slots: Array, words: Array, source_rows: Array) -> Array:
        words, source_rows = words.astype(np.int64), source_rows.astype(np.int64)
        scores: Array = self._biases[words]

        def score_part(rows: slice) -> None:
            window = (self._source.windows, source_rows[rows]) if self._source else None
            hidden, vectors = (self._parts[-1], slots[rows]), (self._vectors, words[rows])
            scores[rows] += _native.dots(hidden, vectors, window)

        self._workers.map(
            score_part, self._workers.slices(len(slots), _FEWEST_SCORES, _MOST_SCORES)
        )
        return scores

    def keep(self, old_slots: Array) -> None:
        for part in self._parts:
            part[: len(old_slots)] = part[old_slots]
