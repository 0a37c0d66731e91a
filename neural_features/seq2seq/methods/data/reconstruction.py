"""Round trips of monolingual text through the two directions (Cheng et al. 2016).

The loss of a sentence x is -log Σ_y p(y | x) p(x | y). Its best translation y stands for the sum.
Only the way back, p(x | y), is trained. A direction that learnt its own output would also learn its
own repetitions, and would soon write nothing else. Each epoch translates new sentences.
"""

from typing import TYPE_CHECKING

import numpy as np

from decoder import Text, UserError
from neural_features.seq2seq.methods.seams import Epoch, PairMaker
from neural_features.seq2seq.methods.word_pairs import WordPairs

if TYPE_CHECKING:
    from smt import TrainingJob

_FIRST_USE = 0.25  # Before this share of the training, the translations are too poor to learn from.
_LONGEST = 60  # In words.


def _usable(text: Text | None) -> Text:
    if not text:
        return Text.of([])
    return text.take(np.flatnonzero((text.ids.lengths > 0) & (text.ids.lengths <= _LONGEST)))


class Reconstruction(PairMaker):
    """Each direction gets as many pairs as there are real ones, unless the text has fewer lines."""

    needs_links = False
    monolingual = ("monolingual_source", "monolingual_target")

    def prepare(self, job: "TrainingJob") -> None:
        self._source, self._target = map(_usable, (job.monolingual_source, job.monolingual_target))
        if not (self._source or self._target):
            raise UserError(
                "reconstruction needs --monolingual-source or --monolingual-target, "
                f"with lines of up to {_LONGEST} words"
            )

    def learn(self, pairs: WordPairs) -> None:
        self._real = pairs

    def pairs(self, epoch: Epoch) -> WordPairs:
        if not self._target or epoch.done < _FIRST_USE:
            return self._real_pairs(epoch)
        target = self._drawn(self._target, epoch)
        return WordPairs(epoch.translate(target, True), target)

    def for_reverse(self, epoch: Epoch, forward: WordPairs) -> WordPairs:
        if not self._source or epoch.done < _FIRST_USE:
            return self._real_pairs(epoch)
        source = self._drawn(self._source, epoch)
        return WordPairs(source, epoch.translate(source, False))

    @property
    def _count(self) -> int:
        return min(len(self._real), max(len(self._source), len(self._target)))

    def _real_pairs(self, epoch: Epoch) -> WordPairs:
        """These stand in where there is nothing to reconstruct, so that all epochs are alike."""
        return self._real.take(epoch.random.permutation(len(self._real))[: self._count])

    def _drawn(self, text: Text, epoch: Epoch) -> Text:
        return text.take(np.resize(epoch.random.permutation(len(text)), self._count)).compact()
