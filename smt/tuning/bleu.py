"""BLEU over tokenised text, quickly enough for n-best lists."""

from collections.abc import Sequence

import numpy as np

from decoder.ragged import Array
from decoder.vocabulary import Text
from smt.tuning import _native

STATISTIC_COUNT = 10


class BleuScorer:
    def __init__(self, references: Sequence[Sequence[Sequence[str]]]) -> None:
        """`references` holds one or more translations of the whole set."""
        self._per_sentence = len(references)
        self._references = Text.of(words for own in zip(*references, strict=True) for words in own)
        self._ids = {word: at for at, word in enumerate(self._references.words)}

    def statistics(self, hypotheses: Text, sentences: Array) -> Array:
        """A row for each hypothesis, in sacrebleu's layout."""
        return _native.bleu_statistics(
            hypotheses.renumbered(self._ids, -1),
            sentences.astype(np.int64),
            self._references.ids,
            self._per_sentence,
        ).reshape(-1, STATISTIC_COUNT)


def corpus_bleu(statistics: Array) -> float:
    return _native.bleu(statistics.sum(axis=0).tolist())
