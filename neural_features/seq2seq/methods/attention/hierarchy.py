"""Attention in two levels, for choosing among several systems' outputs (Zhou et al. 2017).

Each part k of the input gets its own attention α_k, and so a context c_k. The parts are then
weighed by softmax_k(s · c_k), where s is read from the decoder's state.
"""

from neural_features.seq2seq.methods.maths import IMPOSSIBLE, Values
from neural_features.seq2seq.methods.seams import AttentionBias, View

_WIDTH = 8


class Hierarchy(AttentionBias):
    state_readouts = source_readouts = _WIDTH

    def bias(self, energies: Values, view: View) -> Values:
        maths, bias = view.maths, 0 * energies
        relevance = (view.source * view.state[:, None]).sum(2) / _WIDTH**0.5
        for part in range(view.parts.max() + 1):
            is_inside = maths.constant(view.parts == part)
            within = energies + IMPOSSIBLE * (1 - is_inside)
            log_total = maths.log_total_exp(within)
            of_part = maths.total(maths.exp(within - log_total) * relevance)
            bias = bias + is_inside * (of_part - log_total)
        return bias
