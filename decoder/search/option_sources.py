"""Sources of translation options besides the phrase table.

Native code looks up the table and copies unknown words, since both happen for every span of every
sentence. Any other knowledge joins through an `OptionSource`, whose options then compete in
whichever search runs.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from decoder.base.vocabulary import Vocabulary
from decoder.search.terms import Demand, Sentence, Term

# Picks from a vocabulary the ids of the target words that only a forced term may bring in.
ChooseReserved = Callable[[Vocabulary], list[int]]

_LONGEST_IMPROVISED_PAIR = 3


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


@dataclass(frozen=True)
class ImprovisedPairs:
    """The pairs that let a forced search spell its given translation where the table cannot.

    Any source word may become any short stretch of the translation, or nothing.
    """

    choose_reserved: ChooseReserved

    def options(self, sentence: Sentence) -> Iterable[Term]:
        translation = sentence.given_translation or ()
        reserved = {
            translation[index] for index in self.choose_reserved(Vocabulary.of(translation))
        }
        stretches = {
            tuple(translation[start : start + length])
            for start in range(len(translation))
            for length in range(_LONGEST_IMPROVISED_PAIR + 1)
        }
        permitted = sorted(filter(reserved.isdisjoint, stretches)) if sentence.words else []
        return [Term(0, len(sentence.words), words, Demand.IMPROVISED) for words in permitted]
