"""A bias towards the translations of the attended source subwords (Arthur et al. 2016).

The score of subword e gains λ × log(1 + Σ_j α_j p(e | f_j) / ε), where λ is read from the
decoder's state.
"""

import numpy as np

from decoder import Array, Ragged
from neural_features.common.runs import runs
from neural_features.seq2seq.methods.encoding import encoded
from neural_features.seq2seq.methods.maths import Maths, Values
from neural_features.seq2seq.methods.output.translation_table import TableAdviser, TranslationTable
from neural_features.seq2seq.methods.word_pairs import WordPairs

_EPSILON = 0.01
_TRANSLATIONS = 10  # Of each source subword.
_ROUNDS = 4


class Lexicon(TableAdviser):
    state_readouts = 1
    file_name = "lexicon.safetensors"

    def table(self, pairs: WordPairs) -> TranslationTable:
        """Links join words. IBM Model 1 shares each link out among those words' subwords."""
        given, predicted, linked = encoded(pairs, self.subwords)
        assert linked is not None
        places = runs(*(given.offsets[predicted.rows] + linked.values.T))
        token = places.rows
        source, target = given.values[places.values], predicted.values[token]
        pair = np.unique(source * len(self.subwords) + target, return_inverse=True)[1]
        weights = 1 / places.lengths[token]
        for _ in range(_ROUNDS):
            weights = np.bincount(pair, weights)[pair] / np.bincount(source, weights)[source]
            weights /= np.bincount(token, weights)[token]
        one_each = np.arange(len(token) + 1)
        sides = Ragged(source, one_each), Ragged(target, one_each)
        return TranslationTable.counted(*sides, weights, _TRANSLATIONS)

    def stretches(self, rows: Ragged) -> tuple[Array, Array]:
        starts = np.arange(len(rows.values))
        return starts, starts + 1

    def advised(self, maths: Maths, scores: Values, evidence: Values, state: Values) -> Values:
        return scores + maths.softplus(state) * maths.log(1 + evidence / _EPSILON)
