"""Translating with a network alone, without a phrase table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from decoder.base.ragged import Ragged
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations, Options
from decoder.features.layout import Layout
from decoder.features.protocols import Suggester, Suggestions
from decoder.search.linked_terms import Link, with_terms
from decoder.search.nbest import NBestLists
from decoder.search.terms import Sentence


@dataclass(frozen=True)
class NetworkBeam:
    """Runs the network's beam search.

    Each translation becomes a derivation of one improvised phrase, whose total is the score of
    the single feature `name`. If the network gives links, they place the sentence's terms.
    """

    name: str
    network: Suggester
    beam: int
    is_reserved: Callable[[str], bool]

    def search(self, sentences: Sequence[Sentence], count: int) -> NBestLists:
        source = Text.of(sentence.words for sentence in sentences)
        found = self.network.suggest(source, self.beam)
        links = (Ragged.of([[]] * len(found.sentence)),) * 2
        if hasattr(self.network, "links"):
            found = _best(found, count)
            links = self.network.links(source.take(found.sentence), found.target)
            found, links = self._with_terms(sentences, found, *links)
        sentence, target, totals = found
        lengths = source.ids.lengths[sentence]
        options = Options(
            sentence=sentence,
            start=np.zeros_like(lengths),
            stop=lengths,
            copied=np.zeros(len(sentence), bool),
            target=target,
            source_links=links[0],
            target_links=links[1],
            improvised=np.ones(len(sentence), bool),
        )
        steps = Ragged.of([option] if length else [] for option, length in enumerate(lengths))
        batch, layout = Batch(source, options), Layout({self.name: [1.0]})
        lists = NBestLists(batch, Derivations(sentence, steps), layout, totals[:, None], totals)
        return lists.best(count)

    def _with_terms(
        self, sentences: Sequence[Sentence], found: Suggestions, sources: Ragged, targets: Ragged
    ) -> tuple[Suggestions, tuple[Ragged, Ragged]]:
        texts, links = list[list[str]](), list[list[Link]]()
        rows = found.sentence.tolist(), found.target.sentences(), sources.tolist(), targets.tolist()
        for number, words, *ends in zip(*rows, strict=True):
            terms = sentences[number].terms
            edited = with_terms(words, zip(*ends, strict=True), terms, self.is_reserved)
            texts.append(edited[0])
            links.append(edited[1])
        sources, targets = (
            Ragged.of([link[end] for link in row] for row in links) for end in (0, 1)
        )
        return found._replace(target=Text.of(texts)), (sources, targets)


def _best(found: Suggestions, count: int) -> Suggestions:
    ranks = np.arange(len(found.sentence)) - found.sentence.searchsorted(found.sentence)
    rows = np.flatnonzero(ranks < count)
    return Suggestions(found.sentence[rows], found.target.take(rows), found.totals[rows])
