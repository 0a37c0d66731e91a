"""Subwords that a stretch of the source recommends, to the degree that it is attended to."""

from typing import NamedTuple

import numpy as np

from decoder import Array
from neural_features.common.runs import runs
from neural_features.seq2seq.methods.maths import Maths, Values

ANY = -1


class StretchAdvice(NamedTuple):
    """Items, grouped by sentence. `start` and `stop` are positions in the sentence."""

    offsets: Array  # Of each sentence's items.
    start: Array
    stop: Array
    previous: Array  # The subword that must just have been written, or ANY.
    label: Array
    weight: Array

    def evidence(
        self, maths: Maths, shares: Values, sentence: Array, history: Array, classes: int
    ) -> Values:
        """Each label's *mass*: the sum over its items of weight × the attention on the stretch."""
        by_row = runs(self.offsets[sentence], self.offsets[sentence + 1])
        rows, items = by_row.rows, by_row.values
        needed = self.previous[items]
        applies = np.flatnonzero((needed == ANY) | (needed == history[rows, -1]))
        rows, items = rows[applies], items[applies]
        running, firsts = shares.cumsum(1), rows * shares.shape[1]
        up_to_stop = maths.take(running, firsts + self.stop[items] - 1)
        attention = up_to_stop - maths.take(running - shares, firsts + self.start[items])
        weighted = attention.clip(0) * maths.constant(self.weight[items])
        sums = maths.summed(weighted, rows * classes + self.label[items], len(sentence) * classes)
        return sums.reshape(len(sentence), classes)


def mixed(maths: Maths, scores: Values, mass: Values, state: Values) -> Values:
    """log((1 - g) p + g q), where p is the softmax of the scores and q is the normalised mass.

    The gate g is read from the decoder's state, and from how much mass there is.
    """
    total = mass.sum(1)[:, None] + 1e-3
    opening = state[:, :1] + (1 + state[:, 1:]) * maths.log(total)
    gate, rest = maths.exp(-maths.softplus(-opening)), maths.exp(-maths.softplus(opening))
    return maths.log(rest * maths.exp(maths.log_softmax(scores)) + gate / total * mass + 1e-12)
