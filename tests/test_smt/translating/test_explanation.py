import json

import pytest
from support.in_process import run_smt

import smt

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
