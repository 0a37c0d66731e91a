"""Training the encoder-decoder, from a job to its files."""

import logging
import math
from functools import partial

import numpy as np
import torch

from decoder import Array, Ragged, UserError
from neural_features.common.contexts import with_end
from neural_features.common.orientation import Orientation
from neural_features.seq2seq import stored
from neural_features.seq2seq.examples import DirectedPairs
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.schedule import early_epochs, enter_phase, epochs_for
from neural_features.seq2seq.subwords import Subwords
from neural_features.training.examples import mapped, training_and_held_out
from neural_features.training.loop import Regime, fit, start_torch
from neural_features.training.muon import Muon
from smt import TrainingJob

logger = logging.getLogger(__name__)

_LONGEST = 256


def train_seq2seq(job: TrainingJob, options: Options, orientation: Orientation) -> float:
    """Train and save the network, and return its held-out perplexity per subword."""
    assert job.source is not None
    device, texts = start_torch(job.runtime), orientation.turn_texts(job.source, job.target)
    subwords = Subwords.learn(*texts, options.merges)
    source, target = (with_end(subwords.encode(text)) for text in texts)
    usable = _short_enough(np.maximum(source.lengths, target.lengths) - 1)
    is_transformer = options.architecture == "transformer"
    pads = not (is_transformer and device.type == "cpu")
    training, held_out = (
        DirectedPairs(
            _on_disk(source, usable[rows], job), _on_disk(target, usable[rows], job), device, pads
        )
        for rows in training_and_held_out(len(usable))
    )
    network = Network(subwords, options)
    network.bias.data = _log_frequencies(target.values, subwords.predicted)
    if options.both_directions:
        labels = subwords.labels(source.values, reverse=True)
        network.reverse_bias.data = _log_frequencies(labels, len(subwords.of_source))
    options = options.changed(epochs=epochs_for(options, len(training)))
    regime = Regime(
        partial(Muon, layers=network.body),
        steps_per_epoch=120,
        smallest_batch=512,
        averaged_epochs=options.average,
        rows_per_part=2048 if is_transformer else None,
        bfloat16_on_cpu=is_transformer,
        early_epochs=early_epochs(options),
        before_epoch=partial(enter_phase, network, training, options),
    )
    perplexity = math.exp(fit(network, training, held_out, options, job, device, regime=regime))
    logger.info("Held-out perplexity of seq2seq%s: %.2f", orientation.suffix, perplexity)
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    stored.save(job.folder, weights, subwords)
    return perplexity


def _log_frequencies(labels: Array, classes: int) -> torch.Tensor:
    counts = np.bincount(labels, minlength=classes) + 0.5
    return torch.from_numpy(np.log(counts / counts.sum())).float()


def _on_disk(text: Ragged, rows: Array, job: TrainingJob) -> Ragged:
    (values,) = mapped(lambda run: [text.take(run).values], rows, job)
    return Ragged(values, np.append(0, text.lengths[rows].cumsum()))


def _short_enough(lengths: Array) -> Array:
    usable = np.flatnonzero(lengths <= _LONGEST)
    if not len(usable):
        raise UserError(f"every pair has more than {_LONGEST} subwords; split them into sentences")
    if left_out := len(lengths) - len(usable):
        logger.warning("Pairs of more than %d subwords are left out: %d", _LONGEST, left_out)
    return usable
