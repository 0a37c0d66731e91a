"""The neural model of joins in training. It starts from the trained model of steps."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array, Ragged, Trees
from neural_features.common.dropout import Dropout
from neural_features.common.placement import Workers
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.encoding import PhraseEncoder
from neural_features.phrase_vectors.expected_bleu import SentenceExamples
from neural_features.reordering.joins.blocks import left_and_right
from neural_features.reordering.joins.levels import Levels, composed, placed, second_stage
from neural_features.reordering.joins.rae import PREFIX
from neural_features.reordering.options import RaeOptions
from neural_features.reordering.transitions import forced_pairs
from neural_features.training.examples import training_and_held_out
from neural_features.training.loop import fit, start_torch

_SIDES = ("source", "target")


class BlockAutoencoder(nn.Module):
    """Merges the vectors of two blocks, as `RecursiveAutoencoder` merges those within a phrase."""

    def __init__(self, weights: Mapping[str, Array], side: str, width: int) -> None:
        super().__init__()
        self.encoder, self.decoder = nn.Linear(2 * width, width), nn.Linear(width, 2 * width)
        self.load_state_dict(
            {key: torch.tensor(weights[f"{side}.{key}"]) for key in self.state_dict()}
        )

    def forward(self, leaves: Tensor, children: Tensor, sizes: list[int]) -> tuple[Tensor, Tensor]:
        """Return the vectors of all nodes, and the summed reconstruction error."""
        vectors = composed(
            leaves,
            children,
            sizes,
            lambda _, pairs: functional.normalize(self.encoder(pairs).tanh().float()),
        )
        rebuilt = self.decoder(vectors[len(leaves) :]).tanh()
        differences = rebuilt - functional.embedding(children, vectors).flatten(1)
        return vectors, differences.square().sum() / 2


class RaeJoinsNetwork(nn.Module):
    """α E_rec + (1 - α) (-log p(order | f1, f2, e1, e2)), for each join (Li et al. 2013)."""

    def __init__(self, weights: Mapping[str, Array], options: RaeOptions) -> None:
        super().__init__()
        self.source, self.target = (
            BlockAutoencoder(weights, side, options.embedding) for side in _SIDES
        )
        self.first = nn.Linear(4 * options.embedding, options.hidden)
        self.output = nn.Linear(options.hidden, 2)
        self.dropout, self.alpha = Dropout(options.dropout), options.reconstruction
        nn.init.normal_(self.first.weight, std=0.3)

    def forward(
        self,
        source: Tensor,
        target: Tensor,
        in_source: Tensor,
        in_target: Tensor,
        inverted: Tensor,
        sizes: list[int],
    ) -> Tensor:
        """`in_source` and `in_target` have each join's two parts, in that language's order."""
        f, f_error = self.source(source, in_source, sizes)
        e, e_error = self.target(target, in_target, sizes)
        blocks = [functional.embedding(in_source, self.dropout(side)).flatten(1) for side in (f, e)]
        logits = self.output(self.first(torch.cat(blocks, 1)).tanh()).float()
        entropy = functional.cross_entropy(logits, inverted, reduction="sum")
        return torch.lerp(entropy, f_error + e_error, self.alpha) / max(len(inverted), 1)


def train_rae_joins(
    corpus: Corpus,
    options: RaeOptions,
    weights: Mapping[str, Array],
    derivations: tuple[Array, Ragged],
) -> dict[str, Array]:
    """`derivations` are forced ones, of which each sentence pair's best is used."""
    sentence, best = np.unique(derivations[0], return_index=True)
    pairs, steps = forced_pairs(corpus.source, corpus.target, sentence, derivations[1].take(best))
    workers, device = Workers(corpus.job.runtime.threads), start_torch(corpus.job.runtime)
    encoders = [PhraseEncoder(weights, side, workers) for side in _SIDES]

    def describe(rows: Array) -> Sequence[object]:
        taken = steps.take(rows)
        used, numbered = taken.values, taken.with_values(np.arange(len(taken.values)))
        trees = Trees.over_spans(pairs.start[used], pairs.stop[used], rows, numbered)
        levels = Levels.of(trees, len(used))
        joins = trees.joins.take(levels.order).renumbered(levels.places)
        arrays = [
            *(encode(side.take(used)) for encode, side in zip(encoders, pairs[:2], strict=True)),
            np.stack(left_and_right(joins), 1),
            np.stack([joins.first, joins.second], 1),
            joins.inverted,
        ]
        return [*(placed(array, device) for array in arrays), levels.sizes]

    training, held_out = (
        SentenceExamples(rows, describe) for rows in training_and_held_out(len(sentence))
    )
    network = RaeJoinsNetwork(weights, options)
    fit(network, training, held_out, options, second_stage(corpus.job), device)
    return {PREFIX + name: value.numpy() for name, value in network.state_dict().items()}
