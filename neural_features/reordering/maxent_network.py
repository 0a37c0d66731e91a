"""The maximum-entropy reordering model in training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array, Trees
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.reordering.boundary_words import boundaries, hashed_features
from neural_features.reordering.joins.blocks import Sentences, edges_of_nodes
from neural_features.reordering.joins.levels import second_stage
from neural_features.reordering.joins.maxent import WEIGHTS, block_features
from neural_features.reordering.options import ReorderingOptions
from neural_features.reordering.transitions import (
    ORIENTATIONS,
    Transitions,
    forced_pairs,
    orientations,
)
from neural_features.training.examples import Table, held_out_by_sentence
from neural_features.training.loop import fit, start_torch
from smt import TrainingJob

_MOST_BUCKETS, _BUCKETS_PER_EXAMPLE = 1 << 19, 20


class MaxEnt(nn.Module):
    def __init__(self, buckets: int, classes: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(buckets, classes))

    def forward(self, features: Tensor, orientation: Tensor) -> Tensor:
        chosen = self.weights.index_select(0, features.flatten().long())
        return functional.cross_entropy(chosen.unflatten(0, features.shape).sum(1), orientation)


def train_maxent(corpus: Corpus, options: ReorderingOptions) -> dict[str, Array]:
    """Train one table of weights for the steps of a stack search, and one for a chart's joins."""
    sentence, steps = corpus.derivations(options.derivations)
    pairs, steps = forced_pairs(corpus.source, corpus.target, sentence, steps)

    owner, previous, current, _ = Transitions.of(pairs, sentence, steps)
    words, buckets = boundaries(pairs.source, pairs.target), _buckets(len(owner))
    features = hashed_features(words[previous], words[current], buckets)
    examples = owner, features, orientations(pairs.moves(previous, current))
    weights = {"weights": _fitted(MaxEnt(buckets, ORIENTATIONS), *examples, options, corpus.job)}

    trees = Trees.over_spans(pairs.start, pairs.stop, sentence, steps)
    if len(joins := trees.joins):
        edges, buckets = edges_of_nodes(pairs.target, trees), _buckets(len(joins))
        features = block_features(Sentences(corpus.source), joins, edges, buckets)
        examples = joins.sentence, features, joins.inverted.astype(np.int64)
        weights[WEIGHTS] = _fitted(MaxEnt(buckets, 2), *examples, options, second_stage(corpus.job))
    return weights


def _buckets(examples: int) -> int:
    return min(_MOST_BUCKETS, _BUCKETS_PER_EXAMPLE * examples)


def _fitted(
    network: MaxEnt,
    sentence: Array,
    features: Array,
    truth: Array,
    options: ReorderingOptions,
    job: TrainingJob,
) -> Array:
    device = start_torch(job.runtime)
    training, held_out = (
        Table([features[rows], truth[rows]], device) for rows in held_out_by_sentence(sentence)
    )
    fit(network, training, held_out, options, job, device)
    return network.weights.detach().numpy()
