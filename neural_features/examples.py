"""What the training loop draws its batches from."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from decoder import Array

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.02, 1000


class Examples(Protocol):
    """Data that is already on the device. Random draws use torch's global generator."""

    def __len__(self) -> int:
        """In the unit of the batch size."""
        ...

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        """The rows of each batch. Their number is the same in every epoch."""
        ...

    def take(self, rows: Tensor) -> Sequence[Any]:
        """The arguments of the loss."""
        ...


class Table:
    """An example is the same row of each array."""

    def __init__(self, arrays: Sequence[Array], device: torch.device) -> None:
        self.columns = [torch.from_numpy(array).to(device) for array in arrays]

    def __len__(self) -> int:
        return len(self.columns[0])

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        device = self.columns[0].device
        order = torch.randperm if shuffled else torch.arange
        return list(order(len(self), device=device).split(size))

    def take(self, rows: Tensor) -> list[Any]:
        return [column[rows] for column in self.columns]


def training_and_held_out(sentences: int) -> tuple[Array, Array]:
    """A corpus of one sentence has to serve as both sets."""
    order = np.random.default_rng(0).permutation(sentences)
    held = min(math.ceil(_HELD_OUT_SHARE * sentences), _MOST_HELD_OUT)
    return order[min(held, sentences - 1) :], order[:held]


def held_out_by_sentence(sentence: Array) -> tuple[Array, Array]:
    """The rows of the two sets, given the sentence of each row."""
    present = np.unique(sentence)
    training, held_out = training_and_held_out(len(present))
    return (
        np.flatnonzero(np.isin(sentence, present[training])),
        np.flatnonzero(np.isin(sentence, present[held_out])),
    )
