from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from decoder import Array, Batch, Ragged, Runtime
from neural_features.api import TrainingOptions, WordIds, start_torch, train_network, windows
from smt import SubModel, TrainingJob

AROUND, MOST = range(-2, 3), 3


def fertilities(words: Ragged, links: Ragged) -> Array:
    linked = words.offsets[links.rows] + links.values
    return np.bincount(linked, minlength=len(words.values)).clip(max=MOST)


class Network(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        hidden = nn.Flatten(), nn.Linear(32 * len(AROUND), 64), nn.Tanh()
        self.layers = nn.Sequential(nn.Embedding(words, 32), *hidden, nn.Linear(64, MOST + 1))

    def forward(self, contexts: Tensor, counts: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self.layers(contexts), counts)


class Trainer:
    """Predicts how many target words each source word gives."""

    needs = ("source", "target", "links")
    Options = TrainingOptions

    def train(self, job: TrainingJob, options: TrainingOptions) -> SubModel:
        assert job.source and job.links
        start_torch(job.runtime)
        ids = WordIds.most_frequent(job.source, limit=20_000, min_count=2)
        source, network = ids.encode(job.source), Network(len(ids))
        examples = windows(source, AROUND), fertilities(source, job.links.source)
        train_network(network, examples, job, options)
        ids.save(job.folder / "words.json")
        save_file(network.state_dict(), job.folder / "network.safetensors")
        return SubModel(type="fertility", weights=[0.02])


class Feature:
    score_count = 1

    def __init__(self, folder: Path, options: object, runtime: Runtime) -> None:
        self.ids = WordIds.open(folder / "words.json")
        self.network = Network(len(self.ids)).requires_grad_(False)
        self.network.load_state_dict(load_file(folder / "network.safetensors"))

    def score_options(self, batch: Batch) -> Array:
        contexts = torch.from_numpy(windows(self.ids.encode(batch.source), AROUND))
        scores = self.network.layers(contexts).log_softmax(1).numpy()
        spans = batch.spans()
        by_word = scores[spans.values, fertilities(spans, batch.options.source_links)]
        return spans.with_values(by_word).sums()[:, None]
