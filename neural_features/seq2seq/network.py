"""The whole encoder-decoder in torch: word vectors, an architecture, its methods, and the loss.

The source, the target and the output layer share their word vectors (Press and Wolf 2017).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Ragged
from neural_features.common.contexts import windows, with_start_for_end
from neural_features.common.dropout import Dropout, uniform
from neural_features.common.word_ids import MASKED
from neural_features.seq2seq.architectures.body import Body, Layout
from neural_features.seq2seq.architectures.convolutional import Convolutional
from neural_features.seq2seq.architectures.head import Attended, Head, TorchMaths
from neural_features.seq2seq.architectures.recurrent import Recurrent
from neural_features.seq2seq.architectures.transformer import Transformer
from neural_features.seq2seq.learning.smoothed_loss import SmoothedLoss
from neural_features.seq2seq.methods import seams
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.encoding import Direction, without_companions
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.subwords import Subwords

_BODIES: dict[str, Callable[[int, int, int, float], Body]] = {
    "transformer": Transformer,
    "rnn": Recurrent,
    "convolutional": Convolutional,
}
# Torch compiles a bfloat16 product for each shape that it meets, so matrices get round heights.
_ROUND_HEIGHT = 32


class _Decoded(NamedTuple):
    hidden: Tensor  # The vector that predicts each subword, and then the filler's.
    attended: Attended | None


class Network(nn.Module):
    """Sentences are rows of subword ids that close with END.

    A network for both directions can also run in *reverse*, to predict the source from the target.
    It then adds `reverse_mark` to all its inputs, and its output layer is the source's subwords.
    """

    def __init__(self, subwords: Subwords, options: Options, methods: Methods) -> None:
        super().__init__()
        self.width, self.subwords, self.methods = options.width, subwords, methods
        self.vectors = nn.Parameter(torch.randn(len(subwords), self.width) * self.width**-0.5 / 2)
        self.bias = nn.Parameter(torch.zeros(subwords.predicted))
        self.body: Body = _BODIES[options.architecture](
            self.width, *options.depths, options.dropout
        )
        self.head = Head(self.width, options.dropout, methods) if methods.need_head else None
        if options.both_directions:
            self.reverse_mark = nn.Parameter(torch.randn(self.width) / 4)
            self.reverse_bias = nn.Parameter(torch.zeros(len(subwords.of_source)))
        self._dropout, self._word_dropout = Dropout(options.dropout), options.word_dropout
        self.loss = SmoothedLoss(options.label_smoothing, options.consistency)

    def embed(self, ids: Tensor, reverse: bool = False) -> Tensor:
        if self.training:
            ids = ids.masked_fill(uniform(len(ids), ids.device) < self._word_dropout, MASKED)
        vectors: Tensor = self._dropout(functional.embedding(ids, self.vectors) * self.width**0.5)
        return vectors + self.reverse_mark if reverse else vectors

    def output_layer(self, reverse: bool = False) -> tuple[Tensor, Tensor]:
        """The weight and the bias."""
        if not reverse:
            return self.vectors[: self.subwords.predicted], self.bias
        classes = torch.from_numpy(self.subwords.of_source).to(self.vectors.device)
        return self.vectors.index_select(0, classes), self.reverse_bias

    def forward(self, pairs: Direction, reverse: bool = False) -> Tensor:
        """The mean loss per predicted subword. Outside training, it is plain -log p."""
        if not self.training:
            return -self.log_probabilities(pairs, reverse).mean()
        labels, views = self._labels(pairs.predicted, reverse), self.loss.views
        pairs = Direction.joined(*[pairs] * views)
        decoded = self._decoded(pairs, reverse)
        if self.methods.advisers:
            logs = self._distributions(pairs, decoded, reverse)
            loss = self.loss.of_logs(logs.unflatten(0, (views, -1)), labels)
        else:
            output = *self.output_layer(reverse), labels
            for sampler in self.methods.of(seams.OutputSampler):
                output = sampler.sampled(*output)
            hidden = decoded.hidden[: len(pairs.predicted.values)]
            loss = self.loss(hidden.unflatten(0, (views, -1)), *output)
        return loss + sum(self._attention_losses(pairs, decoded, reverse))

    def distributions(self, pairs: Direction, reverse: bool = False) -> Tensor:
        """The log probability of every class in the place of each predicted subword."""
        return self._distributions(pairs, self._decoded(pairs, reverse), reverse)

    def log_probabilities(self, pairs: Direction, reverse: bool = False) -> Tensor:
        labels = self._labels(pairs.predicted, reverse)
        return self.distributions(pairs, reverse).gather(1, labels[:, None])[:, 0]

    def _labels(self, predicted: Ragged, reverse: bool) -> Tensor:
        classes = self.subwords.labels(predicted.values, reverse).astype(np.int64)
        return torch.from_numpy(classes).to(self.vectors.device)

    def _decoded(self, pairs: Direction, reverse: bool) -> _Decoded:
        source, target = (
            Layout(side, -len(side.values) % _ROUND_HEIGHT, self.vectors.device)
            for side in (pairs.given, with_start_for_end(pairs.predicted))
        )
        inputs = self.embed(torch.cat([source.ids, target.ids]), reverse)
        of_source, of_target = inputs.split([len(source.ids), len(target.ids)])
        memory = self.body.encode(of_source, source)
        hidden = self.body.decode(memory, source, of_target, target)
        if self.head is None:
            return _Decoded(hidden, None)
        attended = self.head(memory, source, hidden, target)
        return _Decoded(attended.hidden, attended)

    def _distributions(self, pairs: Direction, decoded: _Decoded, reverse: bool) -> Tensor:
        given, predicted, _ = pairs
        scores = functional.linear(decoded.hidden, *self.output_layer(reverse))
        scores = scores[: len(predicted.values)].float()
        if decoded.attended is None:
            return scores.log_softmax(1)
        logs: Tensor = self.methods.log_probabilities(
            TorchMaths(scores.device),
            scores,
            self.methods.advice(given, reverse, predicted if self.training else None),
            (predicted.rows, windows(predicted, range(-seams.HISTORY, 0))),
            decoded.attended.shares,
            decoded.attended.state,
        )
        return logs

    def _attention_losses(self, pairs: Direction, decoded: _Decoded, reverse: bool) -> list[Tensor]:
        def opposite_shares() -> Tensor:
            turned = Direction(pairs.predicted, without_companions(pairs.given))
            attended = self._decoded(turned, not reverse).attended
            assert attended
            return attended.padded_shares

        losses = []
        for method in self.methods.of(seams.AttentionLoss):
            assert decoded.attended
            readouts = decoded.attended.source[:, :, self.methods.source_columns[method]]
            shares = decoded.attended.padded_shares
            losses.append(method.loss(seams.Reading(pairs, shares, readouts, opposite_shares)))
        return losses
