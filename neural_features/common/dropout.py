"""Dropout that is cheap on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

_generator: ContextVar[torch.Generator | None] = ContextVar("generator", default=None)


@contextmanager
def own_noise(seed: int) -> Iterator[None]:
    """Make `uniform` draw from a new CPU generator in this thread, and not from the global one."""
    token = _generator.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _generator.reset(token)


def uniform(count: int, device: torch.device) -> Tensor:
    return torch.rand(count, device=device, generator=_generator.get())


class Dropout(nn.Module):
    """Dropout whose masks, one for each row, are overlapping slices of one random vector.

    On a CPU, drawing a random number for every unit would cost a third as much as the layers do.
    """

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.share or not values.numel():
            return values
        width = values.shape[-1]
        count = values.numel() // width
        kept = uniform(count + width - 1, values.device) >= self.share
        masks = (kept.to(values.dtype) / (1 - self.share)).unfold(0, width, 1)
        return values * masks.view(values.shape)
