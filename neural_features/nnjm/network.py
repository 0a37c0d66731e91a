"""The joint model's network, as it is trained."""

import torch
from torch import Tensor, nn

from neural_features.nnjm.options import NnjmOptions
from neural_features.output_layer import SelfNormalisedOutput
from neural_features.word_ids import MASKED

# The share of examples whose older history is hidden. From these the network learns to score a
# phrase before its context is known, which is what search needs for its estimates.
_MASKED_SHARE = 0.1


class JointNetwork(nn.Module):
    def __init__(self, source_words: int, target_counts: Tensor, options: NnjmOptions) -> None:
        super().__init__()
        inputs = 2 * options.window + 1 + options.history
        self.source_embedding = nn.Embedding(source_words, options.embedding)
        self.target_embedding = nn.Embedding(len(target_counts), options.embedding)
        for embedding in (self.source_embedding, self.target_embedding):
            nn.init.normal_(embedding.weight, std=0.1)
        self.first = nn.Linear(inputs * options.embedding, options.hidden)
        self.second = nn.Linear(options.hidden, options.hidden) if options.layers == 2 else None
        self.output = SelfNormalisedOutput(
            options.hidden, target_counts, options.samples, options.normalisation
        )
        self.dropout = options.dropout

    def hidden(self, source: Tensor, history: Tensor) -> Tensor:
        words = torch.cat([self.source_embedding(source), self.target_embedding(history)], dim=1)
        hidden = torch.tanh(self.first(self._dropped(words.flatten(1))))
        if self.second is not None:
            hidden = torch.tanh(self.second(self._dropped(hidden)))
        return self._dropped(hidden)

    def forward(self, source: Tensor, history: Tensor, words: Tensor) -> Tensor:
        if self.training:
            count, length = history.shape
            chance = torch.rand(count, 1, device=history.device)
            limits = torch.linspace(_MASKED_SHARE, 0, length + 1, device=history.device)[:-1]
            history = history.masked_fill(chance < limits, MASKED)
        return self.output.loss(self.hidden(source, history), words.long())

    def _dropped(self, values: Tensor) -> Tensor:
        """Dropout whose rows are overlapping stretches of one random vector.

        On a CPU, a fresh number for every unit costs a third as much as the layers themselves.
        """
        if not self.training or not self.dropout:
            return values
        count, width = values.shape
        kept = torch.rand(count + width - 1, device=values.device) >= self.dropout
        return values * (kept.to(values.dtype) / (1 - self.dropout)).unfold(0, width, 1)
