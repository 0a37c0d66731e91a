"""The denoising autoencoder, as it is trained."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Autoencoder(nn.Module):
    """From a few words of a passage, predict other words of the passage and of its translation.

    The paper trains an autoencoder for each language, and then pulls their codes together. One code
    that has to give both languages does the same in one stage.
    """

    def __init__(self, source_words: int, target_words: int, width: int) -> None:
        super().__init__()
        self.source = nn.Parameter(0.1 * torch.randn(source_words, width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.to_source = nn.Linear(width, source_words)
        self.to_target = nn.Linear(width, target_words)

    def forward(self, shown: Tensor, source: Tensor, target: Tensor) -> Tensor:
        code = torch.tanh(functional.embedding(shown, self.source).mean(1) + self.bias)
        of_source, of_target = (
            layer(code).float().log_softmax(1).gather(1, words.long()).mean()
            for layer, words in ((self.to_source, source), (self.to_target, target))
        )
        loss: Tensor = -(of_source + of_target) / 2
        return loss
