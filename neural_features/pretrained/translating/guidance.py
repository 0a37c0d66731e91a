"""Steering the network's beam search by the phrase-based n-best list.

The network knows the language, and the list has the user's wording. So each next subword is drawn
from a mixture of the network and an n-gram model of the sentence's own list:

    p(y | history) = (1 - g) p_network(y | history) + g p_list(y | last three subwords)

A term that the network would never write then costs little, and where the list has no good way to
go on, the network finds one. Stahlberg et al. (2017) steer by the n-grams of a lattice likewise.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from decoder import Array
from neural_features.pretrained.translating.states import States
from neural_features.seq2seq.decoding.beam import Guided

_HISTORY = 3
_START = (-1,) * _HISTORY
_RANK_EXPONENT = 0.5  # A translation counts by its rank to the power of minus this.
_BACKOFF = 0.3  # The count that a shorter history gets, where the whole list has a count of 1.


class _ListModel:
    """An interpolated n-gram model of one list, over just the subwords that the list has."""

    def __init__(self, translations: Sequence[Sequence[int]]) -> None:
        weights = np.arange(1, len(translations) + 1) ** -_RANK_EXPONENT
        self.subwords = np.unique(np.concatenate(translations))
        self._counts = defaultdict[tuple[int, ...], Array](lambda: np.zeros(len(self.subwords)))
        # The translations of a list have most of their n-grams in common.
        ngrams = defaultdict[tuple[int, ...], float](float)
        for ids, weight in zip(translations, (weights / weights.sum()).tolist(), strict=True):
            padded = (*_START, *ids)
            for position in range(len(ids)):
                ngrams[padded[position : position + _HISTORY + 1]] += weight
        columns = {subword: column for column, subword in enumerate(self.subwords.tolist())}
        for ngram, count in ngrams.items():
            for first in range(_HISTORY + 1):
                self._counts[ngram[first:-1]][columns[ngram[-1]]] += count

    def probabilities(self, written: Sequence[int]) -> Array:
        history = (*_START, *written)
        shares: Array = self._counts[()] / self._counts[()].sum()
        for length in range(1, _HISTORY + 1):
            if (counts := self._counts.get(history[-length:])) is None:
                break
            shares = (counts + _BACKOFF * shares) / (counts.sum() + _BACKOFF)
        return shares


class Guide:
    """`lists` has each sentence's translations as subwords with their end, best first."""

    def __init__(self, lists: Sequence[Sequence[Sequence[int]]], share: float) -> None:
        self._models, self._share = list(map(_ListModel, lists)), share

    def steering(self, states: States) -> Guided:
        def continuations(
            nodes: Array, count: int, sentence: Array, written: Array
        ) -> tuple[Array, Array]:
            return states.best_of(self(states.log_probabilities(nodes), sentence, written), count)

        return continuations

    def __call__(self, predictions: Tensor, sentence: Array, written: Array) -> Tensor:
        models = [self._models[number] for number in sentence.tolist()]
        shares = map(_ListModel.probabilities, models, written[:, -_HISTORY:].tolist())
        rows = np.repeat(np.arange(len(models)), [len(model.subwords) for model in models])
        subwords = np.concatenate([model.subwords for model in models])
        *cells, of_list = (
            torch.from_numpy(array).to(predictions.device)
            for array in (rows, subwords, np.log(self._share * np.concatenate(list(shares))))
        )
        predictions += math.log1p(-self._share)
        return predictions.index_put_(
            tuple(cells), predictions[tuple(cells)].logaddexp(of_list.float())
        )
