"""The phrase table's next subwords, through a learnt gate (Wang et al. 2017; Tang et al. 2016).

p(e) = (1 - g) p_network(e) + g p_table(e). Each phrase pair that fits the sentence recommends the
first subword of its translation, and any subword whose predecessor was just written. It does so in
proportion to its probability and to the attention on its source phrase.
"""

import numpy as np

from decoder import Array, Ragged, Text
from neural_features.common.runs import slices_of
from neural_features.common.word_ids import END, START
from neural_features.seq2seq.methods.maths import Maths, Values
from neural_features.seq2seq.methods.output.advice import mixed
from neural_features.seq2seq.methods.output.translation_table import TableAdviser, TranslationTable
from neural_features.seq2seq.methods.word_pairs import LONGEST_PHRASE, WordPairs

_TRANSLATIONS = 5  # Of each source phrase.


class Recommendations(TableAdviser):
    state_readouts = 2
    file_name = "phrases.safetensors"

    def table(self, pairs: WordPairs) -> TranslationTable:
        def spelt(text: Text, starts: Array, stops: Array) -> Ragged:
            words = self.subwords.by_word(text)
            return slices_of(words.values, words.offsets[starts], words.offsets[stops])

        phrases = pairs.phrases
        source = spelt(pairs.source, phrases.source_start, phrases.source_stop)
        target = spelt(pairs.target, phrases.target_start, phrases.target_stop)
        return TranslationTable.counted(source, target, np.ones(len(source)), _TRANSLATIONS)

    def stretches(self, rows: Ragged) -> tuple[Array, Array]:
        is_mark = (rows.values == END) | (rows.values == START)
        edges = np.flatnonzero(self.subwords.opens_word[rows.values] | is_mark)
        marks_before = np.append(0, is_mark[edges].cumsum())
        first, length = np.divmod(np.arange(len(edges) * LONGEST_PHRASE), LONGEST_PHRASE)
        stop = np.minimum(first + length + 1, len(edges))
        # Every row ends with a mark, so a stretch that holds no mark stays within its row.
        is_phrase = marks_before[stop] == marks_before[first]
        return edges[first[is_phrase]], edges[stop[is_phrase]]

    def advised(self, maths: Maths, scores: Values, evidence: Values, state: Values) -> Values:
        return mixed(maths, scores, evidence, state)
