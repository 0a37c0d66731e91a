"""Muon (Jordan et al. 2024): momentum whose matrices are made orthogonal before each step."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from neural_features.training.devices import has_bfloat16

_MOMENTUM = 0.95
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5
# At this root mean square, an update suits the same learning rate as AdamW's (Liu et al. 2025).
_UPDATE_SIZE = 0.2
# A dead unit's momentum decays into subnormal numbers, which some CPUs multiply very slowly.
_NEGLIGIBLE = 1e-15


class Muon(torch.optim.AdamW):
    """Updates the matrices of `layers` by Muon, and the rest of `network` by AdamW."""

    def __init__(self, network: nn.Module, weight_decay: float, layers: nn.Module) -> None:
        matrices = [parameter for parameter in layers.parameters() if parameter.ndim == 2]
        rest = [
            parameter
            for parameter in network.parameters()
            if not any(parameter is matrix for matrix in matrices)
        ]
        groups: list[dict[str, Any]] = [
            {"params": matrices},
            {"params": [parameter for parameter in rest if parameter.ndim > 1]},
            {
                "params": [parameter for parameter in rest if parameter.ndim <= 1],
                "weight_decay": 0.0,
            },
        ]
        super().__init__(groups, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group, by_shape = self.param_groups[0], defaultdict(list)
        for matrix in group["params"]:
            state = self.state[matrix]
            if not state:  # AdamW expects a step count in any state that it loads.
                state.update(momentum=torch.zeros_like(matrix), step=torch.zeros(()))
            matrix.grad.lerp_(state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            updates = orthogonalised(torch.stack([matrix.grad for matrix in matrices]))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * _UPDATE_SIZE * max(shape) ** 0.5)
                matrix.grad = None
        super().step()


def orthogonalised(matrices: Tensor) -> Tensor:
    """Move each matrix's singular values near 1 by Newton-Schulz iteration.

    The singular vectors stay the same.
    """
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.hardshrink(_NEGLIGIBLE)
    if has_bfloat16(x.device):  # The iteration only has to land near 1.
        x = x.bfloat16()
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
