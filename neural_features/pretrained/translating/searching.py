"""The pretrained network inside the search.

A word's subwords can change with what follows it, as "Haus" does before "-Tür". So a step spells
its whole hypothesis afresh, and its scores are the difference from the scores of its parent. The
steps of a translation thus add up to exactly the scores of its finished text.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decoder import Array, Batch, Extension, Ragged
from neural_features.pretrained.translating.finished import EXPECTED_COST
from neural_features.pretrained.translating.scorer import Scorer, Words
from neural_features.seq2seq.decoding.beam import best_chances

_KEY_WORDS = 3  # Hypotheses recombine if they end in the same words.


class _Hypothesis(NamedTuple):
    sentence: int
    words: tuple[int, ...]  # Ids of the batch.
    is_final: bool


class Search:
    """The hypotheses of one batch. Those with the same words share a handle."""

    def __init__(self, scorer: Scorer, batch: Batch) -> None:
        self._scorer, self._options = scorer, batch.options
        self._sources: Sequence[Words] = list(map(tuple, batch.source.sentences()))
        self._phrases = list(map(tuple, batch.options.target.ids.tolist()))
        self._states = scorer.states(self._sources)
        self._handles: dict[_Hypothesis, int] = {}
        # For each handle: the hypothesis, its scores, and the node of its last subword.
        self._live: dict[int, tuple[_Hypothesis, Array, int]] = {}
        self._count = 0
        self.starts = self._scored([_Hypothesis(n, (), False) for n in range(len(batch.source))])

    def estimate(self, options: Array) -> Array:
        """Score each subword by its best log probability at any step of the greedy translation."""
        subwords = self._scorer.network.subwords
        phrases = map(" ".join, self._options.target.take(options).sentences())
        ids = Ragged.of(subwords.targets(list(phrases)))
        scores = np.full(len(ids.values), -EXPECTED_COST)
        if subwords.reads_source:
            chances = best_chances(self._scorer.states(self._sources))
            scores = chances[self._options.sentence[options][ids.rows], ids.values]
        parts = scores, np.ones(len(scores)), ids.values == subwords.unknown
        return ids.with_values(np.column_stack(parts)).sums()

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        before = [self._live[parent] for parent in parents.tolist()]
        extended = [
            _Hypothesis(parent.sentence, parent.words + self._phrases[option], final)
            for (parent, _, _), option, final in zip(
                before, options.tolist(), is_final.tolist(), strict=True
            )
        ]
        handles = self._scored(extended)
        scores = np.array([self._live[handle][1] for handle in handles.tolist()])
        scores -= np.array([of_parent for _, of_parent, _ in before])
        keys = [((-1,) * _KEY_WORDS + words)[-_KEY_WORDS:] for _, words, _ in extended]
        return Extension(scores, handles, np.array(keys))

    def keep(self, handles: Array) -> None:
        self._live = {handle: self._live[handle] for handle in handles.tolist()}
        self._handles = {hypothesis: handle for handle, (hypothesis, _, _) in self._live.items()}
        self._states.keep(np.array([node for _, _, node in self._live.values()], int))

    def _scored(self, hypotheses: Sequence[_Hypothesis]) -> Array:
        """The handles of these hypotheses. The network scores those that are new."""
        new = [item for item in dict.fromkeys(hypotheses) if item not in self._handles]
        spelling = self._options.target.words.__getitem__
        pairs = [(self._sources[item.sentence], tuple(map(spelling, item.words))) for item in new]
        subwords, scores = self._scorer.encoded(pairs, np.array([item.is_final for item in new]))
        starts = self._states.starts[[item.sentence for item in new]]
        paths = self._states.paths(starts, Ragged.of(subwords))
        scores[:, 0] += paths.with_values(self._states.scores(paths.values)).sums()
        for item, of_item, start, path in zip(new, scores, starts, paths.tolist(), strict=True):
            self._handles[item] = self._count
            self._live[self._count] = item, of_item, path[-1] if path else start
            self._count += 1
        return np.array([self._handles[item] for item in hypotheses], int)
