"""Posterior regularisation with log-linear priors (Zhang et al. 2017).

The loss of a sentence is KL(Q ‖ P) over a few of the network's translations y. P(y) is in
proportion to p(y)^α, and Q(y) to exp(γ · φ(y)). γ is learnt. φ counts the source's words and its
longer phrases whose usual translations y has, and says how far y is from the usual length.
"""

from typing import TYPE_CHECKING

from neural_features.seq2seq.methods.dictionary import Words, best_translations
from neural_features.seq2seq.methods.seams import SequenceObjective
from neural_features.seq2seq.methods.word_pairs import LONGEST_PHRASE, WordPairs

if TYPE_CHECKING:
    from torch import Tensor

_SHARPNESS = 0.2  # α
_LEAST_COUNT = 2  # A pair that was seen once would only give away its own sentence's reference.


class PosteriorRegularisation(SequenceObjective):
    needs_links = True
    first_parameters = (1.0, 0.5, 1.0)

    def learn(self, pairs: WordPairs) -> None:
        self._translations = best_translations(pairs, _LEAST_COUNT)
        self._length_ratio = len(pairs.target.ids.values) / len(pairs.source.ids.values)

    def features(self, source: list[str], reference: list[str], output: list[str]) -> list[float]:
        written = _phrases(output)
        kept = [words for words in _phrases(source) if self._translations.get(words) in written]
        single = sum(len(words) == 1 for words in kept)
        # Counted in words, like the matches, or else a padded output would gain more than it lost.
        deviation = abs(len(output) - self._length_ratio * len(source))
        return [single, len(kept) - single, -deviation]

    def loss(self, log_p: "Tensor", features: "Tensor", parameters: "Tensor") -> "Tensor":
        prior = (features * parameters).sum(1).log_softmax(0)
        return (prior.exp() * (prior - (_SHARPNESS * log_p).log_softmax(0))).sum()


def _phrases(words: list[str]) -> set[Words]:
    lengths = range(1, LONGEST_PHRASE + 1)
    return {tuple(words[start : start + n]) for start in range(len(words)) for n in lengths}
