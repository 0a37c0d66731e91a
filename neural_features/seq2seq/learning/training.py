"""Training the encoder-decoder, from a job to its files."""

import logging
import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from decoder import Array, Text
from neural_features.common.orientation import Orientation
from neural_features.seq2seq import stored
from neural_features.seq2seq.learning.curriculum import Curriculum
from neural_features.seq2seq.learning.examples import DirectedPairs, Directions
from neural_features.seq2seq.learning.schedule import early_epochs, enter_phase, epochs_for
from neural_features.seq2seq.learning.sequence_level import fit_sequences
from neural_features.seq2seq.methods import seams
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.subwords import Subwords
from neural_features.training.loop import Regime, fit, start_torch
from neural_features.training.muon import Muon
from smt import TrainingJob

logger = logging.getLogger(__name__)


def train_seq2seq(job: TrainingJob, options: Options, orientation: Orientation) -> float:
    """Train and save the network, and return its held-out perplexity per subword."""
    job, device = _turned(job, orientation), start_torch(job.runtime)
    assert job.source is not None
    subwords = Subwords.learn(job.source, job.target, options.merges)
    network = Network(subwords, options, Methods(options, subwords))
    curriculum = Curriculum(job, network, options)
    is_packed = options.architecture != "rnn"
    pads, whole = not (is_packed and device.type == "cpu"), curriculum.directions(curriculum.pairs)
    _initialise(network, whole)
    training, held_out = curriculum.training(whole, pads), curriculum.held_out(whole, pads)
    del whole
    epochs = epochs_for(options, len(training))
    options = options.changed(epochs=epochs)

    def before_epoch(done: int) -> None:
        curriculum.done = done / epochs
        enter_phase(network, training, options, done)

    regime = Regime(
        partial(Muon, layers=network.body),
        steps_per_epoch=120,
        smallest_batch=512,
        averaged_epochs=options.average,
        rows_per_part=2048 if is_packed else None,
        bfloat16_on_cpu=is_packed,
        early_epochs=early_epochs(options),
        before_epoch=before_epoch,
    )
    loss = fit(network, training, held_out, options, job, device, regime=regime)
    if network.methods.of(seams.SequenceObjective):
        before_epoch(epochs - 1)  # A run that resumes here has entered no epoch.
        real = DirectedPairs(training.real, pads)
        real.reversed_share = training.reversed_share
        loss = fit_sequences(network, (real, held_out), options, job, device, regime)
    logger.info("Held-out perplexity of seq2seq%s: %.2f", orientation.suffix, math.exp(loss))
    network.methods.learn(curriculum.pairs, np.arange(len(curriculum.pairs)))
    stored.save(job.folder, _weights(network), subwords)
    for method in network.methods:
        method.save(job.folder)
    return math.exp(loss)


def _turned(job: TrainingJob, orientation: Orientation) -> TrainingJob:
    assert job.source is not None
    source, target = orientation.turn_texts(job.source, job.target)
    texts = job.monolingual_source, job.monolingual_target
    alone = orientation.turn_texts(*(text or Text.of([]) for text in texts))
    return replace(
        job, source=source, target=target, monolingual_source=alone[0], monolingual_target=alone[1]
    )


def _initialise(network: Network, whole: Directions) -> None:
    subwords = network.subwords
    network.bias.data = _log_frequencies(whole[0].predicted.values, subwords.predicted)
    for reverse in whole[1:]:
        labels = subwords.labels(reverse.predicted.values, reverse=True)
        network.reverse_bias.data = _log_frequencies(labels, len(subwords.of_source))
    for method in network.methods.of(seams.Initialiser):
        weights = method.initial(_weights(network))
        tensors = {name: torch.tensor(rows) for name, rows in weights.items()}
        network.load_state_dict(tensors, strict=False)


def _log_frequencies(labels: Array, classes: int) -> torch.Tensor:
    counts = np.bincount(labels, minlength=classes) + 0.5
    return torch.from_numpy(np.log(counts / counts.sum())).float()


def _weights(network: Network) -> dict[str, Array]:
    return {name: value.numpy() for name, value in network.state_dict().items()}
