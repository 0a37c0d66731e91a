"""The last stage of training, for methods whose loss is over whole translations."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from decoder import Ragged
from neural_features.common.contexts import with_end
from neural_features.seq2seq.learning.examples import DirectedPairs
from neural_features.seq2seq.learning.snapshot import Snapshot
from neural_features.seq2seq.methods.encoding import Direction, without_companions
from neural_features.seq2seq.methods.seams import SequenceObjective
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import Options
from neural_features.training.loop import Regime, fit
from neural_features.training.muon import Muon
from smt import TrainingJob

_EPOCHS, _TRANSLATIONS = 2, 4
_RATE_SHARE = 0.1  # Of the first stage's learning rate.


def fit_sequences(
    network: Network,
    examples: tuple[DirectedPairs, DirectedPairs],
    options: Options,
    job: TrainingJob,
    device: torch.device,
    regime: Regime,
) -> float:
    """Go on training with the sequence objectives beside the likelihood. Keeps the last epoch."""
    trained = _WithObjectives(network, options, job)
    rate = _RATE_SHARE * options.learning_rate
    regime = replace(
        regime,
        optimiser=partial(Muon, layers=network.body),
        averaged_epochs=1,
        rows_per_part=None,
        early_epochs=_EPOCHS - 1,
        before_epoch=lambda _: trained.pack(),
    )
    job.checkpoints.mkdir(exist_ok=True)
    job = replace(job, checkpoints=job.checkpoints / "sequences")
    options = options.changed(epochs=_EPOCHS, learning_rate=rate)
    return fit(trained, *examples, options, job, device, regime=regime)


class _Candidates(NamedTuple):
    counts: list[int]  # Of each sentence's translations.
    pairs: Direction
    words: list[tuple[list[str], list[str], list[str]]]  # Source, reference and translation.


class _WithObjectives(nn.Module):
    def __init__(self, network: Network, options: Options, job: TrainingJob) -> None:
        super().__init__()
        self.network, self._options, self._folder = network, options, job.folder
        self._objectives: list[SequenceObjective] = network.methods.of(SequenceObjective)
        self.learnt = nn.ParameterList(
            torch.tensor([*method.first_parameters]) for method in self._objectives
        )

    def pack(self) -> None:
        """Translations come from the weights at the start of the epoch."""
        self._snapshot = Snapshot(self.network, self._options, self._folder)

    def forward(self, pairs: Direction, reverse: bool = False) -> Tensor:
        loss: Tensor = self.network(pairs, reverse)
        if reverse or not self.training:
            return loss
        counts, candidates, words = self._candidates(pairs)
        by_subword, lengths = (
            self.network.log_probabilities(candidates),
            candidates.predicted.lengths,
        )
        log_p = torch.stack([part.sum() for part in by_subword.split(lengths.tolist())])
        for method, parameters in zip(self._objectives, self.learnt, strict=True):
            features = log_p.new_tensor([method.features(*texts) for texts in words])
            by_sentence = zip(log_p.split(counts), features.split(counts), strict=True)
            loss = loss + sum(method.loss(*rows, parameters) for rows in by_sentence) / len(counts)
        return loss

    def _candidates(self, pairs: Direction) -> _Candidates:
        open_ended = Ragged.of(row[:-1] for row in pairs.given.tolist())
        found, spell = self._snapshot.search(open_ended, _TRANSLATIONS), self.network.subwords.words
        counts = list(map(len, found))
        sentence = np.repeat(np.arange(len(found)), counts)
        outputs = Ragged.of(
            (finished.subwords for finished in chain.from_iterable(found)), np.int64
        )
        sides = (
            without_companions(pairs.given).take(sentence),
            pairs.predicted.take(sentence),
            outputs,
        )
        words = [
            (spell(source), spell(reference), spell(output))
            for source, reference, output in zip(*(side.tolist() for side in sides), strict=True)
        ]
        return _Candidates(counts, Direction(pairs.given.take(sentence), with_end(outputs)), words)
