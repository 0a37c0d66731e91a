"""Copying the attended subword of a companion, through a learnt gate (See et al. 2017)."""

import numpy as np

from decoder import Ragged
from neural_features.seq2seq.methods.encoding import part_numbers
from neural_features.seq2seq.methods.maths import Maths, Values
from neural_features.seq2seq.methods.output.advice import ANY, StretchAdvice, mixed
from neural_features.seq2seq.methods.seams import Adviser


class Pointer(Adviser):
    state_readouts = 2

    def advice(self, given: Ragged, reverse: bool, reference: Ragged | None) -> StretchAdvice:
        labels = self.subwords.labels(given.values, reverse)
        places = np.flatnonzero((part_numbers(given) > 0) & self.subwords.is_spelt(labels))
        start, count = given.positions[places], len(places)
        offsets = places.searchsorted(given.offsets)
        return StretchAdvice(
            offsets, start, start + 1, np.full(count, ANY), labels[places], np.ones(count)
        )

    def advised(self, maths: Maths, scores: Values, evidence: Values, state: Values) -> Values:
        return mixed(maths, scores, evidence, state)
