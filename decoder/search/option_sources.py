"""Sources of translation options besides the phrase table.

Native code looks up the table and copies unknown words, since both happen for every span of every
sentence. Any other knowledge joins through an `OptionSource`, whose options then compete in
whichever search runs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Protocol

from decoder.base.vocabulary import Vocabulary
from decoder.search.terms import Demand, Sentence, Term

# Picks from a vocabulary the ids of the target words that only a forced term may bring in.
ChooseReserved = Callable[[Vocabulary], list[int]]


class OptionSource(Protocol):
    def options(self, sentence: Sentence) -> Iterable[Term]:
        """Translations of spans of the sentence, in any order.

        They get LM scores, penalties and the scores of plugins, but no phrase scores.
        """
        ...


def with_options(sentence: Sentence, sources: Iterable[OptionSource]) -> Sentence:
    """The sentence, with the options of all the sources added to its terms."""
    options = [option for source in sources for option in source.options(sentence)]
    return replace(sentence, terms=[*sentence.terms, *options]) if options else sentence


def with_offers(sentences: Sequence[Sentence], features: Iterable[object]) -> Sequence[Sentence]:
    """The sentences, with the options of the features that also offer translations.

    Such a feature has the method `offer_options(sentences)`, which returns each sentence's terms.
    """
    for feature in features:
        if hasattr(feature, "offer_options"):
            sentences = [
                replace(sentence, terms=[*sentence.terms, *terms])
                for sentence, terms in zip(sentences, feature.offer_options(sentences), strict=True)
            ]
    return sentences


class ImprovisedPairs:
    """The pairs that let a forced search spell its given translation where the table cannot.

    Any source word may become any short stretch of the translation, or nothing.
    """

    def __init__(self, choose_reserved: ChooseReserved) -> None:
        self._is_reserved = lru_cache(maxsize=1 << 16)(
            lambda word: bool(choose_reserved(Vocabulary.of([word])))
        )

    def options(self, sentence: Sentence) -> Iterable[Term]:
        translation = sentence.given_translation or ()
        if not (sentence.words and translation):
            return []
        reserved = [place for place, word in enumerate(translation) if self._is_reserved(word)]
        between_reserved = pairwise([-1, *reserved, len(translation)])
        return [
            Term(0, len(sentence.words), tuple(translation[after + 1 : stop]), Demand.ANY_STRETCH)
            for after, stop in between_reserved
        ]
