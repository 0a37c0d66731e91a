"""Training the continuous-space phrase translation model for expected BLEU."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array, Ragged
from neural_features.examples import training_and_held_out
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.options import VectorOptions
from neural_features.phrase_vectors.phrases import joined
from neural_features.phrase_vectors.word_vectors import pretrained
from neural_features.training import fit, start_torch
from smt import ScoredLists, jackknifed_lists

Bags = tuple[Tensor, Tensor]  # Values, and where each bag starts.


class Lists(NamedTuple):
    """Each sentence has its own phrase pairs, and its translations count them from its first."""

    source: Ragged
    target: Ragged
    pairs: Ragged  # By sentence: rows of the two above.
    steps: Ragged
    translations: Ragged  # By sentence: rows of `steps`, `totals` and `bleu`.
    totals: Array
    bleu: Array


class Cptm(nn.Module):
    """1 - Σ_E p(E) BLEU(E) in each list, where p(E) ∝ exp(total(E) + Σ_{(f, e) in E} y_f · y_e)."""

    def __init__(self, source: Tensor, target: Tensor) -> None:
        super().__init__()
        self.source, self.target = nn.Parameter(source.clone()), nn.Parameter(target.clone())
        self.second = nn.Parameter(torch.eye(source.shape[1]))

    def forward(
        self, source: Bags, target: Bags, steps: Bags, place: Bags, totals: Tensor, bleu: Tensor
    ) -> Tensor:
        pairs = (self._projected(self.source, source) * self._projected(self.target, target)).sum(1)
        added = functional.embedding_bag(steps[0], pairs.float()[:, None], steps[1], mode="sum")
        scores = totals.index_put(place, added[:, 0], accumulate=True)
        return 1 - (scores.softmax(1) * bleu).sum(1).mean()

    def _projected(self, words: Tensor, phrases: Bags) -> Tensor:
        first = functional.embedding_bag(phrases[0], words, phrases[1]).tanh()
        return functional.linear(first, self.second).tanh()


class ListExamples:
    """An example is a sentence with its translations."""

    def __init__(self, lists: Lists, sentences: Array, device: torch.device) -> None:
        self._lists, self._sentences, self._device = lists, torch.from_numpy(sentences), device

    def __len__(self) -> int:
        return len(self._sentences)

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        order = torch.randperm if shuffled else torch.arange
        return list(self._sentences[order(len(self))].split(size))

    def take(self, rows: Tensor) -> list[Bags | Tensor]:
        lists = self._lists
        pairs, translations = lists.pairs.take(rows.numpy()), lists.translations.take(rows.numpy())
        place = translations.rows, translations.positions
        steps = lists.steps.take(translations.values)
        steps = steps.with_values(steps.values + pairs.offsets[place[0]][steps.rows])
        bags = lists.source.take(pairs.values), lists.target.take(pairs.values), steps
        totals = np.full((len(rows), translations.lengths.max()), -np.inf, np.float32)
        bleu = np.zeros_like(totals)
        totals[place], bleu[place] = (
            own[translations.values] for own in (lists.totals, lists.bleu)
        )
        return [
            *((self._placed(bag.values).long(), self._placed(bag.offsets[:-1])) for bag in bags),
            (self._placed(place[0]), self._placed(place[1])),
            self._placed(totals),
            self._placed(bleu),
        ]

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def gathered(corpus: Corpus, batches: Iterable[ScoredLists], sharpness: float) -> Lists:
    ragged, flat = [], []
    for batch, derivations, totals, bleu in batches:
        options, steps, count = batch.options, derivations.options, len(batch.source)
        # A copied word has no score, so it gets an empty phrase, whose vector is zero.
        source = corpus.source_ids.encode(batch.source_phrases())
        kept = ~options.copied[source.rows]
        source = Ragged(source.values[kept], np.append(0, kept.cumsum())[source.offsets])
        first_pair = np.searchsorted(options.sentence, options.sentence)
        own_steps = steps.with_values((steps.values - first_pair[steps.values]).astype(np.int32))
        ragged.append((source, corpus.target_ids.encode(options.target), own_steps))
        sizes = (
            np.bincount(own, minlength=count) for own in (options.sentence, derivations.sentence)
        )
        flat.append((*sizes, sharpness * totals, bleu / 100))
    source, target, steps = map(joined, zip(*ragged, strict=True))
    pairs, translations, totals, bleu = map(np.concatenate, zip(*flat, strict=True))
    return Lists(source, target, _runs(pairs), steps, _runs(translations), totals, bleu)


def _runs(lengths: Array) -> Ragged:
    return Ragged(np.arange(lengths.sum()), np.append(0, lengths.cumsum()))


def train_cptm(
    corpus: Corpus, options: VectorOptions, sentences: int, nbest: int, sharpness: float
) -> dict[str, Array]:
    lists = gathered(corpus, jackknifed_lists(corpus.job, sentences, nbest), sharpness)
    network = Cptm(*pretrained(corpus, options.embedding))
    device = start_torch(corpus.job.runtime)
    training, held_out = (
        ListExamples(lists, rows, device) for rows in training_and_held_out(len(lists.pairs))
    )
    fit(network, training, held_out, options, corpus.job, device)
    return {name: value.numpy() for name, value in network.state_dict().items()}
