"""Training the encoder-decoder, from a job to its files."""

import logging
import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from decoder import Array, Ragged, UserError
from neural_features.common.orientation import Orientation
from neural_features.seq2seq import stored
from neural_features.seq2seq.learning.examples import DirectedPairs, Directions
from neural_features.seq2seq.learning.schedule import early_epochs, enter_phase, epochs_for
from neural_features.seq2seq.learning.sequence_level import fit_sequences
from neural_features.seq2seq.methods import seams
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.encoding import Direction, encoded
from neural_features.seq2seq.methods.word_pairs import WordPairs
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.subwords import Subwords
from neural_features.training.examples import mapped, training_and_held_out
from neural_features.training.loop import Regime, fit, start_torch
from neural_features.training.muon import Muon
from smt import TrainingJob, WordAligner

logger = logging.getLogger(__name__)

_LONGEST = 256


def train_seq2seq(job: TrainingJob, options: Options, orientation: Orientation) -> float:
    """Train and save the network, and return its held-out perplexity per subword."""
    assert job.source is not None
    device, texts = start_torch(job.runtime), orientation.turn_texts(job.source, job.target)
    subwords = Subwords.learn(*texts, options.merges)
    methods = Methods(options, subwords)
    usable = _short_enough(np.maximum(*(subwords.encode(text).lengths for text in texts)))
    pairs = _annotated(WordPairs(*texts).take(usable), methods, job)
    training_rows, held_out_rows = training_and_held_out(len(pairs))
    methods.learn(pairs, training_rows)

    def directions(of: WordPairs) -> Directions:
        return [
            encoded(side, subwords) for side in (of, of.turned())[: 1 + options.both_directions]
        ]

    def made_by(maker: seams.PairMaker, random: np.random.Generator) -> Directions:
        return directions(maker.pairs(random))

    is_packed = options.architecture != "rnn"
    pads, whole = not (is_packed and device.type == "cpu"), directions(pairs)
    makers = [partial(made_by, maker) for maker in methods.of(seams.PairMaker)]
    training = DirectedPairs([_on_disk(side, training_rows, job) for side in whole], pads, makers)
    held_out = DirectedPairs([whole[0].take(held_out_rows)], pads)
    network = Network(subwords, options, methods)
    network.bias.data = _log_frequencies(whole[0].predicted.values, subwords.predicted)
    if options.both_directions:
        labels = subwords.labels(whole[1].predicted.values, reverse=True)
        network.reverse_bias.data = _log_frequencies(labels, len(subwords.of_source))
    del whole
    options = options.changed(epochs=epochs_for(options, len(training)))
    regime = Regime(
        partial(Muon, layers=network.body),
        steps_per_epoch=120,
        smallest_batch=512,
        averaged_epochs=options.average,
        rows_per_part=2048 if is_packed else None,
        bfloat16_on_cpu=is_packed,
        early_epochs=early_epochs(options),
        before_epoch=partial(enter_phase, network, training, options),
    )
    loss = fit(network, training, held_out, options, job, device, regime=regime)
    if methods.of(seams.SequenceObjective):
        examples = DirectedPairs(training.real, pads)
        examples.reversed_share = training.reversed_share
        loss = fit_sequences(network, (examples, held_out), options, job, device, regime)
    logger.info("Held-out perplexity of seq2seq%s: %.2f", orientation.suffix, math.exp(loss))
    methods.learn(pairs, np.arange(len(pairs)))
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    stored.save(job.folder, weights, subwords, methods)
    return math.exp(loss)


def _annotated(pairs: WordPairs, methods: Methods, job: TrainingJob) -> WordPairs:
    """The pairs with the links and the companions that the methods need."""
    texts, runtime = (pairs.source, pairs.target), job.runtime
    if methods.need_links:
        aligner = WordAligner.train(
            *texts, threads=runtime.threads, device="cpu", seed=runtime.seed
        )
        pairs = replace(pairs, links=aligner.align(*texts).links)
    job = replace(job, source=pairs.source, target=pairs.target, links=pairs.links)
    companions = [method.of_training(job) for method in methods.of(seams.Companion)]
    return replace(pairs, companions=companions)


def _log_frequencies(labels: Array, classes: int) -> torch.Tensor:
    counts = np.bincount(labels, minlength=classes) + 0.5
    return torch.from_numpy(np.log(counts / counts.sum())).float()


def _on_disk(pairs: Direction, rows: Array, job: TrainingJob) -> Direction:
    def moved(text: Ragged) -> Ragged:
        (values,) = mapped(lambda run: [text.take(run).values], rows, job)
        return Ragged(values, np.append(0, text.lengths[rows].cumsum()))

    given, predicted, linked = pairs
    return Direction(moved(given), moved(predicted), None if linked is None else moved(linked))


def _short_enough(lengths: Array) -> Array:
    usable = np.flatnonzero(lengths <= _LONGEST)
    if not len(usable):
        raise UserError(f"every pair has more than {_LONGEST} subwords; split them into sentences")
    if left_out := len(lengths) - len(usable):
        logger.warning("Pairs of more than %d subwords are left out: %d", _LONGEST, left_out)
    return usable
