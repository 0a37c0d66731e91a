"""Terms are put into a finished translation by its links."""

import pytest

from decoder.search.linked_terms import with_terms
from decoder.search.terms import Demand, Term


def term(start, stop, words, demand=Demand.FORCED):
    return Term(start, stop, tuple(words.split()), demand)


@pytest.mark.parametrize(
    ("words", "links", "terms", "expected"),
    [
        ("a b c", [(0, 0), (1, 1), (1, 2)], [term(1, 2, "X Y Z")], "a X Y Z"),
        ("a b c", [(1, 0), (0, 1), (1, 2)], [term(1, 2, "X")], "X b"),
        ("a X Y", [(0, 0), (1, 2)], [term(1, 2, "X Y")], "a X Y"),
        ("X b", [(0, 0), (1, 1)], [term(1, 2, "X")], "X X"),
        ("b a", [(2, 0), (0, 1)], [term(1, 2, "X")], "b a X"),
        ("a", [(1, 0)], [term(0, 1, "X")], "X a"),
        ("a", [(0, 0)], [term(0, 1, "X", Demand.OFFERED)], "a"),
        ("a b", [(0, 0), (0, 1)], [term(0, 1, "X"), term(1, 2, "Y")], "X Y"),
        ("a", [(0, 0), (1, 0)], [term(0, 1, "X"), term(1, 2, "Y")], "X Y"),
        ("7 a 7", [(0, 0), (1, 1)], [term(0, 1, "7", Demand.ONCE)], "7 a"),
        ("%x a", [(0, 1)], [], "a"),
        (
            "p a q",
            [(2, 0), (1, 1), (0, 2)],
            [term(0, 1, "%s", Demand.IN_ORDER), term(2, 3, "%d", Demand.IN_ORDER)],
            "%s a %d",
        ),
    ],
)
def test_terms_replace_the_words_that_are_linked_to_them(words, links, terms, expected):
    found, new_links = with_terms(words.split(), links, terms, lambda word: word.startswith("%"))
    assert " ".join(found) == expected
    for start, _, spelt, demand in terms:
        linked = tuple(found[j] for i, j in new_links if i == start)
        assert linked == spelt or demand == Demand.OFFERED
