"""The encoder-decoder on a GPU, in torch and in float32. It must have no alignment head."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from decoder import Array, Ragged
from neural_features.common.stored import misfit
from neural_features.seq2seq.architectures.body import Layout, Places
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.runners.protocol import Runner, Step
from neural_features.seq2seq.stored import StoredSeq2seq

_ROWS_AT_ONCE = 8192
# Attention pads the sentences that are encoded together to the longest.
_PADDED_SUBWORDS_AT_ONCE = 1 << 15


def restored(stored: StoredSeq2seq, methods: Methods) -> Network:
    network = Network(stored.subwords, stored.options, methods)
    try:
        network.load_state_dict({name: torch.tensor(row) for name, row in stored.weights.items()})
    except RuntimeError:
        raise misfit(stored.folder) from None
    return network.eval().requires_grad_(False)


def runners(stored: StoredSeq2seq, methods: Methods, device: torch.device) -> list[Runner]:
    """The network forwards, and then in reverse if it has learnt that too."""
    network, directions = restored(stored, methods).to(device), 1 + stored.options.both_directions
    return [_Runner(network, reverse) for reverse in (False, True)[:directions]]


class _Runner:
    rows_at_once = _ROWS_AT_ONCE

    def __init__(self, network: Network, reverse: bool) -> None:
        self.network, self.subwords, self.reverse = network, network.subwords, reverse
        self.reads_all_states = network.body.reads_all_states
        self.weight, self.bias = network.output_layer(reverse)

    def encode(self, sentences: Ragged) -> "_Slots":
        network, device = self.network, self.weight.device
        size = max(_PADDED_SUBWORDS_AT_ONCE // sentences.lengths.max(initial=1), 1)
        parts = [torch.empty(0, network.body.memory_width, device=device)]
        for first, stop in pairwise([*range(0, len(sentences), size), len(sentences)]):
            layout = Layout(sentences.between(first, stop), 0, device)
            parts.append(network.body.encode(network.embed(layout.ids, self.reverse), layout))
        return _Slots(self, torch.cat(parts))


class _Slots:
    def __init__(self, runner: _Runner, memory: Tensor) -> None:
        self._runner, self._memory = runner, memory
        widths = runner.network.body.state_width, runner.network.width, 1
        self._parts = [memory.new_zeros(0, width) for width in widths]

    def reserve(self, filled: int, needed: int) -> None:
        for index, part in enumerate(self._parts):
            if needed > len(part):
                self._parts[index] = part.new_zeros(2 * needed, part.shape[1])
                self._parts[index][:filled] = part[:filled]

    def fill(self, step: Step, count: int, first_class: int) -> tuple[Array, Array]:
        runner, (states, hidden, log_z) = self._runner, self._parts
        hidden[step.slots] = runner.network.body.step(
            Places(self._memory, self._placed(step.places)),
            Places(states, self._placed(step.paths)),
            runner.network.embed(self._placed(step.subwords), runner.reverse),
        )
        scores = functional.linear(hidden[step.slots], runner.weight, runner.bias)
        log_z[step.slots] = scores.logsumexp(1, keepdim=True)
        best = scores[:, first_class:].topk(count)
        log_p = best.values - log_z[step.slots]
        return log_p.cpu().numpy(), first_class + best.indices.cpu().numpy()

    def scores(self, slots: Array, classes: Array) -> Array:
        runner, (_, hidden, log_z) = self._runner, self._parts
        runs = (self._placed(rows).split(4 * _ROWS_AT_ONCE) for rows in (slots, classes))
        parts = [
            (hidden[slot] * runner.weight[label]).sum(1) + (runner.bias[label] - log_z[slot, 0])
            for slot, label in zip(*runs, strict=True)
        ]
        return torch.cat(parts).cpu().numpy()

    def predictions(self, slots: Array) -> Array:
        runner, (_, hidden, log_z), rows = self._runner, self._parts, self._placed(slots)
        scores = functional.linear(hidden[rows], runner.weight, runner.bias)
        return (scores - log_z[rows]).cpu().numpy()

    def keep(self, old_slots: Array) -> None:
        for part in self._parts:
            part[: len(old_slots)] = part.index_select(0, self._placed(old_slots))

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(np.asarray(array, np.int64)).to(self._memory.device)
