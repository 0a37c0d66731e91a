"""The encoder-decoder's batches, in one direction or in both."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from decoder import Ragged
from neural_features.seq2seq.pairs import Pairs


class DirectedPairs(Pairs):
    """In a reversed batch, row r is written as -1 - r."""

    def __init__(self, source: Ragged, target: Ragged, device: torch.device, pads: bool) -> None:
        """Unless the network `pads` its sentences, a batch mixes all lengths."""
        super().__init__(source, target, device)
        self._pads, self.reversed_share = pads, 0.0

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        if self._pads or not shuffled:
            batches = super().batches(size, shuffled)
        else:
            order = torch.randperm(len(self._lengths))
            parts = order.tensor_split(min(math.ceil(len(self) / size), len(order)))
            batches = [rows.repeat_interleave(self._lengths[rows]) for rows in parts]
        # The reversed batches are evenly spaced, so that the parts of a step mix the directions.
        counts = (torch.rand(()) + self.reversed_share * torch.arange(len(batches) + 1)).floor()
        return [
            -1 - rows if is_reversed else rows
            for rows, is_reversed in zip(batches, counts.diff().tolist(), strict=True)
        ]

    def take(self, rows: Tensor) -> list[Ragged | bool]:  # type: ignore[override]
        """The given sentences, the predicted sentences, and whether the batch is reversed."""
        pairs = rows.unique_consecutive().numpy()
        source, target = self._sides
        if pairs[0] < 0:
            return [target.take(-1 - pairs), source.take(-1 - pairs), True]
        return [source.take(pairs), target.take(pairs), False]
