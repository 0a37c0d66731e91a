"""Training the feed-forward LM (Bengio et al. 2003) that `methods/output/fusion.py` runs."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array
from neural_features.common.contexts import windows, with_end
from neural_features.common.dropout import Dropout
from neural_features.seq2seq.methods.output.fusion import LM_WIDTH
from neural_features.seq2seq.methods.seams import HISTORY
from neural_features.seq2seq.subwords import Subwords
from neural_features.training.loop import train_network
from neural_features.training.options import TrainingOptions
from smt import TrainingJob

_OPTIONS, _DROPOUT = TrainingOptions(epochs=4, learning_rate=0.005), 0.1


class _SubwordLm(nn.Module):
    def __init__(self, subwords: Subwords) -> None:
        super().__init__()
        self.vectors, self._dropout = nn.Embedding(len(subwords), LM_WIDTH), Dropout(_DROPOUT)
        self.hidden = nn.Linear(HISTORY * LM_WIDTH, LM_WIDTH)
        self.output = nn.Linear(LM_WIDTH, subwords.predicted)

    def forward(self, history: Tensor, labels: Tensor) -> Tensor:
        hidden = torch.tanh(self.hidden(self._dropout(self.vectors(history).flatten(1))))
        return functional.cross_entropy(self.output(hidden), labels)


def train_subword_lm(job: TrainingJob, subwords: Subwords, name: str) -> dict[str, Array]:
    assert job.monolingual_target
    text, lm = with_end(subwords.encode(job.monolingual_target)), _SubwordLm(subwords)
    arrays = windows(text, range(-HISTORY, 0)), subwords.labels(text.values).astype(np.int64)
    job.checkpoints.mkdir(exist_ok=True)
    train_network(lm, arrays, replace(job, checkpoints=job.checkpoints / name, losses=[]), _OPTIONS)
    return {key: value.numpy() for key, value in lm.state_dict().items()}
