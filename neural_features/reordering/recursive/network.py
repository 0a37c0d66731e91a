"""The recursive network in training."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array
from neural_features.common.dropout import Dropout
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.expected_bleu import SentenceExamples
from neural_features.reordering.joins.levels import composed
from neural_features.reordering.recursive.examples import Contrasts, Forest, Verdicts
from neural_features.reordering.recursive.inputs import LEAF, LEAF_VECTORS, SEAM_WORDS, SPLIT_WORDS
from neural_features.reordering.recursive.options import RecursiveOptions
from neural_features.training.examples import training_and_held_out
from neural_features.training.loop import fit, start_torch
from smt import jackknifed_charts

_TYPES, _OUTPUTS = 3, 3
# In the margin loss, a derivation scores its merit plus this multiple of the decoder's total.
_SHARPNESS = 5.0
# The search meets nodes unlike any in the lists. Small merits keep it from being led astray there.
_SHRINKAGE = 0.1
_NODE_LOSS_WEIGHT = 10.0


class Recursive(nn.Module):
    """The loss has a margin term for each sentence, and two terms for each node.

    With S(d) for the score of derivation d and Δ(d) = margin × BLEU(d), the first term is

        max_d (S(d) - Δ(d)) - max_d (S(d) + Δ(d))

    Each maximum is softened to a log-sum-exp. The term is least when good derivations beat bad ones
    by their difference in Δ. The other terms are the likelihoods of a node's mistakes, as a Poisson
    count, and of the order of its word pairs.
    """

    def __init__(self, corpus: Corpus, options: RecursiveOptions) -> None:
        super().__init__()
        embedding, hidden = options.embedding, options.hidden
        self.source = nn.Parameter(0.3 * torch.randn(len(corpus.source_ids), embedding))
        self.target = nn.Parameter(0.3 * torch.randn(len(corpus.target_ids), embedding))
        self.leaf = nn.Linear(LEAF_VECTORS * embedding, hidden)
        # `join` and `split` have the outputs for a straight join, and then for an inverted one.
        self.join = nn.Linear(2 * hidden, 2 * hidden)
        self.is_recurrent = options.variant == "r2nn"
        if self.is_recurrent:
            self.split = nn.Linear(SPLIT_WORDS * embedding, 2 * hidden, bias=False)
            self.seam = nn.Linear(SEAM_WORDS * embedding, hidden, bias=False)
        self.output = nn.Parameter(torch.zeros(_TYPES * _OUTPUTS, hidden))
        self.dropout, self.margin = Dropout(options.dropout), options.margin

    def forward(self, forest: Forest, verdicts: Verdicts) -> Tensor:
        merits, log_mistakes, disorder = self.outputs(forest).unbind(1)
        nodes, starts = verdicts.nodes
        summed = functional.embedding_bag(nodes, merits[:, None], starts, mode="sum")[:, 0]
        scores = (_SHARPNESS * verdicts.totals).index_put(verdicts.place, summed, accumulate=True)
        gains = self.margin * verdicts.bleu
        ranking = ((scores - gains).logsumexp(1) - (scores + gains).logsumexp(1)).mean()

        words = functional.poisson_nll_loss(log_mistakes, verdicts.mistakes)
        wrong, right = verdicts.order
        logits = disorder[len(disorder) - len(wrong) :]
        entropies = wrong * functional.softplus(-logits) + right * functional.softplus(logits)
        order = entropies.sum() / (wrong + right).sum().clamp(min=1)
        return ranking + _SHRINKAGE * merits.square().mean() + _NODE_LOSS_WEIGHT * (words + order)

    def outputs(self, forest: Forest) -> Tensor:
        """V_t h for each node, where t is the node's type."""
        leaves = self._leaves(forest)
        inverted = forest.inverted.bool()[:, None].split(forest.sizes)
        inputs = self._recurrent_inputs(forest).split(forest.sizes) if self.is_recurrent else None

        def compose(level: int, children: Tensor) -> Tensor:
            if_straight, if_inverted = self.join(children).chunk(2, 1)
            sums = torch.where(inverted[level], if_inverted, if_straight)
            return (sums if inputs is None else sums + inputs[level]).tanh()

        vectors = composed(leaves, forest.children, forest.sizes, compose)
        types = functional.pad(forest.inverted, (len(leaves), 0), value=LEAF)
        rows = _TYPES * torch.arange(len(types), device=types.device) + types
        return (vectors @ self.output.T).view(-1, _OUTPUTS).index_select(0, rows).float()

    def _leaves(self, forest: Forest) -> Tensor:
        tables = self.source, self.target
        means = [
            functional.embedding_bag(words, table, starts)
            for (words, starts), table in zip(forest.phrases, tables, strict=True)
        ]
        words = map(_side_by_side, forest.leaf_words, tables)
        vectors: Tensor = self.leaf(self.dropout(torch.cat([*means, *words], 1))).tanh()
        return vectors

    def _recurrent_inputs(self, forest: Forest) -> Tensor:
        words, rows = forest.split_words
        by_type = self.split(self.dropout(_side_by_side(words, self.source)))
        halves = by_type.view(2 * len(words), self.seam.out_features)
        seams = self.seam(self.dropout(_side_by_side(forest.seam_words, self.target)))
        inputs: Tensor = halves.index_select(0, 2 * rows + forest.inverted) + seams
        return inputs


def _side_by_side(words: Tensor, table: Tensor) -> Tensor:
    return functional.embedding(words, table).flatten(1)


def train_recursive(corpus: Corpus, options: RecursiveOptions) -> dict[str, Array]:
    job = corpus.job
    lists = jackknifed_charts(job, options.sentences, options.nbest, options.derivations)
    contrasts, device = Contrasts(corpus, lists), start_torch(job.runtime)
    training, held_out = (
        SentenceExamples(rows, partial(contrasts.describe, device=device))
        for rows in training_and_held_out(len(contrasts))
    )
    network = Recursive(corpus, options)
    fit(network, training, held_out, options, job, device)
    return {name: value.numpy() for name, value in network.state_dict().items()}
