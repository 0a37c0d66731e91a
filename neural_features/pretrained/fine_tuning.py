"""Fine-tuning a pretrained network, whole or through low-rank adapters (Hu et al. 2022).

With adapters, each linear layer computes W x + B A x, and only the thin matrices A and B learn.
Afterwards B A is added to W, so the network is as fast as before and is stored as any other.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from decoder import Array
from neural_features.training.examples import Examples
from neural_features.training.loop import Regime, fit
from neural_features.training.options import TrainingOptions
from smt import TrainingJob

_REGIME = Regime(steps_per_epoch=60, smallest_batch=256)


class _Adapter(nn.Module):
    def __init__(self, layer: nn.Linear | Conv1D, rank: int) -> None:
        super().__init__()
        # GPT-2's linear layers keep their weights transposed.
        self._weight: Callable[[], Tensor] = lambda: (
            layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        )
        outputs, inputs = self._weight().shape
        self.down, self.up = nn.Linear(inputs, rank, bias=False), nn.Linear(rank, outputs, False)
        nn.init.zeros_(self.up.weight)
        self._hook = layer.register_forward_hook(
            lambda _, given, result: result + self.up(self.down(given[0]))
        )

    @torch.no_grad()
    def merge(self) -> None:
        self._weight().add_(self.up.weight @ self.down.weight)
        self._hook.remove()


class _Learner(nn.Module):
    """What the training loop sees. Its checkpoints hold only the weights that learn."""

    def __init__(
        self, network: Any, loss: Callable[..., Tensor], rank: int | None, dtype: torch.dtype
    ) -> None:
        super().__init__()
        self.network, self._loss, self._dtype = network.requires_grad_(not rank), loss, dtype
        layers = [
            layer
            for layer in network.modules()
            if isinstance(layer, nn.Linear | Conv1D)
            and layer is not network.get_output_embeddings()
        ]
        self.adapters: Any = nn.ModuleList(_Adapter(layer, rank) for layer in layers if rank)

    def forward(self, *batch: Any) -> Tensor:
        # Dropout stays off. It is slow on a CPU, and an epoch or two do not overfit without it.
        self.network.eval()
        with torch.autocast(self.network.device.type, torch.bfloat16, self._dtype != torch.float32):
            return self._loss(*batch)

    def state_dict(self, *_: Any, **__: Any) -> Any:
        weights = self.named_parameters()
        return {name: weight.detach() for name, weight in weights if weight.requires_grad}

    def load_state_dict(self, state_dict: Mapping[str, Any], *_: Any, **__: Any) -> Any:
        return super().load_state_dict(state_dict, strict=False)


def fine_tune(
    network: Any,
    loss: Callable[..., Tensor],
    examples: tuple[Examples, Examples],
    rank: int | None,
    dtype: torch.dtype,
    options: TrainingOptions,
    job: TrainingJob,
) -> float:
    """Change `network` in place, and return its held-out loss. Without `rank`, all of it learns.

    `examples` are the training set and the held-out set. The network ends up on the CPU.
    """
    learner = _Learner(network, loss, rank, dtype)
    held_out_loss = fit(learner, *examples, options, job, network.device, regime=_REGIME)
    for adapter in learner.adapters:
        adapter.merge()
    network.requires_grad_(False)
    return held_out_loss


def sample_of(rows: Array, most: int, job: TrainingJob) -> Array:
    return np.sort(np.random.default_rng(job.runtime.seed).permutation(rows)[:most])
