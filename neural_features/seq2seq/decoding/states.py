"""The decoder's states for a batch of sentences, each computed once for a prefix of subwords."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from decoder import Array, Ragged
from neural_features.common.contexts import with_end
from neural_features.common.prefixes import Prefixes
from neural_features.common.word_ids import END, MASKED, START, UNKNOWN
from neural_features.seq2seq.architectures.body import Places
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.pairs import padded

# One call of the network may read this many source subwords. A sentence of fewer than _SHORT
# subwords counts as having _SHORT.
_SUBWORDS_AT_ONCE, _SHORT = {"cpu": 1 << 14, "cuda": 1 << 18}, 32


class States:
    """A node's slot holds its state, the vector that predicts the next subword, and log Z."""

    def __init__(self, network: Network, source: Ragged) -> None:
        self._network, self._device = network, network.vectors.device
        self._source = with_end(source)
        self.source_lengths = self._source.lengths
        # An empty sentence is translated as END alone.
        self.longest = np.where(self.source_lengths > 1, 3 * self.source_lengths + 10, 1)
        self.end, self.never_written = END, [UNKNOWN, START, MASKED]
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
        predictions = torch.empty(len(nodes), self._network.predicted, device=self._device)
        for rows, part in self._steps(nodes):
            predictions[rows] = part
        return predictions

    def compute(self, nodes: Array) -> None:
        for _ in self._steps(self.prefixes.without_slots(nodes)):
            pass

    def scores(self, nodes: Array, subwords: Array) -> Array:
        """The log probability of each subword after its node. The nodes must have been computed."""
        network, (_, hidden, log_z) = self._network, self._slots
        size = 4 * self._rows_at_once(1)
        slots = self._placed(self.prefixes.slot[nodes]).split(size)
        labels = network.labels(self._placed(subwords)).split(size)
        parts = [
            (hidden.index_select(0, slot) * network.vectors.index_select(0, label)).sum(1)
            + (network.bias[label] - log_z[slot, 0])
            for slot, label in zip(slots, labels, strict=True)
        ]
        return torch.cat(parts).cpu().numpy()

    def keep(self, nodes: Array) -> None:
        """Free the slots that are not needed to extend these nodes."""
        needed = [self._roots, nodes]
        while self._network.body.reads_all_states and len(needed[-1]):
            parents = np.unique(self.prefixes.parent[needed[-1]])
            needed.append(parents[parents >= len(self._roots)])
        old_slots = self._placed(self.prefixes.keep(np.concatenate(needed)))
        for part in self._slots:
            part[: len(old_slots)] = part.index_select(0, old_slots)

    def _encoded(self) -> Tensor:
        width = self._network.body.memory_width
        memory = torch.empty(len(self._source.values), width, device=self._device)
        places = self._source.with_values(np.arange(len(memory)))
        order = np.argsort(self.source_lengths, kind="stable")
        size = max(self._rows_at_once(self.source_lengths.max(initial=0)) // 8, 1)
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            encoded = self._network.encode(padded(self._source.take(rows)).to(self._device))
            memory[self._placed(places.take(rows).values)] = encoded.values[encoded.present]
        return memory

    def _steps(self, nodes: Array) -> Iterator[tuple[slice, Tensor]]:
        """Fill the nodes' slots, in parts. Yield each part's slice of `nodes` and predictions."""
        network, prefixes = self._network, self.prefixes
        first = self._reserve(prefixes.assign_slots(nodes))
        states, hidden, log_z = self._slots[0], self._slots[1][first:], self._slots[2][first:]
        sentence, paths = prefixes.origin[nodes], self._placed(self._paths(nodes))
        subwords = self._placed(prefixes.last_words[nodes, -1])
        longest = self.source_lengths[sentence].max(initial=0)
        size = self._rows_at_once(longest)
        for start in range(0, len(nodes), size):
            rows = slice(start, min(start + size, len(nodes)))
            memory = Places(self._memory, self._placed(self._places(sentence[rows])))
            inputs = network.embed(subwords[rows])
            hidden[rows] = network.body.step(memory, Places(states, paths[rows]), inputs)
            scores = network.scores(hidden[rows])
            predictions = scores.log_softmax(1)
            log_z[rows] = scores[:, :1] - predictions[:, :1]
            yield rows, predictions

    def _places(self, sentence: Array) -> Array:
        """The rows of the memory that belong to each sentence, padded with -1."""
        lengths = self.source_lengths[sentence, None]
        along = np.arange(lengths.max())
        return np.where(along < lengths, self._source.offsets[sentence, None] + along, -1)

    def _paths(self, nodes: Array) -> Array:
        """Each node's slot, followed by the slots of the ancestors it reads, padded with -1."""
        columns, roots = [self.prefixes.slot[nodes]], len(self._roots)
        while True:
            nodes = self.prefixes.parent[nodes]
            columns.append(np.where(nodes < roots, -1, self.prefixes.slot[nodes]))
            if not self._network.body.reads_all_states or (nodes < roots).all():
                return np.column_stack(columns)

    def _reserve(self, slots: slice) -> int:
        """Grow the matrices to hold the new `slots`, and return the first new slot."""
        for index, part in enumerate(self._slots):
            if slots.stop > len(part):
                self._slots[index] = part.new_empty(2 * slots.stop, part.shape[1])
                self._slots[index][: slots.start] = part[: slots.start]
        return int(slots.start)

    def _rows_at_once(self, length: int) -> int:
        return max(_SUBWORDS_AT_ONCE[self._device.type] // max(length, _SHORT), 1)

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device, torch.int64)
