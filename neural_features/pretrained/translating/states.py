"""The log probabilities of a batch's translations, computed once for each prefix of subwords."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from decoder import Array, Ragged
from neural_features.common.prefixes import Prefixes
from neural_features.pretrained.translating.network import Network, Steps
from neural_features.seq2seq.pairs import padded

_PREFIXES_AT_ONCE = {"cpu": 256, "cuda": 4096}
_ROWS_IN_THE_CACHE = 16  # The log softmax of this many rows stays within a CPU's cache.


class States:
    """A tree of prefixes. A node's score is the log probability of its last subword.

    A row of predictions is too large to keep. So when the network runs for a node, it scores the
    children that the node has by then, and it runs again if the node gets more.
    """

    def __init__(self, network: Network, sources: Sequence[str]) -> None:
        subwords, self._device, self._dtype = network.subwords, network.device, network.model.dtype
        inputs, leads = subwords.encoder_inputs(sources), subwords.leads(sources)
        self._steps = Steps(network, padded(inputs).to(self._device))
        self.prefixes, self.slot_bytes = Prefixes(), self._steps.slot_bytes
        # Without an encoder, sentences share a root, and so share the start of their prompt.
        self._roots = self.prefixes.roots(len(sources) if network.has_encoder else 1)
        self._depth, self._score = np.zeros(len(self._roots), int), np.zeros(len(self._roots))
        paths = self.paths(np.resize(self._roots, len(sources)), leads)
        self.starts = paths.values[paths.offsets[1:] - 1]

        # Beam search reads the members below.
        self.end, special = subwords.end, subwords.tokenizer.all_special_ids
        self._unspelt = [self.end, *special]
        lengths = np.array(list(map(len, subwords.targets(sources))))
        self.longest = np.minimum(2 * lengths + 10, subwords.room)

    def paths(self, starts: Array, subwords: Ragged) -> Ragged:
        """The node after each subword, where each row starts from its node in `starts`."""
        ends, before = self.prefixes.walk(starts, subwords, lambda _: None)
        nodes, filled = np.roll(before, -1), subwords.lengths > 0
        nodes[subwords.offsets[1:][filled] - 1] = ends[filled]
        self._note_new_nodes()
        return subwords.with_values(nodes)

    def scores(self, nodes: Array) -> Array:
        self._compute(self.prefixes.parent[nodes[np.isnan(self._score[nodes])]])
        scores: Array = self._score[nodes]
        return scores

    def continuations(self, nodes: Array, count: int) -> tuple[Array, Array]:
        return self.best_of(self.log_probabilities(nodes), count)

    def best_of(self, predictions: Tensor, count: int) -> tuple[Array, Array]:
        """The continuations that `beam.States` describes. The predictions are overwritten."""
        ending = predictions[:, [self.end]]
        predictions[:, self._unspelt] = -torch.inf
        best = predictions.topk(min(count, predictions.shape[1]))
        subwords = np.insert(best.indices.cpu().numpy(), 0, self.end, axis=1)
        return torch.cat([ending, best.values], 1).cpu().numpy(), subwords

    def predictions(self, nodes: Array) -> Array:
        return self.log_probabilities(nodes).cpu().numpy()

    def log_probabilities(self, nodes: Array) -> Tensor:
        """The log probability of every subword after each of these nodes."""
        self._note_new_nodes()
        self._compute(self.prefixes.without_slots(self.prefixes.parent[nodes]))
        distinct, row = np.unique(nodes, return_inverse=True)
        shape = len(distinct), self._steps.vocabulary
        logits = torch.empty(shape, dtype=self._dtype, device=self._device)
        for rows, part in self._run(distinct):
            logits[self._placed(rows)] = part
        return logits[self._placed(row)].log_softmax(1, torch.float32)

    def keep(self, nodes: Array) -> None:
        """Free the slots that are not needed to extend these nodes."""
        prefixes = self.prefixes
        needed = np.append(self._roots, self._with_ancestors(nodes, np.unique))
        needed = needed[prefixes.has_slot(prefixes.parent[needed])]
        self._steps.reserve(prefixes.slots)
        self._steps.keep(self._placed(prefixes.keep(needed)))

    def _note_new_nodes(self) -> None:
        waiting = np.arange(len(self._depth), self.prefixes.size)
        self._score = np.append(self._score, np.full(len(waiting), np.nan))
        self._depth = np.append(self._depth, np.full(len(waiting), -1))
        while len(waiting):
            above = self._depth[self.prefixes.parent[waiting]]
            self._depth[waiting[above >= 0]] = above[above >= 0] + 1
            waiting = waiting[above < 0]

    def _with_ancestors(self, nodes: Array, chosen: Callable[[Array], Array]) -> Array:
        """The nodes, and their ancestors as far up as `chosen` picks them. Roots are left out."""
        levels = [np.unique(nodes[nodes >= len(self._roots)])]
        while len(levels[-1]):
            parents = self.prefixes.parent[levels[-1]]
            levels.append(chosen(parents[parents >= len(self._roots)]))
        return np.unique(np.concatenate(levels))

    def _compute(self, nodes: Array) -> None:
        """Run the network for these nodes, and score their children."""
        prefixes = self.prefixes
        nodes = self._with_ancestors(nodes, prefixes.without_slots)
        children = np.flatnonzero(np.isnan(self._score))
        children = children[np.isin(prefixes.parent[children], nodes)]
        parents = prefixes.parent[children]
        for rows, logits in self._run(nodes):
            served = np.flatnonzero(np.isin(parents, nodes[rows]))
            row = self._placed(np.searchsorted(nodes[rows], parents[served]))
            subword = self._placed(prefixes.last_words[children[served], -1])
            scores = logits[row, subword] - self._log_z(logits)[row]
            self._score[children[served]] = scores.cpu().numpy()

    def _log_z(self, logits: Tensor) -> Tensor:
        """The log of the softmax's sum. `logsumexp` would take nearly twice as long."""
        parts = logits.split(_ROWS_IN_THE_CACHE) if logits.is_cpu else [logits]
        end = self.end
        return torch.cat(
            [part[:, end] - part.log_softmax(1, torch.float32)[:, end] for part in parts]
        )

    def _run(self, nodes: Array) -> Iterator[tuple[Array, Tensor]]:
        """Yield places in the ascending `nodes` with their logits, from shallow nodes to deep."""
        prefixes, size = self.prefixes, _PREFIXES_AT_ONCE[self._device.type]
        prefixes.assign_slots(prefixes.without_slots(nodes))
        self._steps.reserve(prefixes.slots)
        depths = self._depth[nodes]
        for depth in np.unique(depths):
            level = np.flatnonzero(depths == depth)
            for rows in np.array_split(level, -(-len(level) // size)):
                lineage = [nodes[rows]]
                for _ in range(depth - 1):
                    lineage.append(prefixes.parent[lineage[-1]])
                paths = prefixes.slot[np.column_stack(lineage[::-1])]
                step = prefixes.last_words[lineage[0], -1], paths, prefixes.origin[lineage[0]]
                yield rows, self._steps.run(*map(self._placed, step))

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device, torch.int64)
