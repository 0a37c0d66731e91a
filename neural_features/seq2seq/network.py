"""The whole encoder-decoder in torch: word vectors, an architecture, and the loss.

The source, the target and the output layer share their word vectors (Press and Wolf 2017).
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Ragged
from neural_features.common.contexts import with_start_for_end
from neural_features.common.dropout import Dropout, uniform
from neural_features.common.word_ids import MASKED
from neural_features.seq2seq.architectures.body import Body, Layout
from neural_features.seq2seq.architectures.recurrent import Recurrent
from neural_features.seq2seq.architectures.transformer import Transformer
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.smoothed_loss import SmoothedLoss
from neural_features.seq2seq.subwords import Subwords

# Torch compiles a bfloat16 product for each shape that it meets, so matrices get round heights.
_ROUND_HEIGHT = 32


class Network(nn.Module):
    """Sentences are rows of subword ids that close with END.

    A network for both directions can also run in *reverse*, to predict the source from the target.
    It then adds `reverse_mark` to all its inputs, and its output layer is the source's subwords.
    """

    def __init__(self, subwords: Subwords, options: Options) -> None:
        super().__init__()
        self.width, self.subwords = options.width, subwords
        self.vectors = nn.Parameter(torch.randn(len(subwords), self.width) * self.width**-0.5 / 2)
        self.bias = nn.Parameter(torch.zeros(subwords.predicted))
        self.body: Body = (Transformer if options.architecture == "transformer" else Recurrent)(
            self.width, *options.depths, options.dropout
        )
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

    def hidden(self, given: Ragged, predicted: Ragged, reverse: bool = False) -> Tensor:
        """The vector that predicts each subword of `predicted`."""
        source, target = (
            Layout(side, -len(side.values) % _ROUND_HEIGHT, self.vectors.device)
            for side in (given, with_start_for_end(predicted))
        )
        inputs = self.embed(torch.cat([source.ids, target.ids]), reverse)
        of_source, of_target = inputs.split([len(source.ids), len(target.ids)])
        hidden = self.body.decode(self.body.encode(of_source, source), source, of_target, target)
        return hidden[: len(predicted.values)]

    def forward(self, given: Ragged, predicted: Ragged, reverse: bool = False) -> Tensor:
        """The mean loss per predicted subword. Outside training, it is plain -log p."""
        classes = self.subwords.labels(predicted.values, reverse).astype(np.int64)
        labels, output = (
            torch.from_numpy(classes).to(self.vectors.device),
            self.output_layer(reverse),
        )
        if not self.training:
            scores = functional.linear(self.hidden(given, predicted, reverse), *output)
            return functional.cross_entropy(scores, labels)
        views = self.loss.views
        hidden = self.hidden(
            Ragged.joined(*[given] * views), Ragged.joined(*[predicted] * views), reverse
        )
        return self.loss(hidden.unflatten(0, (views, -1)), *output, labels)
