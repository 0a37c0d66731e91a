"""The RAE reordering model in training."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array, Ragged
from neural_features.common.dropout import Dropout
from neural_features.phrase_vectors.autoencoder import RecursiveAutoencoder
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.expected_bleu import ListBatch, ListExamples, Lists
from neural_features.phrase_vectors.phrases import distinct_rows, padded
from neural_features.phrase_vectors.word_vectors import pretrained
from neural_features.reordering.joins.rae_network import train_rae_joins
from neural_features.reordering.options import RaeOptions
from neural_features.reordering.transitions import (
    MOVES,
    ORIENTATIONS,
    Pairs,
    Transitions,
    forced_transitions,
)
from neural_features.training.examples import held_out_by_sentence
from neural_features.training.loop import fit, start_torch
from smt import ScoredLists

# The padded words of distinct phrases, and the rows of each transition's previous and current
# phrase.
Phrases = tuple[Tensor, Tensor]

# A training step draws one forced transition for every this many transitions of its n-best lists.
_LISTED_PER_FORCED = 8


class RaeReordering(nn.Module):
    """The loss of Li et al. (2013), with a term for expected BLEU added.

        α E_rec + (1 - α) (-log p(o | f', e', f, e) + λ (1 - expected BLEU))

    The outputs are the logits of the orientations, and then the merit of each move.
    """

    def __init__(self, source: Tensor, target: Tensor, options: RaeOptions) -> None:
        super().__init__()
        self.source, self.target = RecursiveAutoencoder(source), RecursiveAutoencoder(target)
        self.first = nn.Linear(4 * options.embedding, options.hidden)
        self.output = nn.Linear(options.hidden, ORIENTATIONS + MOVES)
        self.dropout, self.options = Dropout(options.dropout), options
        nn.init.normal_(self.first.weight, std=0.3)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(
        self, source: Phrases, target: Phrases, moves: Tensor, forced: int, lists: ListBatch
    ) -> Tensor:
        """The first `forced` transitions come from forced derivations, the rest from `lists`."""
        (f, f_error), (e, e_error) = self.source(source[0]), self.target(target[0])
        sides = [
            self.dropout(vectors).index_select(0, rows.flatten()).view(len(moves), -1)
            for vectors, rows in ((f, source[1]), (e, target[1]))
        ]
        outputs = self.output(self.first(torch.cat(sides, 1)).tanh()).float()
        truth = moves[:forced].clamp(max=ORIENTATIONS - 1)
        entropy = functional.cross_entropy(outputs[:forced, :ORIENTATIONS], truth)
        merits = outputs[forced:].gather(1, ORIENTATIONS + moves[forced:, None])[:, 0]
        task = entropy + self.options.bleu_weight * lists.loss(merits)
        return torch.lerp(task, f_error + e_error, self.options.reconstruction)


class TransitionTable:
    """All transitions of training. A phrase that recurs within a batch is encoded only once."""

    def __init__(self, parts: Sequence[tuple[Pairs, Array]], device: torch.device) -> None:
        """Each part has pairs, and the previous and current row of each of its transitions."""
        self._device, self._sides = device, []
        self._moves = np.concatenate(
            [pairs.moves(*rows.T).astype(np.int8) for pairs, rows in parts]
        )
        firsts = np.cumsum([0, *(len(pairs.start) for pairs, _ in parts)]).tolist()
        self._pairs = np.concatenate(
            [rows + first for (_, rows), first in zip(parts, firsts, strict=False)]
        )
        for side in ([pairs.source for pairs, _ in parts], [pairs.target for pairs, _ in parts]):
            words = padded(Ragged.joined(*side))
            first, numbers = distinct_rows(words)
            self._sides.append((words[first], numbers.astype(np.int32)))

    def inputs(self, forced: Array, listed: Array) -> list[Phrases | Tensor | int]:
        drawn = torch.randint(len(forced), (1 + len(listed) // _LISTED_PER_FORCED,)).numpy()
        rows, phrases = np.append(forced[drawn], listed), []
        for words, numbers in self._sides:
            used, places = self._placed(numbers[self._pairs[rows]]).unique(return_inverse=True)
            phrases.append((self._placed(words[used.cpu().numpy()]), places))
        return [*phrases, self._placed(self._moves[rows]).long(), len(drawn)]

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def train_rae(corpus: Corpus, options: RaeOptions) -> dict[str, Array]:
    parts = []

    def note(pairs: Pairs, transitions: Transitions) -> tuple[Array, Ragged]:
        parts.append(
            (pairs, np.stack([transitions.previous, transitions.current], 1, dtype=np.int32))
        )
        return transitions.sentence, transitions.taken

    def find_transitions(lists: ScoredLists) -> tuple[Array, Ragged]:
        pairs = Pairs.in_batch(lists.batch, corpus.source_ids, corpus.target_ids)
        steps = lists.derivations
        return note(pairs, Transitions.of(pairs, steps.sentence, steps.options))

    lists = Lists.of(corpus.job, options, find_transitions)
    derivations = corpus.derivations(options.derivations)
    sentence, _ = note(*forced_transitions(corpus.source, corpus.target, *derivations))
    vectors = pretrained(corpus, options.embedding)
    device = start_torch(corpus.job.runtime)
    table = TransitionTable(parts, device)
    parts.clear()
    training, held_out = (
        ListExamples(lists, rows, partial(table.inputs, lists.first_event[-1] + forced), device)
        for rows, forced in zip(lists.split(), held_out_by_sentence(sentence), strict=True)
    )
    network = RaeReordering(*vectors, options)
    fit(network, training, held_out, options, corpus.job, device)
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    return weights | train_rae_joins(corpus, options, weights, derivations)
