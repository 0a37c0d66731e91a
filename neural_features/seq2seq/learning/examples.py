"""The encoder-decoder's batches, in one direction or in both."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from neural_features.seq2seq.methods.encoding import Direction
from neural_features.seq2seq.pairs import Pairs

# The same pairs forwards, and then in reverse if the network learns that too.
Directions = Sequence[Direction]


class DirectedPairs:
    """In a reversed batch, row r is written as -1 - r."""

    def __init__(
        self,
        real: Directions,
        pads: bool,
        makers: Sequence[Callable[[np.random.Generator], Directions]] = (),
    ) -> None:
        """Unless the network `pads` its sentences, a batch mixes all lengths.

        Each epoch gets new pairs from the `makers`, beside the real ones.
        """
        self.real, self._pads, self._makers, self.reversed_share = real, pads, makers, 0.0
        self._directions = self._with_new_pairs(0) if makers else real
        self._size = len(self._directions[0].predicted.values)

    def __len__(self) -> int:
        return self._size

    def batches(self, size: int, shuffled: bool) -> Sequence[Tensor]:
        if self._makers and shuffled:
            self._directions = self._with_new_pairs(int(torch.randint(1 << 62, ())))
        given, predicted, _ = self._directions[0]
        if self._pads or not shuffled:
            batches = Pairs(given, predicted, torch.device("cpu")).batches(size, shuffled)
        else:
            order, lengths = torch.randperm(len(given)), torch.from_numpy(predicted.lengths)
            parts = order.tensor_split(min(math.ceil(len(self) / size), len(order)))
            batches = [rows.repeat_interleave(lengths[rows]) for rows in parts]
        # The reversed batches are evenly spaced, so that the parts of a step mix the directions.
        counts = (torch.rand(()) + self.reversed_share * torch.arange(len(batches) + 1)).floor()
        return [
            -1 - rows if is_reversed else rows
            for rows, is_reversed in zip(batches, counts.diff().tolist(), strict=True)
        ]

    def take(self, rows: Tensor) -> tuple[Direction, bool]:
        """The pairs, and whether they are reversed."""
        pairs = rows.unique_consecutive().numpy()
        if pairs[0] < 0:
            return self._directions[1].take(-1 - pairs), True
        return self._directions[0].take(pairs), False

    def _with_new_pairs(self, seed: int) -> Directions:
        random = np.random.default_rng(seed)
        made = (make(random) for make in self._makers)
        return [Direction.joined(*parts) for parts in zip(self.real, *made, strict=True)]
