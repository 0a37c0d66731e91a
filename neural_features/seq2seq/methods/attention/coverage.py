"""Attention that turns away from what has been translated (Tu et al. 2016).

The energy of source subword j falls by w × C_j / Φ_j. C_j is the attention that j has had, Φ_j is
its learnt fertility, and w is read from the decoder's state. C sums the attention before any bias,
so that training can compute all steps at once.
"""

from neural_features.seq2seq.methods.maths import Values
from neural_features.seq2seq.methods.seams import AttentionBias, View

_LEAST_FERTILITY = 0.2


class Coverage(AttentionBias):
    state_readouts = source_readouts = 1

    def bias(self, energies: Values, view: View) -> Values:
        fertility = _LEAST_FERTILITY + view.maths.softplus(view.source[:, :, 0])
        return -view.maths.softplus(view.state) * view.covered / fertility
