"""The tree of a batch's target prefixes, which tells where each prefix's state is stored."""

from collections.abc import Callable

import numpy as np

from decoder import Array, Ragged
from neural_features.kernels import _native

# Hypotheses recombine if they end in the same words.
_KEY_WORDS = 3
_NO_SLOT = -1


def distinct(nodes: Array) -> Array:
    """What `np.unique` returns, several times faster than its hash table."""
    ordered = np.sort(nodes)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    firsts: Array = ordered[is_first]
    return firsts


class Prefixes:
    """Hypotheses with the same words share a node, however they cut the words into phrases.

    A slot is a row of the caller's matrices of states. A node gets a slot only when a word is
    scored after it, because most candidates are pruned before that. Until then the node's parent
    keeps its slot, so that the node's state can still be computed.
    """

    def __init__(self) -> None:
        self.size = 0
        self.parent: Array = np.empty(0, np.int64)
        self.origin: Array = np.empty(0, np.int64)
        self.slot: Array = np.empty(0, np.int64)
        self.last_words: Array = np.empty((0, _KEY_WORDS), np.int32)
        self._edges = _native.Edges()
        self._owners = np.empty(0, np.int64)  # The nodes that have slots, in the slots' order.

    @property
    def slots(self) -> int:
        return len(self._owners)

    def roots(self, count: int) -> Array:
        """Add `count` empty prefixes. They take the first slots; a node's `origin` is its root."""
        nodes = self._new(count)
        self.parent[nodes], self.origin[nodes], self.last_words[nodes] = nodes, nodes, -1
        self.assign_slots(nodes)
        return nodes

    def children(self, parents: Array, words: Array) -> Array:
        nodes, first_rows = self._edges.follow(parents, words, self.size)
        new, parents = slice(self.size, self.size + len(first_rows)), parents[first_rows]
        self._new(len(first_rows))
        self.parent[new], self.origin[new] = parents, self.origin[parents]
        self.last_words[new, :-1] = self.last_words.take(parents, axis=0)[:, 1:]
        self.last_words[new, -1] = words[first_rows]
        return nodes

    def walk(
        self, parents: Array, phrases: Ragged, compute: Callable[[Array], None]
    ) -> tuple[Array, Array]:
        """Follow each phrase from its parent node, one word at a time.

        Returns the node after each phrase, and the node before each word. At each depth, `compute`
        is called with the nodes that are about to be extended.
        """
        nodes, before = parents.astype(np.int64), np.empty(len(phrases.values), np.int64)
        lengths, active = phrases.lengths, np.arange(len(phrases))
        for depth in range(lengths.max(initial=0)):
            active = active[lengths[active] > depth]
            places = phrases.offsets[active] + depth
            before[places] = reached = nodes[active]
            compute(reached)
            nodes[active] = self.children(reached, phrases.values[places])
        return nodes, before

    def has_slot(self, nodes: Array) -> Array:
        assigned: Array = self.slot[nodes] != _NO_SLOT
        return assigned

    def without_slots(self, nodes: Array) -> Array:
        return distinct(nodes[~self.has_slot(nodes)])

    def assign_slots(self, nodes: Array) -> slice:
        first = self.slots
        self.slot[nodes] = np.arange(first, first + len(nodes))
        self._owners = np.concatenate([self._owners, nodes])
        return slice(first, self.slots)

    def keep(self, nodes: Array) -> Array:
        """Free the slots that these nodes do not need. Returns the old place of each new slot."""
        needed = distinct(np.where(self.has_slot(nodes), nodes, self.parent[nodes]))
        old_slots: Array = self.slot[needed]
        self.slot[self._owners] = _NO_SLOT
        self._owners = needed[:0]
        self.assign_slots(needed)
        # If other phrases reach a kept prefix again, they should find its node and its state.
        known = np.append(needed, nodes)
        known = known[self.parent[known] != known]
        self._edges.replace(self.parent[known], self.last_words[known, -1], known)
        return old_slots

    def _new(self, count: int) -> Array:
        nodes = np.arange(self.size, self.size + count)
        self.size += count
        if self.size > len(self.slot):
            self.parent, self.origin, self.slot, self.last_words = (
                np.concatenate([old, np.empty((self.size, *old.shape[1:]), old.dtype)])
                for old in (self.parent, self.origin, self.slot, self.last_words)
            )
        self.slot[nodes] = _NO_SLOT
        return nodes
