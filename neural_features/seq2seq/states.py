"""The decoder's states for a batch of sentences, each computed once for a prefix of subwords."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from decoder import Array, Ragged
from neural_features.contexts import with_end
from neural_features.prefixes import Prefixes
from neural_features.seq2seq.body import Padded
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.pairs import padded
from neural_features.word_ids import START

# The numbers that one call of the network may gather.
_VALUES_AT_ONCE = {"cpu": 1 << 22, "cuda": 1 << 29}


class States:
    """A node's slot holds its state, the vector that predicts the next subword, and log Z."""

    def __init__(self, network: Network, source: Ragged) -> None:
        self._network, self._device = network, network.vectors.device
        self._source = with_end(source)
        self.source_lengths = self._source.lengths
        self._memory = self._encoded()
        self.prefixes = Prefixes()
        self._roots = self.prefixes.roots(len(source))
        self._slots = [
            torch.zeros(len(source), width, device=self._device)
            for width in (network.body.state_width, network.width, 1)
        ]
        self.starts = self.prefixes.children(self._roots, np.full(len(source), START))

    def predictions(self, nodes: Array) -> Tensor:
        """The log probability of every subword after each of these distinct nodes."""
        found = torch.empty(len(nodes), self._network.predicted, device=self._device)
        for rows, own in self._steps(nodes):
            found[self._placed(rows)] = own
        return found

    def compute(self, nodes: Array) -> None:
        for _ in self._steps(self.prefixes.without_slots(nodes)):
            pass

    def scores(self, nodes: Array, subwords: Array) -> Array:
        """The log probability of each subword after its node, which has been computed."""
        network, (_, hidden, log_z) = self._network, self._slots
        size = _VALUES_AT_ONCE[self._device.type] // (8 * network.width)
        slots = self._placed(self.prefixes.slot[nodes]).split(size)
        labels = network.labels(self._placed(subwords)).split(size)
        parts = [
            (hidden.index_select(0, slot) * network.vectors.index_select(0, label)).sum(1)
            + (network.bias[label] - log_z[slot, 0])
            for slot, label in zip(slots, labels, strict=True)
        ]
        return torch.cat(parts).cpu().numpy()

    def keep(self, nodes: Array) -> None:
        needed = [self._roots, nodes]
        while self._network.body.reads_all_states and len(needed[-1]):
            parents = np.unique(self.prefixes.parent[needed[-1]])
            needed.append(parents[parents >= len(self._roots)])
        before = self._placed(self.prefixes.keep(np.concatenate(needed)))
        for part in self._slots:
            part[: len(before)] = part.index_select(0, before)

    def _encoded(self) -> Tensor:
        width = self._network.body.memory_width
        memory = torch.empty(len(self._source.values), width, device=self._device)
        places = self._source.with_values(np.arange(len(memory)))
        for rows in self._in_parts(self.source_lengths * width):
            found = self._network.encode(padded(self._source.take(rows)).to(self._device))
            memory[self._placed(places.take(rows).values)] = found.values[found.present]
        return memory

    def _steps(self, nodes: Array) -> Iterator[tuple[Array, Tensor]]:
        """Fill the nodes' slots. Yields places among `nodes`, and the predictions there."""
        network, prefixes, body = self._network, self.prefixes, self._network.body
        sentence, paths = prefixes.origin[nodes], self._paths(nodes)
        lengths, depths = self.source_lengths[sentence], (paths >= 0).sum(1)
        for rows in self._in_parts(lengths * body.memory_width + depths * body.state_width):
            along = np.arange(lengths[rows].max())
            places = self._source.offsets[sentence[rows], None] + along
            hidden, state = body.step(
                self._gathered(self._memory, np.where(along < lengths[rows, None], places, -1)),
                self._gathered(self._slots[0], paths[rows, : max(depths[rows].max(), 2)]),
                network.embed(self._placed(prefixes.last_words[nodes[rows], -1])),
            )
            scores = network.scores(hidden)
            predictions = scores.log_softmax(1)
            log_z = scores[:, :1] - predictions[:, :1]
            self._store(prefixes.assign_slots(nodes[rows]), [state, hidden, log_z])
            yield rows, predictions

    def _paths(self, nodes: Array) -> Array:
        """A spare slot, then those of the ancestors that a step reads, and then -1."""
        columns, roots = [np.zeros(len(nodes), np.int64)], len(self._roots)
        while True:
            nodes = self.prefixes.parent[nodes]
            columns.append(np.where(nodes < roots, -1, self.prefixes.slot[nodes]))
            if not self._network.body.reads_all_states or (nodes < roots).all():
                return np.column_stack(columns)

    def _store(self, slots: slice, values: list[Tensor]) -> None:
        for at, (part, own) in enumerate(zip(self._slots, values, strict=True)):
            if slots.stop > len(part):
                self._slots[at] = part.new_empty(2 * slots.stop, part.shape[1])
                self._slots[at][: slots.start] = part[: slots.start]
            self._slots[at][slots] = own

    def _gathered(self, matrix: Tensor, rows: Array) -> Padded:
        placed = self._placed(rows)
        return Padded(torch.embedding(matrix, placed.clamp(min=0)), placed >= 0)

    def _in_parts(self, sizes: Array) -> list[Array]:
        """Rows of about one size go together, which saves padding."""
        order = np.argsort(sizes, kind="stable")
        part = np.cumsum(sizes[order]) // _VALUES_AT_ONCE[self._device.type]
        return np.split(order, np.flatnonzero(np.diff(part)) + 1) if len(order) else []

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device, torch.int64)
