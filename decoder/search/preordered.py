"""Searching each sentence in the orders that a parser gives it.

Only the searchers see those orders. What goes in and what comes out is in the original order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations
from decoder.preordering.parser import Mark
from decoder.search.engine import Engine
from decoder.search.hints import moved_hints
from decoder.search.nbest import NBestLists, Phrase, phrases_of
from decoder.search.searchers.protocol import Searcher
from decoder.search.terms import Demand, Order, Sentence, Term

_MARKS = {Demand.IN_ORDER: Mark.IN_ORDER, Demand.WALL: Mark.WALL}


@dataclass(frozen=True)
class Preordered:
    """Runs a searcher on every order, and merges the lists of each sentence."""

    searcher: Searcher
    engine: Engine

    def search(self, sentences: Sequence[Sentence], count: int) -> NBestLists:
        ordered = in_orders(sentences, self.engine)
        is_first = np.array([bool(one.order and one.order.is_best) for one in ordered])
        lists, owner = self.searcher.search(ordered, count), np.cumsum(is_first) - 1
        batch, steps = lists.batch.in_original_order(), lists.derivations
        options = replace(batch.options, sentence=owner[batch.options.sentence])
        merged = replace(
            lists,
            batch=Batch(batch.source.take(np.flatnonzero(is_first)), options),
            derivations=Derivations(owner[steps.sentence], steps.options),
        )
        if count > 1 and not is_first.all():
            is_forced = sentences[0].given_translation is not None
            merged = _without_repeats(merged.best(len(steps)), by_phrases=is_forced)
        return merged.best(count)


def in_orders(sentences: Sequence[Sentence], engine: Engine) -> list[Sentence]:
    """Each sentence in each of its orders, best first. Without a parser, they stay as they are."""
    if not (preordering := engine.features.preordering):
        return list(sentences)
    text = Text.of(sentence.words for sentence in sentences)
    owner, positions, scores = preordering.parser.orders(
        text,
        _marks(sentences, text.ids.offsets),
        count=preordering.options.orders,
        margin=preordering.options.margin,
        threads=engine.threads,
    )
    words = Text(text.words, text.ids.take(owner).at(positions)).sentences()
    places = positions.inverted()
    originals = [sentences[number] for number in owner.tolist()]
    hints = moved_hints([sentence.hints for sentence in originals], places)
    is_best = (np.diff(owner, prepend=-1) > 0).tolist()
    return [
        Sentence(
            words[row],
            [_moved_term(term, places[row]) for term in sentence.terms],
            sentence.given_translation,
            hints[row],
            Order(positions[row], float(scores[row]), is_best[row]),
            sentence.context,
        )
        for row, sentence in enumerate(originals)
    ]


def restored_phrase(phrase: Phrase, sentence: Sentence) -> Phrase:
    """A phrase of a sentence that may be preordered, with the positions of the original order."""
    if not sentence.order or phrase.start == phrase.stop:
        return phrase
    positions = sentence.order.positions[phrase.start : phrase.stop].tolist()
    start, stop = min(positions), max(positions) + 1
    links = [(positions[i] - start, j) for i, j in phrase.links]
    gaps = tuple(at - start for at in range(start, stop) if at not in positions)
    return replace(phrase, start=start, stop=stop, links=links, gaps=gaps)


def _marks(sentences: Sequence[Sentence], offsets: Array) -> Array:
    """The parser keeps the words of a term together, and obeys the term's demand on their order."""
    marks = np.zeros(offsets[-1], np.uint8)
    for sentence, first in zip(sentences, offsets.tolist(), strict=False):
        for start, stop, _, demand in sentence.terms:
            if not 0 <= start < stop <= len(sentence.words):
                raise ValueError("a term is empty or outside its sentence")
            if stop - start > 1:
                marks[first + start : first + stop - 1] |= np.uint8(Mark.TIED_TO_NEXT)
            if demand in _MARKS:
                marks[first + start] |= np.uint8(_MARKS[demand])
    return marks


def _moved_term(term: Term, places: Array) -> Term:
    start = int(places[term.start])
    return Term(start, start + term.stop - term.start, term.words, term.demand)


def _without_repeats(lists: NBestLists, *, by_phrases: bool) -> NBestLists:
    """Keep the first of the rows that have the same words, or else the same phrases."""
    steps = lists.derivations.options
    rows = lists.target().ids
    if by_phrases:
        numbers: dict[object, int] = {}
        phrases = [
            numbers.setdefault((*phrase.positions, *phrase.words), len(numbers))
            for phrase in phrases_of(lists.batch.options)
        ]
        rows = steps.with_values(np.array(phrases, np.int32)[steps.values])
    packed, edges = rows.values.tobytes(), (rows.offsets * rows.values.itemsize).tolist()
    firsts: dict[tuple[int, bytes], int] = {}
    for row, sentence in enumerate(lists.derivations.sentence.tolist()):
        firsts.setdefault((sentence, packed[edges[row] : edges[row + 1]]), row)
    return lists.take(np.fromiter(firsts.values(), np.int64))
