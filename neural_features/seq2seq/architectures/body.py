"""What an architecture must provide: the layers between word vectors and predictions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array, Ragged
from neural_features.common.contexts import padded_places


class Padded(NamedTuple):
    """A sequence of vectors for each row, padded to the longest sequence."""

    values: Tensor  # [rows, longest, width]
    present: Tensor  # [rows, longest]


class Places(NamedTuple):
    """A sequence of vectors for each row, given as indices into a shared matrix."""

    matrix: Tensor
    rows: Tensor  # [rows, longest], padded with -1.

    def padded(self, columns: slice = slice(None)) -> Padded:
        return Padded(
            torch.embedding(self.matrix[:, columns], self.rows.clamp(min=0)), self.rows >= 0
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the subwords of some sentences lie in a matrix: end to end, and then `filler` rows."""

    sentences: Ragged
    filler: int
    device: torch.device

    @cached_property
    def ids(self) -> Tensor:
        return self._filled(self.sentences.values)

    @cached_property
    def positions(self) -> Tensor:
        return self._filled(self.sentences.positions)

    def padded(self, matrix: Tensor) -> Padded:
        return Places(matrix, self._places).padded()

    def packed(self, padded: Tensor) -> Tensor:
        """The inverse of `padded`."""
        rows = padded.flatten(0, 1).index_select(0, self._cells)
        return functional.pad(rows, (0, 0, 0, self.filler))

    @cached_property
    def _places(self) -> Tensor:
        return torch.from_numpy(padded_places(self.sentences.offsets)).to(self.device)

    @cached_property
    def _cells(self) -> Tensor:
        cells = np.flatnonzero(padded_places(self.sentences.offsets) >= 0)
        return torch.from_numpy(cells).to(self.device)

    def _filled(self, values: Array) -> Tensor:
        return torch.from_numpy(np.pad(values, (0, self.filler))).to(self.device, torch.int64)


class Body(nn.Module, ABC):
    memory_width: int  # The width of the encoder's output for each source subword.
    state_width: int  # The width of the state that a decoder step leaves for later steps.
    reads_all_states: bool  # Whether a step reads all earlier states, or only the previous state.

    @abstractmethod
    def encode(self, inputs: Tensor, source: Layout) -> Tensor:
        """Return the memory, which holds all that the decoder needs of the source."""

    @abstractmethod
    def decode(self, memory: Tensor, source: Layout, inputs: Tensor, target: Layout) -> Tensor:
        """Decode whole sentences. The vector returned for an input predicts the next subword."""

    @abstractmethod
    def step(self, memory: Places, states: Places, inputs: Tensor) -> Tensor:
        """Decode one more input of each row, and return the vector that predicts the next subword.

        In each row of `states`, the first place is where this step must write its state. The
        earlier states follow, the latest first.
        """
