"""Round trips of monolingual text through the two directions (Cheng et al. 2016).

The loss of a sentence x is -log Σ_y p(y | x) p(x | y). Its best translation y stands for the sum,
so both directions train on the pair of x and y. Each epoch translates new sentences.
"""

from typing import TYPE_CHECKING

from decoder import Text, UserError
from neural_features.seq2seq.methods.seams import Epoch, PairMaker
from neural_features.seq2seq.methods.word_pairs import WordPairs

if TYPE_CHECKING:
    from smt import TrainingJob

_FIRST_USE = 0.25  # Before this share of the training, the translations are too poor to learn from.
_LONGEST = 60  # In words.


class Reconstruction(PairMaker):
    needs_links = False
    monolingual = ("monolingual_source", "monolingual_target")

    def prepare(self, job: "TrainingJob") -> None:
        self._texts = job.monolingual_source, job.monolingual_target
        if not any(self._texts):
            raise UserError("reconstruction needs --monolingual-source or --monolingual-target")

    def learn(self, pairs: WordPairs) -> None:
        self._count = len(pairs)

    def pairs(self, epoch: Epoch) -> WordPairs:
        """From each language, as many sentences as there are real pairs."""
        sources, targets = [Text.of([])], [Text.of([])]
        for reverse, text in zip((False, True), self._texts, strict=True):
            if text and epoch.done >= _FIRST_USE:
                rows = epoch.random.permutation(len(text))[: self._count]
                lengths = text.ids.lengths[rows]
                drawn = text.take(rows[(lengths > 0) & (lengths <= _LONGEST)]).compact()
                made = epoch.translate(drawn, reverse)
                sources.append(made if reverse else drawn)
                targets.append(drawn if reverse else made)
        return WordPairs(Text.joined(*sources), Text.joined(*targets))
