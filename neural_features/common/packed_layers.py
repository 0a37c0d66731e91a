"""Turning stored weights, which have torch's names, into layers that the native kernels run."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Protocol

from decoder import Array
from neural_features.common.stored import misfit
from neural_features.kernels import _native


class Norm(Protocol):
    def __call__(self, x: Array) -> Array: ...


class PackedLayers:
    """Hands out each layer after checking its shape."""

    def __init__(self, folder: Path, weights: Mapping[str, Array], precision: str) -> None:
        self._folder = folder
        self.weights, self.precision, self._unused = weights, precision, set(weights)

    def array(self, name: str, *shape: int) -> Array:
        values = self.weights[name]
        if values.shape != shape or values.dtype != "float32":
            raise misfit(self._folder)
        self._unused.discard(name)
        return values

    def linear(self, name: str, inputs: int, outputs: int, bias: bool = True) -> _native.Linear:
        weight = self.array(f"{name}.weight", outputs, inputs)
        biases = self.array(f"{name}.bias", outputs) if bias else None
        return _native.Linear(weight, biases, self.precision)

    def gates(self, pattern: str, inputs: int, outputs: int) -> _native.Linear:
        """A side of a recurrent cell. In `pattern`, {} stands for "weight" or "bias"."""
        weight = self.array(pattern.format("weight"), outputs, inputs)
        return _native.Linear(weight, self.array(pattern.format("bias"), outputs), self.precision)

    def norm(self, name: str, width: int) -> Norm:
        gain, bias = self.array(f"{name}.weight", width), self.array(f"{name}.bias", width)
        return partial(_native.normalise, gain=gain, bias=bias)

    def check_all_used(self) -> None:
        if self._unused:
            raise misfit(self._folder)


def with_room(matrix: Array, filled: int, needed: int) -> Array:
    """The matrix, or a taller one with the same first `filled` rows."""
    if needed <= len(matrix):
        return matrix
    # Rows take no memory until they are written, so ample room only saves copying.
    taller = _native.empty(4 * needed, matrix.shape[1])
    taller[:filled] = matrix[:filled]
    return taller
