"""The pairs that the encoder-decoder is shown: the real ones, and those that methods make."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from decoder import Array, Ragged, Text, UserError
from neural_features.seq2seq.learning.examples import DirectedPairs, Directions
from neural_features.seq2seq.learning.snapshot import Snapshot
from neural_features.seq2seq.methods import seams
from neural_features.seq2seq.methods.encoding import Direction, encoded
from neural_features.seq2seq.methods.word_pairs import WordPairs
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import Options
from neural_features.training.examples import mapped, training_and_held_out
from smt import TrainingJob, WordAligner

logger = logging.getLogger(__name__)

_LONGEST = 256


class Curriculum:
    """Making one also lets the network's methods learn from the training pairs."""

    def __init__(self, job: TrainingJob, network: Network, options: Options) -> None:
        assert job.source is not None
        self._job, self._network, self._options = job, network, options
        methods, runtime, texts = network.methods, job.runtime, (job.source, job.target)
        usable = _short_enough(
            np.maximum(*(network.subwords.encode(text).lengths for text in texts))
        )
        self._weights = np.ones(len(usable)) if job.weights is None else job.weights[usable]
        pairs, self._aligner = WordPairs(*texts).take(usable), None
        if methods.need_links:
            self._aligner = WordAligner.train(
                pairs.source, pairs.target, threads=runtime.threads, device="cpu", seed=runtime.seed
            )
        pairs = self._aligned(pairs)
        job = replace(job, source=pairs.source, target=pairs.target, links=pairs.links)
        companions = [method.of_training(job) for method in methods.of(seams.Companion)]
        self.pairs = replace(pairs, companions=companions)
        self._training_rows, self._held_out_rows = training_and_held_out(len(pairs))
        for method in methods:
            method.prepare(job)
        methods.learn(self.pairs, self._training_rows)
        self.done = 0.0  # The share of the training that is over.

    def directions(self, pairs: WordPairs) -> Directions:
        sides = (pairs, pairs.turned())[: 1 + self._options.both_directions]
        return [encoded(side, self._network.subwords) for side in sides]

    def training(self, whole: Directions, pads: bool) -> DirectedPairs:
        """`whole` is `directions(pairs)`."""
        makers = [partial(self._made, maker) for maker in self._network.methods.of(seams.PairMaker)]
        rows, weights = self._training_rows, self._weights[self._training_rows]
        if (weights < 1).all():
            weights = weights / weights.max()
        if (weights != 1).any():
            makers.append(partial(_drawn, whole, rows, weights - (weights >= 1)))
        always = [_on_disk(side, rows[weights >= 1], self._job) for side in whole]
        return DirectedPairs(always, pads, makers)

    def held_out(self, whole: Directions, pads: bool) -> DirectedPairs:
        return DirectedPairs([whole[0].take(self._held_out_rows)], pads)

    def _made(self, maker: seams.PairMaker, random: np.random.Generator) -> Directions:
        def translate(text: Text, reverse: bool) -> Text:
            return Snapshot(self._network, self._options, self._job.folder).translate(text, reverse)

        epoch = seams.Epoch(random, self.done, translate)
        sides = [self._aligned(maker.pairs(epoch))]
        if self._options.both_directions:
            sides.append(self._aligned(maker.for_reverse(epoch, sides[0])).turned())
        return [encoded(side, self._network.subwords) for side in sides]

    def _aligned(self, pairs: WordPairs) -> WordPairs:
        if self._aligner is None:
            return replace(pairs, links=None)
        if pairs.links is not None:
            return pairs
        return replace(pairs, links=self._aligner.align(pairs.source, pairs.target).links)


def _drawn(whole: Directions, rows: Array, times: Array, random: np.random.Generator) -> Directions:
    """Each row comes `times` times on average."""
    drawn = np.repeat(rows, (times + random.random(len(rows))).astype(np.int64))
    return [side.take(drawn) for side in whole]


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
