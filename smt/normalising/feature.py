"""The feature `spelling`, which offers and scores modern spellings of unseen words.

The first score is log p(modern | old) for such a word. The second is the word LM's log probability
of the option as a line by itself. With the opposite of the LM's weight, it leaves the LM only what
the neighbours add, so a word that stands alone on its line is not affected by the LM at all.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.features.batch import Batch
from decoder.model.ngram import NgramModel
from decoder.search.terms import Demand, Sentence, Term
from smt.normalising.unseen.proposing import Proposer, is_respelt
from smt.normalising.unseen.ranking import RANKER, Features, Ranker
from smt.normalising.unseen.word_counts import WordCounts, hashes_of

FEATURE_NAME = "spelling"
KNOWN, WORD_LM = "known", "word-lm"  # Folders, beside those of the proposer and the ranker.
_MOST_OFFERS, _LEAST_LOG_PROBABILITY = 8, -9.0
_REMEMBERED_WORDS = 200_000


class Feature:
    score_count = 2

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        self._proposer, self._ranker = Proposer(folder, runtime), Ranker.open(folder / RANKER)
        self._known, self._lm = WordCounts.open(folder / KNOWN), NgramModel.open(folder / WORD_LM)
        if len(self._ranker.of_scores) != len(self._proposer.starting_weights):
            raise UserError(f"{folder / RANKER} is of another model; restore it from a copy")
        # By old word: its modern spellings, with their log probabilities. A known word has none.
        self._offers: dict[str, dict[str, float]] = {}
        self._alone = lru_cache(_REMEMBERED_WORDS)(self._score_alone)

    def offer_options(self, sentences: Sequence[Sentence]) -> list[list[Term]]:
        if len(self._offers) > _REMEMBERED_WORDS:
            self._offers.clear()
        self._guess(word for sentence in sentences for word in sentence.words)
        return list(map(self._terms, sentences))

    def _guess(self, words: Iterable[str]) -> None:
        if not (new := sorted({word for word in words if word not in self._offers})):
            return
        offers: dict[str, dict[str, float]] = {word: {} for word in new}
        counts = self._known.look_up(hashes_of(new))
        unseen = [word for word, n in zip(new, counts, strict=True) if not n and is_respelt(word)]
        for found in self._proposer.propose(unseen):
            scores = self._ranker.log_probabilities(Features.of(found))
            for row in np.argsort(-scores, kind="stable").tolist():
                of_word = offers[found.words[found.word[row]]]
                if len(of_word) < _MOST_OFFERS and scores[row] > _LEAST_LOG_PROBABILITY:
                    of_word[found.spellings[row]] = scores[row]
        self._offers |= offers

    def _terms(self, sentence: Sentence) -> list[Term]:
        forced = (term for term in sentence.terms if term.demand >= Demand.FORCED)
        taken = {position for term in forced for position in range(term.start, term.stop)}
        return [
            Term(position, position + 1, tuple(spelling.split(" ")))
            for position, word in enumerate(sentence.words)
            for spelling in (self._offers[word] if position not in taken else ())
        ]

    def score_options(self, batch: Batch) -> Array:
        olds = map(" ".join, batch.source_phrases().sentences())
        moderns = map(" ".join, batch.options.target.sentences())
        scores = [
            (self._offers.get(old, {}).get(modern, 0.0), self._alone(modern))
            for old, modern in zip(olds, moderns, strict=True)
        ]
        return np.array(scores).reshape(-1, self.score_count)

    def _score_alone(self, modern: str) -> float:
        return float(self._lm.score(modern.split()).sum()) * math.log(10)
