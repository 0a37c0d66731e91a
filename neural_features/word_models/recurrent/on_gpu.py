"""The arithmetic of a recurrent network in search on a GPU, in torch and in float32."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from decoder import Array
from neural_features.word_models.recurrent.slots import SourceVectors, layer_count

_ROWS_AT_ONCE = 65_536


class GpuSlots:
    """A slot is a row of each matrix in `_parts`: each layer's cell if any and its output."""

    def __init__(self, weights: Mapping[str, Array], cell: str, device: torch.device) -> None:
        self._device = device
        self._weights = {name: self._placed(array) for name, array in weights.items()}
        self._is_lstm = cell == "lstm"
        self._per_layer = 1 + self._is_lstm
        self._layers = layer_count(weights)
        count = self._layers * self._per_layer + ("from_window.weight" in weights)
        width = weights["output.weight"].shape[1]
        self._parts = [torch.empty(0, width, device=device) for _ in range(count)]

    def start(self, words: Array, source: SourceVectors | None, roots: int) -> None:
        self._vectors, self._biases = (
            self._rows(self._weights[name], words) for name in ("output.weight", "output.bias")
        )
        self._word_gates, self._is_joint = self._gates("ih", 0, self._vectors), bool(source)
        if source:
            sentences, self._windows = map(self._placed, source)
            self._sentence_gates = functional.linear(sentences, self._weights["cells.weight_ih_l0"])
        self._reserve(0, roots)
        for part in self._parts:
            part[:roots] = 0

    def fill(self, first: int, parents: Array, words: Array, sentence: Array) -> None:
        self._reserve(first, first + len(parents))
        for rows in _in_parts(len(parents)):
            gates = self._rows(self._word_gates, words[rows])
            if self._is_joint:
                gates += self._rows(self._sentence_gates, sentence[rows])
            after = self._step(parents[rows], gates)
            for part, values in zip(self._parts, after, strict=True):
                part[first + rows.start : first + rows.start + len(values)] = values

    def _step(self, parents: Array, gates: Tensor) -> list[Tensor]:
        # Siblings share the recurrent product.
        distinct, parent_of_row = np.unique(parents, return_inverse=True)
        after: list[Tensor] = []
        for layer in range(self._layers):
            memory = self._parts[layer * self._per_layer : (layer + 1) * self._per_layer]
            recurrent = self._gates("hh", layer, self._rows(memory[-1], distinct))
            after += (_lstm if self._is_lstm else _gru)(
                self._gates("ih", layer, after[-1]) if layer else gates,
                self._rows(recurrent, parent_of_row),
                self._rows(memory[0], parents),
            )
        if self._is_joint:
            projection = (self._weights[f"from_state.{name}"] for name in ("weight", "bias"))
            after.append(functional.linear(after[-1], *projection))
        return after

    def scores(self, slots: Array, words: Array, source_rows: Array) -> Array:
        scores = self._rows(self._biases, words)
        for rows in _in_parts(len(slots)):
            hidden = self._rows(self._parts[-1], slots[rows])
            if self._is_joint:
                hidden = torch.tanh(hidden + self._rows(self._windows, source_rows[rows]))
            scores[rows] += (hidden * self._rows(self._vectors, words[rows])).sum(1)
        return scores.cpu().numpy()

    def keep(self, old_slots: Array) -> None:
        for part in self._parts:
            part[: len(old_slots)] = self._rows(part, old_slots)

    def _gates(self, side: str, layer: int, inputs: Tensor) -> Tensor:
        names = (f"cells.{name}_{side}_l{layer}" for name in ("weight", "bias"))
        return functional.linear(inputs, *(self._weights[name] for name in names))

    def _reserve(self, filled: int, needed: int) -> None:
        for index, old in enumerate(self._parts):
            if needed > len(old):
                self._parts[index] = old.new_empty(2 * needed, old.shape[1])
                self._parts[index][:filled] = old[:filled]

    def _rows(self, matrix: Tensor, rows: Array) -> Tensor:
        return matrix.index_select(0, self._placed(rows))

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def _in_parts(count: int) -> list[slice]:
    return [slice(first, first + _ROWS_AT_ONCE) for first in range(0, count, _ROWS_AT_ONCE)]


def _lstm(from_input: Tensor, from_state: Tensor, cell: Tensor) -> list[Tensor]:
    admit, keep, content, emit = (from_state + from_input).chunk(4, 1)
    cell = torch.addcmul(keep.sigmoid() * cell, admit.sigmoid(), content.tanh())
    return [cell, emit.sigmoid() * cell.tanh()]


def _gru(from_input: Tensor, from_state: Tensor, state: Tensor) -> list[Tensor]:
    (reset, keep, content), (state_reset, state_keep, state_content) = (
        gates.chunk(3, 1) for gates in (from_input, from_state)
    )
    content = torch.addcmul(content, (reset + state_reset).sigmoid(), state_content).tanh()
    return [torch.lerp(content, state, (keep + state_keep).sigmoid())]
