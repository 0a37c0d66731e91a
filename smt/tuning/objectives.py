"""BLEU and chrF over tokenised text, quickly enough for n-best lists."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from smt.text.raw.subwords import WORD_START
from smt.text.scripts import SPACED, TOUCHING
from smt.tuning import _native

# In tokens, these only say where the spaces go, and chrF does not count spaces.
_SPACE_MARKS = WORD_START + SPACED + TOUCHING


@dataclass(frozen=True)
class Objective:
    title: str
    native: "_native._Metric"
    over_characters: bool
    smoothing: tuple[int, ...]  # Added to the statistics of a sentence that is scored alone.
    for_sentences: "_native._Metric | None" = None  # Replaces `native` for such a sentence.

    def corpus_score(self, statistics: Array) -> float:
        return float(self.native.scores(statistics.sum(axis=0, dtype=np.int32))[0])

    def sentence_scores(self, statistics: Array) -> Array:
        metric = self.for_sentences or self.native
        return metric.scores(statistics + np.array(self.smoothing, np.int32))


OBJECTIVES = {
    # BLEU+1 adds one to the counts above unigrams. That favours short output unless the reference
    # length also grows by one (Nakov et al. 2012).
    "bleu": Objective("BLEU", _native.bleu, False, (0, 1, 0, 1, 1, 1, 0, 1, 1, 1)),
    # Only a whole set is penalised for its length, since single sentences rightly vary.
    "chrf": Objective("chrF", _native.unpadded_chrf, True, (0,), _native.chrf),
}


class Scorer:
    """Compares hypotheses with the references of a fixed set of sentences."""

    def __init__(
        self,
        objective: Objective,
        references: Sequence[Sequence[Sequence[str]]],
        space_marks: str = _SPACE_MARKS,
    ) -> None:
        """`references` holds one or more translations of the whole set."""
        self._space_marks = space_marks
        self._objective, self._per_sentence = objective, len(references)
        text = Text.of(
            words for alternatives in zip(*references, strict=True) for words in alternatives
        )
        self._ids = {word: word_id for word_id, word in enumerate(text.words)}
        self._references = self._symbols(text)

    def statistics(self, hypotheses: Text, sentences: Array) -> Array:
        """A row of statistics for each hypothesis, in sacrebleu's layout.

        `sentences` gives the number of each hypothesis's sentence, and must be sorted.
        """
        return self._objective.native.statistics(
            hypotheses=self._symbols(hypotheses),
            sentences=sentences.astype(np.int64),
            references=self._references,
            per_sentence=self._per_sentence,
        )

    def _symbols(self, text: Text) -> Ragged:
        if not self._objective.over_characters:
            return text.renumbered(self._ids, -1)
        spellings = Ragged.of(
            [ord(c) for c in word if not (c.isspace() or c in self._space_marks)]
            for word in text.words
        )
        by_token = spellings.take(text.ids.values)
        return Ragged(by_token.values, by_token.offsets[text.ids.offsets])


def chrf_of_each(texts: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """sacrebleu's sentence chrF. `references` holds one or more translations of all the texts."""
    chrf = OBJECTIVES["chrf"]
    scorer = Scorer(chrf, [list(map(str.split, side)) for side in references], space_marks="")
    statistics = scorer.statistics(Text.of(map(str.split, texts)), np.arange(len(texts)))
    scores: list[float] = chrf.sentence_scores(statistics).tolist()
    return scores
