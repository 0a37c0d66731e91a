"""Phrase pairs as short training pairs. Each epoch draws as many as there are sentences."""

import numpy as np

from neural_features.seq2seq.methods.data.splicing import Pieces, spliced
from neural_features.seq2seq.methods.seams import Epoch, PairMaker
from neural_features.seq2seq.methods.word_pairs import WordPairs


class PhrasePairs(PairMaker):
    def learn(self, pairs: WordPairs) -> None:
        self._pairs = pairs

    def pairs(self, epoch: Epoch) -> WordPairs:
        phrases = self._pairs.phrases
        drawn = phrases.take(epoch.random.permutation(len(phrases.pair))[: len(self._pairs), None])
        origin = np.zeros_like(drawn.pair)
        source = Pieces(drawn.source_start, drawn.source_stop, origin)
        return spliced(self._pairs, source, Pieces(drawn.target_start, drawn.target_stop, origin))
