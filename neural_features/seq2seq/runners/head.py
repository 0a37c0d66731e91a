"""A network with an alignment head, on a CPU. `architectures/head.py` defines the head."""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.packed_layers import PackedLayers, with_room
from neural_features.common.word_ids import START
from neural_features.kernels import _native
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.encoding import part_numbers
from neural_features.seq2seq.methods.maths import IMPOSSIBLE, NumpyMaths, softmax
from neural_features.seq2seq.methods.seams import HISTORY, View
from neural_features.seq2seq.options import KEY_WIDTH
from neural_features.seq2seq.runners.protocol import Body, Step

_BEFORE_THE_START = [0, -1, *[START] * HISTORY]
_MATHS = NumpyMaths()
_CELLS_AT_ONCE = 1 << 18  # Of whole output distributions.


class Head:
    def __init__(self, layers: PackedLayers, width: int, methods: Methods) -> None:
        self.methods = methods
        self.of_state = layers.linear("head.of_state", width, KEY_WIDTH + methods.state_readouts)
        outputs = KEY_WIDTH + width + methods.source_readouts
        self.of_source = layers.linear("head.of_source", 2 * width, outputs)


class HeadSlots:
    """As `Slots`. A slot keeps what its output distribution is made from, since that is large."""

    def __init__(
        self,
        inputs: Array,
        body: Body,
        head: Head,
        output: _native.Linear,
        sentences: Ragged,
        memory: Array,
        reverse: bool,
    ) -> None:
        self._inputs, self._body, self._head, self._output = inputs, body, head, output
        self._memory, self._sentence = memory, sentences.rows
        self._part_numbers = np.append(part_numbers(sentences), -1)
        width, longest = inputs.shape[1], sentences.lengths.max(initial=1)
        of_source = head.of_source(memory[:, : 2 * width])
        self._keys, self._values, self._readouts = np.hsplit(
            of_source, [KEY_WIDTH, KEY_WIDTH + width]
        )
        self._advice = head.methods.advice(sentences, reverse)
        self._classes = output(np.zeros((1, width), np.float32)).shape[1]
        widths = {
            "states": body.state_width,
            "hidden": width,
            "shares": longest,
            "covered": longest,
            "readouts": KEY_WIDTH + head.methods.state_readouts,
            "numbers": 2 + HISTORY,  # The sentence, the step and the latest subwords.
        }
        self._parts = {name: _native.empty(len(memory), n) for name, n in widths.items()}

    def reserve(self, filled: int, needed: int) -> None:
        self._parts = {name: with_room(part, filled, needed) for name, part in self._parts.items()}

    def fill(self, step: Step, count: int, first_class: int) -> tuple[Array, Array]:
        self._attend(step)
        rows = len(step.subwords)
        if not count:
            return np.zeros((rows, 0), np.float32), np.zeros((rows, 0), np.int64)
        logs = self.predictions(np.arange(step.slots.start, step.slots.stop))[:, first_class:]
        classes, scores = np.empty((rows, count), np.int64), np.empty((rows, count), np.float32)
        for rank in range(count):
            classes[:, rank] = best = logs.argmax(1)
            scores[:, rank] = logs[np.arange(rows), best]
            logs[np.arange(rows), best] = -np.inf
        return scores, first_class + classes

    def scores(self, slots: Array, classes: Array) -> Array:
        order, scores = np.argsort(slots, kind="stable"), np.empty(len(slots), np.float32)
        needed, row = np.unique(slots[order], return_inverse=True)
        size = max(_CELLS_AT_ONCE // self._classes, 1)
        for first in range(0, len(needed), size):
            run = slice(*row.searchsorted([first, first + size]))
            logs = self.predictions(needed[first : first + size])
            scores[order[run]] = logs[row[run] - first, classes[order[run]]]
        return scores

    def predictions(self, slots: Array) -> Array:
        parts = self._parts
        numbers = parts["numbers"][slots].astype(np.int64)
        logs: Array = self._head.methods.log_probabilities(
            _MATHS,
            self._output((parts["hidden"], slots)),
            self._advice,
            (numbers[:, 0], numbers[:, 2:]),
            parts["shares"][slots],
            parts["readouts"][slots, KEY_WIDTH:],
        )
        return logs

    def shares(self, slots: Array) -> Array:
        """The head's attention in each slot, padded to the longest sentence."""
        shares: Array = self._parts["shares"][slots]
        return shares

    def keep(self, old_slots: Array) -> None:
        for part in self._parts.values():
            part[: len(old_slots)] = part[old_slots]

    def _attend(self, step: Step) -> None:
        parts, slots, places = self._parts, step.slots, step.places
        hidden = self._body.step(self._inputs[step.subwords], self._memory, parts["states"], step)
        of_state = self._head.of_state(hidden, out=parts["readouts"][slots])
        rows, columns = np.divmod(np.flatnonzero(places >= 0), places.shape[1])
        energies = np.full(places.shape, IMPOSSIBLE, np.float32)
        products = _native.dots(
            (of_state[:, :KEY_WIDTH], rows), (self._keys, places[rows, columns])
        )
        energies[rows, columns] = products / KEY_WIDTH**0.5

        parent, longest = step.paths[:, 1], places.shape[1]
        covered = np.where(parent[:, None] < 0, 0, parts["covered"][parent, :longest])
        earlier = np.where(parent[:, None] < 0, _BEFORE_THE_START, parts["numbers"][parent])
        steps = earlier[:, 1] + 1
        readouts = of_state[:, KEY_WIDTH:], self._readouts[places]
        view = View(_MATHS, steps, self._part_numbers[places], covered, *readouts)
        shares = self._head.methods.shares(energies, view)

        parts["shares"][slots] = parts["covered"][slots] = 0
        parts["shares"][slots, :longest] = shares
        parts["covered"][slots, :longest] = covered + softmax(_MATHS, energies)
        parts["hidden"][slots] = hidden + np.einsum("nl,nlw->nw", shares, self._values[places])
        parts["numbers"][slots] = np.column_stack(
            [self._sentence[places[:, 0]], steps, earlier[:, 3:], step.subwords]
        )
