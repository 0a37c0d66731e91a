"""Training a score for expected BLEU on n-best lists (Gao et al. 2014; Auli et al. 2014).

A network scores events, such as phrase pairs, and a translation's score is the sum over its events.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from decoder import Array, Ragged
from neural_features.phrase_vectors.options import SHARPNESS, ListOptions
from neural_features.training.examples import training_and_held_out
from smt import ScoredLists, TrainingJob, jackknifed_lists

Bags = tuple[Tensor, Tensor]  # The values of all bags, and the index where each bag starts.
# Gives the sentence of each event, in ascending order, and the events of each translation.
EventFinder = Callable[[ScoredLists], tuple[Array, Ragged]]


class Lists(NamedTuple):
    """The n-best lists of all sentences. Events and translations are numbered across the lists."""

    first_event: Array  # For each sentence, the number of its first event.
    first_translation: Array  # For each sentence, the number of its first translation.
    events: Ragged  # Each translation's events, counted from its sentence's first event.
    totals: Array
    bleu: Array

    @classmethod
    def of(cls, job: TrainingJob, options: ListOptions, find_events: EventFinder) -> "Lists":
        events, flat = [], []
        for lists in jackknifed_lists(job, options.sentences, options.nbest):
            sentence, taken = find_events(lists)
            within = np.arange(len(sentence)) - np.searchsorted(sentence, sentence)
            events.append(taken.with_values(within.astype(np.int32)[taken.values]))
            owners = sentence, lists.derivations.sentence
            sizes = (np.bincount(owner, minlength=len(lists.batch.source)) for owner in owners)
            flat.append((*sizes, SHARPNESS * lists.totals, lists.bleu / 100))
        counts, lengths, totals, bleu = map(np.concatenate, zip(*flat, strict=True))
        firsts = np.append(0, counts.cumsum()), np.append(0, lengths.cumsum())
        return cls(*firsts, Ragged.joined(*events), totals, bleu)

    def split(self) -> tuple[Array, Array]:
        return training_and_held_out(len(self.first_event) - 1)


class ListBatch(NamedTuple):
    events: Bags
    place: tuple[Tensor, Tensor]  # Each translation's row and column in `totals` and `bleu`.
    totals: Tensor
    bleu: Tensor

    def loss(self, scores: Tensor) -> Tensor:
        """1 - Σ_E p(E) BLEU(E) in each list, where p(E) ∝ exp(total(E) + its events' scores)."""
        events, starts = self.events
        added = functional.embedding_bag(events, scores.float()[:, None], starts, mode="sum")
        totals = self.totals.index_put(self.place, added[:, 0], accumulate=True)
        return 1 - (totals.softmax(1) * self.bleu).sum(1).mean()


class SentenceExamples:
    """An example is a sentence. `describe` gives the arguments of the loss for some sentences."""

    def __init__(self, sentences: Array, describe: Callable[[Array], Sequence[Any]]) -> None:
        self._sentences, self._describe = torch.from_numpy(sentences), describe

    def __len__(self) -> int:
        return len(self._sentences)

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        order = torch.randperm if shuffled else torch.arange
        return list(self._sentences[order(len(self))].split(size))

    def take(self, rows: Tensor) -> Sequence[Any]:
        return self._describe(rows.numpy())


class ListExamples(SentenceExamples):
    """An example is a sentence with its translations. `inputs` describes events to the network."""

    def __init__(
        self,
        lists: Lists,
        sentences: Array,
        inputs: Callable[[Array], Sequence[Any]],
        device: torch.device,
    ) -> None:
        self._lists, self._inputs, self._device = lists, inputs, device
        super().__init__(sentences, self._describe_lists)

    def _describe_lists(self, rows: Array) -> list[Any]:
        lists, device = self._lists, self._device
        events = ranges(lists.first_event, rows)
        translations = ranges(lists.first_translation, rows)
        place = translations.rows, translations.positions
        taken = lists.events.take(translations.values)
        taken = taken.with_values(taken.values + events.offsets[place[0]][taken.rows])
        totals = np.full((len(rows), translations.lengths.max()), -np.inf, np.float32)
        bleu = np.zeros_like(totals)
        totals[place] = lists.totals[translations.values]
        bleu[place] = lists.bleu[translations.values]
        row, column, *scores = (
            torch.from_numpy(array).to(device) for array in (*place, totals, bleu)
        )
        return [
            *self._inputs(events.values),
            ListBatch(bags(taken, device), (row, column), *scores),
        ]


def bags(rows: Ragged, device: torch.device) -> Bags:
    values, starts = torch.from_numpy(rows.values), torch.from_numpy(rows.offsets[:-1])
    return values.to(device).long(), starts.to(device)


def ranges(firsts: Array, rows: Array) -> Ragged:
    lengths = firsts[rows + 1] - firsts[rows]
    offsets = np.append(0, lengths.cumsum())
    return Ragged(np.arange(offsets[-1]) + np.repeat(firsts[rows] - offsets[:-1], lengths), offsets)
