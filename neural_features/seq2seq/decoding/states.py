"""The decoder's states for a batch of sentences, each computed once for a prefix of subwords."""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.contexts import padded_places, with_end
from neural_features.common.placement import Workers
from neural_features.common.prefixes import Prefixes, distinct
from neural_features.common.word_ids import END, MASKED, START
from neural_features.seq2seq.runners.head import HeadSlots
from neural_features.seq2seq.runners.protocol import Runner, Step

_SHORT = 32  # Sentences of more subwords than this get smaller steps, which bounds the memory.
_FEWEST_ROWS = 32  # Fewer prefixes than this are not worth a separate thread.
_FIRST_SPELT = MASKED + 1  # Of the reserved ids, only END is ever written.


class States:
    """Each prefix is a node of `prefixes`. Its state is in the slot that `prefixes` gives it."""

    end = END

    def __init__(self, runner: Runner, source: Ragged, workers: Workers | None = None) -> None:
        self._runner, self._workers = runner, workers or Workers()
        source = with_end(source)
        self._slots, self._places = runner.encode(source), padded_places(source.offsets)
        self._lengths = source.lengths
        # An empty sentence is translated as END alone.
        self.longest = np.where(self._lengths > 1, 3 * self._lengths + 10, 1)
        subwords = runner.subwords
        self._ids_of_classes = (
            subwords.of_source if runner.reverse else np.arange(subwords.predicted)
        )
        self.prefixes = Prefixes()
        self._roots = self.prefixes.roots(len(source))
        self._slots.reserve(0, len(source))
        self.starts = self.prefixes.children(self._roots, np.full(len(source), START))

    def continuations(self, nodes: Array, count: int) -> tuple[Array, Array]:
        """As `beam.States` describes. The nodes are distinct, and have not been computed."""
        count = min(count, len(self._ids_of_classes) - _FIRST_SPELT)
        scores, classes = map(np.concatenate, zip(*self._fill(nodes, count), strict=True))
        ends = np.full(len(nodes), END)
        return np.column_stack([self.scores(nodes, ends), scores]), np.column_stack(
            [ends, self._ids_of_classes[classes]]
        )

    def predictions(self, nodes: Array) -> Array:
        """The log probability of every subword after each of these computed nodes."""
        return self._slots.predictions(self.prefixes.slot[nodes])

    def compute(self, nodes: Array) -> None:
        self._fill(self.prefixes.without_slots(nodes), 0)

    def scores(self, nodes: Array, subwords: Array) -> Array:
        """The log probability of each subword after its node. The nodes must have been computed."""
        classes = self._runner.subwords.labels(subwords, self._runner.reverse)
        return self._slots.scores(self.prefixes.slot[nodes], classes)

    def attention(self, nodes: Array) -> Array:
        """The alignment head's attention after each of these computed nodes."""
        assert isinstance(self._slots, HeadSlots)
        return self._slots.shares(self.prefixes.slot[nodes])

    def subwords(self, nodes: Array) -> Ragged:
        """The subwords of each node's prefix, without START."""
        lineage = self._lineage(nodes)[:, ::-1]
        is_written = self.prefixes.parent[lineage] >= len(self._roots)
        subwords = self.prefixes.last_words[lineage[is_written], -1]
        return Ragged(subwords, np.append(0, is_written.sum(1).cumsum()))

    def keep(self, nodes: Array) -> None:
        """Free the slots that are not needed to extend these nodes."""
        needed = [self._roots, nodes]
        while self._runner.reads_all_states and len(needed[-1]):
            parents = distinct(self.prefixes.parent[needed[-1]])
            needed.append(parents[parents >= len(self._roots)])
        self._slots.keep(self.prefixes.keep(np.concatenate(needed)))

    def _fill(self, nodes: Array, count: int) -> list[tuple[Array, Array]]:
        """Compute the nodes in parts, and return each part's `count` best continuations."""
        if not len(nodes):
            return []
        prefixes = self.prefixes
        slots = prefixes.assign_slots(nodes)
        self._slots.reserve(slots.start, slots.stop)
        sentence, subwords = prefixes.origin[nodes], prefixes.last_words[nodes, -1]
        longest = self._lengths[sentence].max()
        paths, places = self._paths(nodes), self._places[sentence, :longest]

        def fill(rows: slice) -> tuple[Array, Array]:
            filled = slice(slots.start + rows.start, slots.start + rows.stop)
            step = Step(filled, subwords[rows], paths[rows], places[rows])
            return self._slots.fill(step, count, _FIRST_SPELT)

        most = max(self._runner.rows_at_once * _SHORT // max(longest, _SHORT), 1)
        return self._workers.map(fill, self._workers.slices(len(nodes), _FEWEST_ROWS, most))

    def _paths(self, nodes: Array) -> Array:
        """Each node's slot, followed by the slots of the ancestors it reads, padded with -1."""
        lineage = self._lineage(nodes, whole=self._runner.reads_all_states)
        return np.where(lineage < len(self._roots), -1, self.prefixes.slot[lineage])

    def _lineage(self, nodes: Array, whole: bool = True) -> Array:
        """Each node and its parent, and if `whole` all its ancestors, padded with its root."""
        columns = [nodes, self.prefixes.parent[nodes]]
        while whole and columns[-1].max(initial=0) >= len(self._roots):
            columns.append(self.prefixes.parent[columns[-1]])
        return np.column_stack(columns)
