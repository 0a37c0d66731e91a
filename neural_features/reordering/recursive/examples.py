"""The forced and decoded derivations that the recursive network learns from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from decoder import Array, Ragged, Trees
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.expected_bleu import Bags, bags, ranges
from neural_features.phrase_vectors.phrases import cut_out
from neural_features.reordering.joins.blocks import Sentences, edges_of_nodes, left_and_right
from neural_features.reordering.joins.levels import Levels, placed
from neural_features.reordering.recursive.inputs import seam_words, split_words, words_around
from neural_features.reordering.recursive.mistakes import References
from smt import ChartLists

# A forced derivation counts as at most this much better than the best decoded one. It often needs
# rare phrase pairs, and with its true BLEU it would teach the network to favour whatever is rare.
_MOST_LEAD = 0.05


class Forest(NamedTuple):
    """The trees of a batch of sentences. Its leaves come first, and then its joins by height."""

    phrases: list[Bags]  # This list and the next have the source side first.
    leaf_words: list[Tensor]
    split_words: list[Tensor]  # Distinct rows of words, and the row of each join.
    seam_words: Tensor
    children: Tensor  # In source order.
    inverted: Tensor
    sizes: list[int]


class Verdicts(NamedTuple):
    """How good the nodes and the derivations of a `Forest` are."""

    mistakes: Tensor  # By node.
    order: list[Tensor]  # The word pairs that each join puts in the wrong and the right order.
    nodes: Bags  # By derivation.
    place: tuple[Tensor, ...]  # Each derivation's row and column in `totals` and `bleu`.
    totals: Tensor
    bleu: Tensor


class Contrasts:
    """The derivations of all sentences. Options and derivations are numbered across the lists."""

    def __init__(self, corpus: Corpus, all_lists: Iterable[ChartLists]) -> None:
        self._source, self._sentences = corpus.source, Sentences(corpus.source)
        self._references = References(corpus)
        rows, columns, known = [], [], 0
        for lists in all_lists:
            options, steps = lists.batch.options, lists.derivations.options
            target, spans = corpus.target_ids.encode(options.target), (options.start, options.stop)
            mistakes = self._references.in_phrases(lists.pairs[options.sentence], *spans, target)
            sizes = np.bincount(lists.derivations.sentence, minlength=len(lists.pairs))
            rows.append((steps.with_values((known + steps.values).astype(np.int32)), target))
            columns.append((lists.pairs, sizes, lists.totals, _worth(lists), *spans, mistakes))
            known += len(options)
        self._steps, self._target = (Ragged.joined(*parts) for parts in zip(*rows, strict=True))
        self._pairs, sizes, self._totals, self._bleu, self._start, self._stop, self._mistakes = map(
            np.concatenate, zip(*columns, strict=True)
        )
        self._first_derivation = np.append(0, sizes.cumsum())

    def __len__(self) -> int:
        return len(self._pairs)

    def describe(self, sentences: Array, device: torch.device) -> tuple[Forest, Verdicts]:
        def tensors(*arrays: Array) -> list[Tensor]:
            return [placed(array, device) for array in arrays]

        lists = ranges(self._first_derivation, sentences)
        steps, pair = self._steps.take(lists.values), self._pairs[sentences][lists.rows]
        options, first, numbers = np.unique(steps.values, return_index=True, return_inverse=True)
        spans = pair[steps.rows[first]], self._start[options], self._stop[options]
        trees = Trees.over_spans(*spans[1:], pair, steps.with_values(numbers))
        levels, target = Levels.of(trees, len(options)), self._target.take(options)
        joins, edges = trees.joins.take(levels.order), edges_of_nodes(target, trees)
        seams = seam_words(joins, edges)
        forest = Forest(
            [bags(cut_out(self._source, *spans), device), bags(target, device)],
            tensors(words_around(self._sentences, *spans), edges[: len(options)]),
            tensors(*split_words(self._sentences, joins)),
            placed(seams, device),
            placed(levels.places[np.stack(left_and_right(joins), 1)], device),
            placed(joins.inverted, device),
            levels.sizes,
        )

        at_seams = self._references.at_seams(joins.sentence, seams)
        place = lists.rows, lists.positions
        totals = np.full((len(sentences), lists.lengths.max()), -np.inf, np.float32)
        bleu = np.zeros_like(totals)
        totals[place], bleu[place] = self._totals[lists.values], self._bleu[lists.values]
        return forest, Verdicts(
            placed(np.append(self._mistakes[options], at_seams).astype(np.float32), device),
            tensors(*self._references.in_order(joins)),
            bags(trees.nodes.with_values(levels.places[trees.nodes.values]), device),
            tuple(tensors(*place)),
            *tensors(totals, bleu),
        )


def _worth(lists: ChartLists) -> Array:
    """Each derivation's BLEU from 0 to 1, with the lead of the forced ones limited."""
    bleu, sentence = lists.bleu / 100, lists.derivations.sentence
    best_decoded = np.zeros(len(lists.pairs))
    np.maximum.at(best_decoded, sentence[~lists.forced], bleu[~lists.forced])
    worth: Array = np.minimum(bleu, best_decoded[sentence] + _MOST_LEAD)
    return worth
