"""The few operations that the methods' equations need beyond +, *, / and indexing.

An equation that is written with these runs in torch for training, and in numpy for decoding.
"""

from typing import Any, Protocol, TypeAlias

import numpy as np

from decoder import Array
from neural_features.kernels import _native

Values: TypeAlias = Any  # A numpy array or a torch tensor.
# Adding this to a score gives it a probability of exactly 0.
IMPOSSIBLE = -1e4


class Maths(Protocol):
    """Functions of several values work along the last axis, and keep that axis."""

    def constant(self, values: Array) -> Values: ...
    def exp(self, x: Values) -> Values: ...
    def log(self, x: Values) -> Values: ...
    def softplus(self, x: Values) -> Values: ...
    def log_softmax(self, x: Values) -> Values: ...

    def total(self, x: Values) -> Values:
        """The sum over the source. Padding with zeros does not change how it is rounded."""
        ...

    def log_total_exp(self, x: Values) -> Values:
        """log Σ exp x over the source."""
        ...

    def product(self, x: Values, matrix: Array) -> Values:
        """x × matrixᵀ. A row's result does not depend on the other rows."""
        ...

    def take(self, x: Values, cells: Array) -> Values:
        """The values at these places of the flattened `x`."""
        ...

    def summed(self, x: Values, cells: Array, size: int) -> Values:
        """A vector of zeros to which each value is added at its cell."""
        ...


def softmax(maths: Maths, energies: Values) -> Values:
    return maths.exp(energies - maths.log_total_exp(energies))


class NumpyMaths:
    exp, log = staticmethod(np.exp), staticmethod(np.log)

    def constant(self, values: Array) -> Values:
        return np.asarray(values, np.float32)

    def softplus(self, x: Values) -> Values:
        return np.logaddexp(x, np.float32(0))

    def log_softmax(self, x: Values) -> Values:
        x = x - x.max(-1, keepdims=True)
        return x - np.log(np.exp(x).sum(-1, keepdims=True))

    def total(self, x: Values) -> Values:
        return x.cumsum(-1)[..., -1:]

    def log_total_exp(self, x: Values) -> Values:
        highest = x.max(-1, keepdims=True)
        return highest + np.log(self.total(np.exp(x - highest)))

    def product(self, x: Values, matrix: Array) -> Values:
        return _native.Linear(matrix, None, "float32")(x)

    def take(self, x: Values, cells: Array) -> Values:
        return x.take(cells)

    def summed(self, x: Values, cells: Array, size: int) -> Values:
        sums = np.zeros(size, np.float32)
        np.add.at(sums, cells, x)
        return sums
