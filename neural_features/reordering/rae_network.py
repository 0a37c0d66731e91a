"""The RAE reordering model in training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array
from neural_features.dropout import Dropout
from neural_features.examples import Table, held_out_by_sentence
from neural_features.phrase_vectors.autoencoder import RecursiveAutoencoder
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.phrases import distinct_rows, padded
from neural_features.phrase_vectors.word_vectors import pretrained
from neural_features.reordering.options import RaeOptions
from neural_features.reordering.transitions import ORIENTATIONS, transitions_of
from neural_features.training import fit, start_torch

Phrases = tuple[Tensor, Tensor]  # Padded words, and the previous and current row of each example.


class RaeReordering(nn.Module):
    """α E_rec - (1 - α) log p(o | f', e', f, e)."""

    def __init__(self, source: Tensor, target: Tensor, options: RaeOptions) -> None:
        super().__init__()
        self.source, self.target = RecursiveAutoencoder(source), RecursiveAutoencoder(target)
        self.first = nn.Linear(4 * options.embedding, options.hidden)
        self.output = nn.Linear(options.hidden, ORIENTATIONS)
        self.dropout, self.alpha = Dropout(options.dropout), options.reconstruction
        nn.init.normal_(self.first.weight, std=0.3)

    def scores(self, source: Phrases, target: Phrases) -> tuple[Tensor, Tensor]:
        """The logits, and the reconstruction error."""
        (f, f_error), (e, e_error) = self.source(source[0]), self.target(target[0])
        vectors = torch.cat(
            [functional.embedding(source[1], f), functional.embedding(target[1], e)], 1
        )
        hidden = self.first(self.dropout(vectors.flatten(1))).tanh()
        return self.output(hidden).float(), f_error + e_error

    def forward(self, source: Phrases, target: Phrases, orientation: Tensor) -> Tensor:
        logits, error = self.scores(source, target)
        return self.alpha * error + (1 - self.alpha) * functional.cross_entropy(logits, orientation)


class TransitionTable(Table):
    """Frequent phrases come many times in a batch, and are encoded once."""

    def __init__(self, columns: list[Array], phrases: list[Array], device: torch.device) -> None:
        super().__init__(columns, device)
        self._phrases = [torch.from_numpy(words).to(device) for words in phrases]

    def take(self, rows: Tensor) -> list[Phrases | Tensor]:
        *sides, orientation = super().take(rows)
        used = (side.unique(return_inverse=True) for side in sides)
        return [
            *((words[own[0]], own[1]) for words, own in zip(self._phrases, used, strict=True)),
            orientation,
        ]


def train_rae(corpus: Corpus, options: RaeOptions) -> dict[str, Array]:
    derivations = corpus.derivations(options.derivations)
    pairs, (sentence, previous, current) = transitions_of(
        corpus.source, corpus.target, *derivations
    )
    phrases, columns = [], []
    for words in map(padded, (pairs.source, pairs.target)):
        first, numbers = distinct_rows(words)
        phrases.append(words[first])
        columns.append(np.column_stack([numbers[previous], numbers[current]]))
    columns.append(pairs.orientations(previous, current))
    vectors = pretrained(corpus, options.embedding)
    device = start_torch(corpus.job.runtime)
    training, held_out = (
        TransitionTable([column[rows] for column in columns], phrases, device)
        for rows in held_out_by_sentence(sentence)
    )
    network = RaeReordering(*vectors, options)
    fit(network, training, held_out, options, corpus.job, device)
    return {name: value.numpy() for name, value in network.state_dict().items()}
