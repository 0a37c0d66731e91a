"""Training steps that are split into parts, each of which runs on one thread of a CPU.

A small network's operations are too short for torch to spread over threads well. Whole parts keep
every thread busy, and a part's activations stay in its core's cache.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from neural_features.common.dropout import own_noise
from neural_features.training.devices import single_threaded_pool

_FEWEST_ROWS = 128  # A smaller part would spend more time in Python than in arithmetic.


def parts_of_a_step(batch_size: int, most_rows: int, threads: int) -> int:
    """The number of parts. If it can be, it is a multiple of the threads."""
    parts = threads * math.ceil(batch_size / most_rows / threads)
    return max(min(parts, batch_size // _FEWEST_ROWS), 1)


@contextmanager
def split_backward(
    network: nn.Module, loss: Callable[[Tensor], Tensor], threads: int
) -> Iterator[Callable[[Sequence[Tensor]], None]]:
    """A function that takes the rows of each part, and sets the gradients of their mean loss.

    The loss must draw its noise by `dropout.uniform`, so that the threads' timing changes nothing.
    """
    parameters = list(network.parameters())

    def gradients(rows: Tensor, share: float, seed: int) -> Sequence[Tensor]:
        with own_noise(seed):
            return torch.autograd.grad(share * loss(rows), parameters, materialize_grads=True)

    def backward(parts: Sequence[Tensor]) -> None:
        shares = [len(rows) / sum(map(len, parts)) for rows in parts]
        seeds = torch.randint(1 << 62, (len(parts),)).tolist()
        by_part = pool.map(gradients, parts, shares, seeds)
        for parameter, gradient in zip(parameters, next(by_part), strict=True):
            parameter.grad = gradient.contiguous()
        for of_part in by_part:
            for parameter, gradient in zip(parameters, of_part, strict=True):
                assert parameter.grad is not None
                parameter.grad += gradient

    with single_threaded_pool(threads) as pool:
        yield backward
