import pytest

import smt
from smt.cli.output_lines import explanation_text
from smt.translating.memory.entries import Pair
from smt.translating.memory.exact.adapting import adapted
from smt.translating.memory.exact.choosing import Candidate, ranked

ROOM = "Mi vidas %(count)s katojn en ĉambro 12."


@pytest.mark.parametrize(
    ("source", "target", "line", "expected"),
    [
        ("Page 2 of 9", "Seite 2 von 9", "Page 3 of 3", "Seite 3 von 3"),
        ("Page 1 of 1", "Seite 1 von 1", "Page 2 of 3", "Seite 2 von 3"),
        ("2 of 9", "von 9 die 2", "9 of 2", "von 2 die 9"),
        ("1,000.5 m", "1 000,5 m", "2,300.7 m", "2 300,7 m"),
        ("Hello %(user)s!", "Hallo, %(user)s !", "Hello {name}!", "Hallo, {name} !"),
        ("<b>Save</b>", "<b>Sichern</b>", "<i>Save</i>", "<i>Sichern</i>"),
        ("Save %s file", "%s Datei sichern", "SAVE %s FILE", "%s DATEI SICHERN"),
        ("new user", "neuer Benutzer", "New User", "Neuer Benutzer"),
        ("New user", "Neuer Benutzer", "new user", "neuer Benutzer"),
        ("User", "Benutzer", "user", "Benutzer"),
        ("See part A", "Siehe Teil A", "See part a", "Siehe Teil a"),
        # The stored translation does not show what these would need.
        ("2 days", "zwei Tage", "3 days", None),
        ("January 1", "1er janvier", "January 2", None),
        ("1 of 1 in 5", "in 5: 1 von 1", "2 of 3 in 5", None),
        ("%(a)s of %(b)s", "von %(b)s: %(a)s", "%s of %d", None),
        ("NEW USER", "NEUER BENUTZER", "New user", None),
        ("Save 1", "1 sichern", "Save %s", None),
        ("<b>Save</b>", "<b>Sichern</b>", "</b>Save<b>", None),
    ],
)
def test_a_match_in_another_form_is_adapted_only_if_that_is_safe(source, target, line, expected):
    assert adapted(Pair(source, target), line, lambda word: word.startswith("Neu")) == expected


def test_conflicts_go_to_corrections_then_context_frequency_and_recency():
    rows = [("often", "", 3), ("verb", "v", 1), ("early", "", 1), ("late", "", 1)]
    stored = [Candidate(n, Pair("s", t, c), count, False) for n, (t, c, count) in enumerate(rows)]

    def order(context, *corrections):
        learnt = [Candidate(9 + n, Pair("s", *row), 1, True) for n, row in enumerate(corrections)]
        return [candidate.pair.target for candidate in ranked(stored + learnt, "s", context)]

    assert order("") == ["often", "late", "early", "verb"]
    assert order("v")[:2] == ["verb", "often"]
    assert order("v", ["a"], ["a"], ["b"])[0] == "b"
    assert order("v", ["a", "v"], ["b"])[0] == "a"
    assert order("v", ["noun", "n"])[0] == "verb"
    assert order("", ["noun", "n"])[0] == "noun"


@pytest.mark.slow
class TestWithAModel:
    @pytest.mark.parametrize(
        ("line", "context", "expected"),
        [
            ("Atendu  la katon:\nnun ", "", "Wait  for the CAT :\nnow "),
            (" Atendu la katon: nun", "", " Wait  for the CAT : now"),
            ("Fermi", "verb", "Close"),
            ("Fermi", "noun", "Closure"),
            ("Saluton", "", "Hello"),
            ("Adiau\u0306", "", "Farewell"),
            ("Jes", "", "Yes , of course , by all means , said the big red cat"),
        ],
    )
    def test_a_stored_translation_comes_back(self, translator, line, context, expected):
        (result,) = translator.results([line], contexts=[context])
        assert (result.text, result.origin, result.match.percent) == (expected, "exact", 100)

    def test_an_adapted_match_counts_as_fuzzy(self, translator):
        (result,) = translator.results([ROOM.replace("12", "7").replace("count", "n")])
        assert (result.text, result.origin) == ("In room 7 , I see %(n)s cats!", "fuzzy")
        assert (result.match.source, result.match.origin) == (ROOM, "messages.po")

    def test_each_sentence_of_a_line_is_looked_up(self, translator):
        line = f"{ROOM} Via muso mia kato aŭdas."
        expected = "In room 12 , I see %(count)s cats! Your mouse hears my cat."
        assert (
            translator.translate([line]) == [translator.nbest([line], 3)[0][0].text] == [expected]
        )

    def test_a_forced_term_holds_against_a_match(self, trained):
        def translated(term):
            return smt.Translator(trained / "out/model", glossary=[term]).results([ROOM])[0]

        assert translated(("ĉambro", "room")).origin == "exact"
        assert translated(("ĉambro", "hall", "offer")).origin == "exact"
        assert "Room" in translated(("ĉambro", "Room")).text
        forced = translated(("ĉambro", "hall"))
        assert forced.origin == "fuzzy" and "hall" in forced.text and "room" not in forced.text

    def test_a_match_heads_the_list_and_the_explanation(self, translator, trained):
        line = (trained / "train.eo").read_text(encoding="utf-8").split("\n")[0]
        (best, *others), explanation = translator.nbest([line], 4)[0], translator.explain(line)
        assert (best.origin, best.total, len(best.phrases)) == ("exact", 0, 1)
        assert best.links and others
        assert len({best.text, *(other.text for other in others)}) == 1 + len(others)
        assert (explanation.text, explanation.origin) == (best.text, "exact")
        assert [phrase.origin for phrase in explanation.phrases] == ["memory"]
        assert explanation.runners_up
        assert "share" not in explanation_text(explanation)

    def test_plural_forms_are_kept(self, translator):
        (plural,) = translator.plural_examples()
        assert plural.forms == {"one": "one egg", "other": "many eggs"}
