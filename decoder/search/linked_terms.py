"""Putting terms into a finished translation, in place of the words that are linked to them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from decoder.search.terms import Demand, Term

Link = tuple[int, int]


@dataclass(frozen=True)
class _Piece:
    """A word of the translation with its source positions, or the whole translation of a term."""

    words: tuple[str, ...]
    sources: frozenset[int]
    term: Term | None = None


def with_terms(
    words: Sequence[str],
    links: Iterable[Link],
    terms: Iterable[Term],
    is_reserved: Callable[[str], bool],
) -> tuple[list[str], list[Link]]:
    """The words and the links of a translation that obeys the terms that are at least FORCED.

    A reserved word, such as a placeholder, stays only where a term asks for it.
    """
    sources: list[set[int]] = [set() for _ in words]
    for source, target in links:
        sources[target].add(source)
    pieces = [_Piece((word,), frozenset(of)) for word, of in zip(words, sources, strict=True)]
    forced = sorted(term for term in terms if term.demand >= Demand.FORCED)
    for term in forced:
        pieces = _with_term(pieces, term)
    only_once = {term.words for term in forced if term.demand >= Demand.ONCE}
    pieces = [
        piece
        for piece in pieces
        if piece.term or not (piece.words in only_once or is_reserved(piece.words[0]))
    ]
    in_order = iter(term for term in forced if term.demand >= Demand.IN_ORDER)
    pieces = [
        _piece_of(next(in_order)) if piece.term and piece.term.demand >= Demand.IN_ORDER else piece
        for piece in pieces
    ]
    written = [replace(piece, words=(word,)) for piece in pieces for word in piece.words]
    new_links = [(i, j) for j, piece in enumerate(written) for i in sorted(piece.sources)]
    return [piece.words[0] for piece in written], new_links


def _piece_of(term: Term) -> _Piece:
    return _Piece(term.words, frozenset(range(term.start, term.stop)), term)


def _with_term(pieces: list[_Piece], term: Term) -> list[_Piece]:
    new, size = _piece_of(term), len(term.words)
    free = [None if piece.term else piece.words[0] for piece in pieces]
    linked = [place for place, piece in enumerate(pieces) if piece.sources & new.sources]
    # The translation may have the term already, even if the links miss some of its words.
    for start in range(len(pieces) - size + 1) if size else ():
        found = range(start, start + size)
        if tuple(free[start : start + size]) == term.words and not (
            linked and set(linked).isdisjoint(found)
        ):
            return [*pieces[:start], new, *pieces[start + size :]]
    if not linked:
        return _inserted(pieces, new, term.start)
    return [
        new if place == linked[0] else piece
        for place, piece in enumerate(pieces)
        if place not in linked[1:]
    ]


def _inserted(pieces: list[_Piece], new: _Piece, start: int) -> list[_Piece]:
    """A term that nothing translates follows the translation of the nearest word before it."""
    earlier = [
        (source, place)
        for place, piece in enumerate(pieces)
        for source in piece.sources
        if source < start
    ]
    _, place = max(earlier, default=(0, -1))
    return [*pieces[: place + 1], new, *pieces[place + 1 :]]
