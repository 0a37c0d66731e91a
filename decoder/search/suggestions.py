"""Adding the translations that a feature suggests to the n-best lists.

As in the soft forced decoding of Zhang et al. (2017), a forced search explains each suggestion with
the table where it can, and with improvised pairs elsewhere. The suggestion then has phrases, links
and the scores of all features, like any other translation.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from decoder.base.ragged import Array
from decoder.features.negation_guard import NegationGuard
from decoder.features.protocols import Suggester, Suggestions
from decoder.search.nbest import NBestLists
from decoder.search.option_sources import OptionSource, with_options
from decoder.search.searchers.protocol import Searcher
from decoder.search.terms import Demand, Sentence

# Longer sentences get no suggestions, as improvised pairs grow with the square of the length.
_LONGEST_SENTENCE = 100
_BATCH_WORDS = 4000


@dataclass(frozen=True)
class SuggestedDerivations:
    suggesters: Sequence[Suggester]
    forced: Searcher
    improvised_pairs: OptionSource
    negation_guard: NegationGuard | None

    def beside(
        self, lists: NBestLists, sentences: Sequence[Sentence]
    ) -> Iterator[tuple[NBestLists, Array]]:
        """Batches of derivations of the suggestions that `lists` does not hold yet.

        Each batch comes with the number in `sentences` of each of its sentences. A suggestion that
        breaks the demand of a term has no derivation, and so drops out.
        """
        suggested = _new_suggestions(self.suggesters, lists, sentences, self.negation_guard)
        size = max(_BATCH_WORDS // max(len(sentence.words) + 1 for sentence in sentences), 1)
        for first in range(0, len(suggested), size):
            batch = suggested[first : first + size]
            to_spell = [
                with_options(_to_spell(sentences[number], words), [self.improvised_pairs])
                for number, words in batch
            ]
            yield self.forced.search(to_spell, 1), np.array([number for number, _ in batch])


def _to_spell(sentence: Sentence, words: Sequence[str]) -> Sentence:
    """Two placeholders are the same word, so a derivation that swaps them would spell it too."""
    counts = Counter(term.words for term in sentence.terms if term.demand >= Demand.ONCE)
    terms = [
        term._replace(demand=Demand.IN_ORDER)
        if term.demand == Demand.ONCE and counts[term.words] > 1
        else term
        for term in sentence.terms
    ]
    return replace(sentence, terms=terms, given_translation=words)


def _ask(suggester: Suggester, lists: NBestLists, rows: Array) -> Suggestions:
    """The suggestions for the sentences `rows`, which are numbered by their places in `rows`."""
    source, sentence = lists.batch.original_source().take(rows), lists.derivations.sentence
    if not hasattr(suggester, "suggest_beside"):
        return suggester.suggest(source, suggester.suggestions)
    listed = np.flatnonzero(np.isin(sentence, rows))
    suggestions: Suggestions = suggester.suggest_beside(
        source, np.searchsorted(rows, sentence[listed]), lists.target().take(listed)
    )
    return suggestions


def _new_suggestions(
    suggesters: Sequence[Suggester],
    lists: NBestLists,
    sentences: Sequence[Sentence],
    negation_guard: NegationGuard | None,
) -> list[tuple[int, tuple[str, ...]]]:
    """The suggestions that are not in `lists`, each with the number of its sentence."""
    if not suggesters:
        return []
    source = lists.batch.source
    lengths = source.ids.lengths
    # A sentence that is searched in several orders gets its suggestions only once.
    is_first = [not sentence.order or sentence.order.is_best for sentence in sentences]
    rows = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST_SENTENCE) & is_first)
    suggested: list[tuple[int, tuple[str, ...]]] = []
    for suggester in suggesters:
        sentence, target, _ = _ask(suggester, lists, rows)
        if negation_guard:
            # Improvised pairs could spell a suggestion that drops or adds a negation.
            allowed = np.flatnonzero(negation_guard.allows(source.take(rows[sentence]), target))
            sentence, target = sentence[allowed], target.take(allowed)
        suggested += zip(rows[sentence].tolist(), map(tuple, target.sentences()), strict=True)
    translations = map(tuple, lists.target().sentences())
    listed = set(zip(lists.derivations.sentence.tolist(), translations, strict=True))
    return [suggestion for suggestion in dict.fromkeys(suggested) if suggestion not in listed]
