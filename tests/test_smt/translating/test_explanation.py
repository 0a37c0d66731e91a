import json

import pytest
from support.in_process import run_smt
from support.random_system import use_chart

import smt
from smt.cli.output_lines import explanation_text
from smt.translating.brackets import Bracket, brackets_of
from smt.translating.explanation import Explanation, UsedPhrase

SOURCE = "la kato ruĝa Zebro vidas ."


def test_an_explanation_accounts_for_the_translation(toy):
    translator = smt.Translator(toy / "model", glossary=[("vidas", "spots")])
    explanation, (listed,) = translator.explain(SOURCE), translator.nbest([SOURCE], 5)
    assert [explanation.text, *(other.text for other in explanation.runners_up)] == [
        t.text for t in listed
    ]
    assert [
        word for phrase in explanation.phrases for word in phrase.words
    ] == explanation.text.split()
    assert sum(feature.share for feature in explanation.features) == pytest.approx(
        explanation.total, abs=1e-3
    )
    for other in explanation.runners_up:
        assert sum(other.differences.values()) == pytest.approx(
            other.total - explanation.total, abs=1e-3
        )
    linked = {explanation.source[i]: explanation.words[j] for i, j in explanation.links}
    assert linked.items() >= {"kato": "cat", "ruĝa": "red", "vidas": "spots"}.items()
    origins = {word: phrase.origin for phrase in explanation.phrases for word in phrase.source}
    assert origins.items() >= {"kato": "table", "Zebro": "unknown", "vidas": "glossary"}.items()


def test_a_phrase_comes_with_its_alternatives(toy):
    offers = [("zebro", "xyzzy", "offer"), ("zebro", "horse", "offer")]
    (phrase,) = smt.Translator(toy / "model", glossary=offers).explain("zebro").phrases
    assert (phrase.words, [other.words for other in phrase.alternatives]) == (
        ["horse"],
        [["xyzzy"]],
    )
    assert phrase.score > phrase.alternatives[0].score


def test_the_command_explains_as_text_and_as_json(toy, tmp_path):
    text = run_smt(tmp_path, "explain", toy / "model", "hundo \x1b[2J")
    assert all(part in text for part in ("dog eats", "unknown", "word_penalty", "runner-up"))
    assert "\x1b" not in text
    lines = run_smt(tmp_path, "explain", toy / "model", "--json", stdin=b"birdo\n\n").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["bird", ""]


def test_a_chart_derivation_is_explained_as_a_tree(model, tmp_path):
    assert smt.Translator(model).explain(SOURCE).brackets == []
    use_chart(model)
    line = "Unu kato ruĝa Du"
    glossary = [("kato", "cat"), ("ruĝa", "red")]
    explanation = smt.Translator(model, glossary=glossary).explain(line)
    assert [phrase.source for phrase in explanation.phrases] == [["Unu"], ["kato", "ruĝa"], ["Du"]]
    assert explanation.brackets == [Bracket("straight", 0, 3)]
    assert "straight\n├─ Unu → Unu\n" in run_smt(tmp_path, "explain", model, line)
    assert smt.Translator(model).explain("").brackets == []


def test_a_tree_is_drawn_with_one_bracket_for_a_run_of_joins():
    order = [0, 4, 2, 3, 1, 6, 5]
    phrases = [UsedPhrase(at, at + 1, [f"f{at}"], [f"e{at}"], [], "table", 0, []) for at in order]
    explanation = Explanation("", 0, [], [], [], phrases, [], [], brackets=brackets_of(phrases))
    assert explanation_text(explanation).split("\n\n")[-1].splitlines() == [
        "straight",
        "├─ f0 → e0",
        "├─ inverted",
        "│  ├─ f4 → e4",
        "│  ├─ straight",
        "│  │  ├─ f2 → e2",
        "│  │  └─ f3 → e3",
        "│  └─ f1 → e1",
        "└─ inverted",
        "   ├─ f6 → e6",
        "   └─ f5 → e5",
    ]


def test_the_gaps_of_a_preordered_phrase_are_marked():
    phrase = UsedPhrase(3, 9, ["f3", "f4", "f7", "f8"], ["e"], [], "table", 0, [], gaps=[2, 3])
    explanation = Explanation("", 0, [], [], [], [phrase], [], [])
    assert "\nf3 f4 … f7 f8  e " in explanation_text(explanation)


def test_decode_prints_links_and_json_lines(toy, tmp_path):
    def decode(*flags):
        return run_smt(
            tmp_path, "decode", toy / "model", *flags, stdin="la kato ruĝa\n\n".encode()
        ).splitlines()

    assert decode("--links") == ["the red cat\t0-0 1-2 2-1\tla kato ruĝa\tthe red cat", "\t\t\t"]
    assert decode("--links", "--nbest", 2)[0].endswith(" ||| 0-0 1-2 2-1")
    records = list(map(json.loads, decode("--json", "--nbest", 2)))
    assert [record["line"] for record in records] == [0, 0, 1]
    assert (records[0]["text"], records[0]["links"]) == ("the red cat", [[0, 0], [1, 2], [2, 1]])
