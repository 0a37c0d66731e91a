"""Attention that prefers the diagonal (Cohn et al. 2016).

At step i, the energy of source position j falls by s × (log(1 + j) - log(1 + i) - μ)². The
sharpness s and the shift μ are read from the decoder's state.
"""

import numpy as np

from neural_features.seq2seq.methods.maths import Values
from neural_features.seq2seq.methods.seams import AttentionBias, View


class PositionBias(AttentionBias):
    state_readouts = 2

    def bias(self, energies: Values, view: View) -> Values:
        maths = view.maths
        distance = np.log1p(np.arange(energies.shape[1])) - np.log1p(view.step)[:, None]
        sharpness, shift = maths.softplus(view.state[:, :1]), view.state[:, 1:]
        # A companion starts its own diagonal, so only the sentence itself is biased.
        in_sentence = maths.constant(view.parts == 0)
        return -in_sentence * sharpness * (maths.constant(distance) - shift) ** 2
