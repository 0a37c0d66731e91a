"""Adam (Kingma and Ba 2015) over numpy arrays, since tuning does without torch.

With m and v the running means of the gradient and of its square, step t is

    θ -= rate * sqrt(1 - β2^t) / (1 - β1^t) * m / (sqrt(v) + ε)
"""

from collections.abc import Sequence

import numpy as np

from decoder.base.ragged import Array

_BETA_1, _BETA_2 = 0.9, 0.999


class Adam:
    def __init__(self, parameters: Sequence[Array], epsilon: float = 1e-8) -> None:
        """The arrays are changed in place."""
        self._slots = [(array, np.zeros_like(array), np.zeros_like(array)) for array in parameters]
        self._steps, self._epsilon = 0, epsilon

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        self._steps += 1
        rate *= (1 - _BETA_2**self._steps) ** 0.5 / (1 - _BETA_1**self._steps)
        for (parameter, mean, square), gradient in zip(self._slots, gradients, strict=True):
            mean += (1 - _BETA_1) * (gradient - mean)
            square += (1 - _BETA_2) * (gradient * gradient - square)
            parameter -= rate * mean / (np.sqrt(square) + self._epsilon)
