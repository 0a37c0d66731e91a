"""Sentence pairs in padded batches."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from decoder import Ragged

PADDING = -1


def padded(sentences: Ragged) -> Tensor:
    ids = np.full((len(sentences), sentences.lengths.max()), PADDING, np.int64)
    ids[sentences.rows, sentences.positions] = sentences.values
    return torch.from_numpy(ids)


class Pairs:
    """Sentence pairs, batched by similar length.

    A batch lists each pair's row once for every target subword. The training loop weights a batch
    by its number of rows, and so gets a mean loss per subword.
    """

    def __init__(self, source: Ragged, target: Ragged, device: torch.device) -> None:
        self._sides, self._device = (source, target), device
        self._lengths = torch.from_numpy(target.lengths)
        self._longer = torch.from_numpy(np.maximum(source.lengths, target.lengths))

    def __len__(self) -> int:
        return int(self._lengths.sum())

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        ordered = torch.randperm if shuffled else torch.arange
        order = ordered(len(self._longer))
        longer, by_length = self._longer[order].sort(stable=True)
        _, counts = (longer.cumsum(0) // size).unique_consecutive(return_counts=True)
        batches = order[by_length].split(counts.tolist())
        chosen = (batches[index] for index in ordered(len(batches)).tolist())
        return [rows.repeat_interleave(self._lengths[rows]) for rows in chosen]

    def take(self, rows: Tensor) -> list[Tensor]:
        pairs = rows.unique_consecutive().numpy()
        return [padded(side.take(pairs)).to(self._device) for side in self._sides]
