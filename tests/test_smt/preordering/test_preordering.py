import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.server import ask, serving_in_thread
from support.toy_corpus import EXPERIMENT, toy_lines, write_toy_corpus

import smt
from decoder import Ragged, Text
from decoder.base.plugins import load_plugin
from decoder.files.atomic import write_lines
from decoder.model.folder import Model
from decoder.preordering.parser import Parser
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.preordering.learning import learn_parser
from smt.preordering.permuting import best_order, inverse, permuted_links, permuted_text
from smt.preordering.target_order import kendalls_tau, target_ranks

STORED = Path(__file__).parents[2] / "stored/preordering-1"
# Without jumps or long phrases, only the parser can bring the verb in front of its object.
SETTINGS = "preordering: true\nsearch: {distortion_limit: 0}\nphrases: {max_length: 2}\n"
LINE, TRANSLATION = "Mia muso juna unu hundo ruĝa aŭdas.", "My young mouse hears one red dog."


def corpus_of(sources, targets, links):
    sides = [Text.of(map(str.split, lines)) for lines in (sources, targets)]
    return AlignedCorpus(*sides, Links.parse(links, sides[0].ids, sides[1].ids, "line"))


def test_tau_counts_the_pairs_of_words_whose_links_differ():
    corpus = corpus_of(["a b c d e", "a b"], ["v w x y", "v"], ["0-0 1-2 1-3 3-1 4-1", "0-0 1-0"])
    ranks = target_ranks(corpus)
    np.testing.assert_array_equal(ranks[0], [0, 2.5, np.nan, 1, 1])
    assert kendalls_tau(ranks) == pytest.approx((3 - 2) / 5)


def test_links_follow_their_words_there_and_back():
    corpus = corpus_of(["a b c", "d e"], ["x y", "z"], ["0-1 1-0 2-0", "1-0"])
    order = Ragged.of([[1, 2, 0], [1, 0]])
    assert permuted_text(corpus.source, order).sentences() == [["b", "c", "a"], ["e", "d"]]
    moved = permuted_links(corpus.links, order)
    assert moved.lines() == ["0-0 1-0 2-1", "0-0"]
    assert permuted_links(moved, inverse(order)).lines() == corpus.links.lines()


def test_a_verb_learns_to_cross_a_long_run_of_words_that_were_never_seen():
    rng = random.Random(1)
    sources, links = [], []
    for _ in range(600):
        subject, thing = (
            [f"w{rng.randrange(900)}" for _ in range(rng.randint(1, 7))] for _ in "st"
        )
        sources.append(" ".join([*subject, "ga", *thing, rng.choice(["sees", "eats"]), "."]))
        size, first = len(subject) + len(thing) + 3, len(subject) + 1
        order = [*range(first), size - 2, *range(first, size - 2), size - 1]
        links.append(" ".join(f"{i}-{j}" for j, i in enumerate(order)))
    parser = learn_parser(corpus_of(sources, sources, links), epochs=5, seed=1)
    text = Text.of([["new", "ga", *"abcdef", "eats", "."]])
    (found,) = permuted_text(text, best_order(parser, text, 1)).sentences()
    assert found == ["new", "ga", "eats", *"abcdef", "."]


def test_a_stored_parser_gives_the_orders_that_it_gave():
    expected = json.loads((STORED / "expected.json").read_bytes())
    found = Parser.open(STORED / "parser").orders(Text.of([expected["words"]]), count=3)
    assert found.positions.tolist() == expected["orders"]
    assert found.scores.tolist() == pytest.approx(expected["scores"], abs=1e-3)


def run(folder, settings, threads=1):
    (folder / "experiment.yaml").write_text(EXPERIMENT + settings)
    return smt.run(folder / "experiment.yaml", threads=threads)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preordered")
    write_toy_corpus(folder, raw=True)
    run(folder, SETTINGS)
    return folder


@pytest.fixture
def model(folder, tmp_path):
    return shutil.copytree(folder / "out/model", tmp_path / "model")


@pytest.mark.slow
def test_preordering_does_what_the_search_cannot(folder, tmp_path):
    results = json.loads((folder / "out/results.json").read_bytes())
    assert results["preordering"]["tau_before"] < 0.8 < 0.95 < results["preordering"]["tau_after"]
    assert "Preordering takes Kendall" in (folder / "out/report.html").read_text(encoding="utf-8")
    write_toy_corpus(tmp_path, raw=True)
    without = run(tmp_path, SETTINGS.replace("true", "false"))
    assert without["systems"]["baseline"]["bleu"] < 85 < 95 < results["systems"]["baseline"]["bleu"]
    run(tmp_path, SETTINGS, threads=3)
    configs = [(place / "out/model/model.yaml").read_bytes() for place in (folder, tmp_path)]
    assert configs[0] == configs[1]


@pytest.mark.slow
@pytest.mark.parametrize("pairs", [4, 300])
def test_a_corpus_in_one_order_or_of_a_few_pairs_gets_no_parser(tmp_path, pairs):
    write_toy_corpus(tmp_path)
    english = toy_lines(pairs, 1)[1]
    write_lines(tmp_path / "train.eo", [line.replace("e", "o") for line in english])
    write_lines(tmp_path / "train.en", english)
    assert not run(tmp_path, "preordering: true\n")["preordering"]["used"]
    model = Model(tmp_path / "out/model")
    assert ("preordering" in model.weights, model.config.search.beam) == (False, 60)


@pytest.mark.slow
def test_all_that_the_user_sees_is_in_the_original_order(model):
    smt.check(model)
    translator = smt.Translator(model)
    explanation = translator.explain(LINE)
    assert (explanation.text, explanation.origin != "exact") == (TRANSLATION, True)
    assert explanation.source[:3] == ["mia", "muso", "juna"]
    assert explanation.links == [(0, 0), (1, 2), (2, 1), (3, 4), (4, 6), (5, 5), (6, 3), (7, 7)]
    shown = sorted(word for phrase in explanation.phrases for word in phrase.source)
    assert shown == sorted(explanation.source)
    assert 0 < explanation.confidence <= 1
    assert translator.complete(LINE, "My young mouse h") == TRANSLATION
    assert translator.force([LINE], [TRANSLATION])[0][0].links == explanation.links
    example = translator.examples("kato granda")[0]
    assert [example.target[a:b] for a, b in example.target_spans] == ["big cat"]
    with serving_in_thread([translator]) as port:
        assert ask(port, "/translate", {"lines": [LINE]})[1]["translations"] == [TRANSLATION]


@pytest.mark.slow
def test_terms_tags_and_learnt_words_move_with_the_order(model):
    translator = smt.Translator(model, glossary=[("hundo ruĝa", "Irish Setter")])
    lines = [LINE, "La kato <b>unu muso granda</b> vidas.", "La %s unu %d vidas."]
    with_term, with_tags, with_placeholders = translator.translate(lines)
    assert with_term == "My young mouse hears one Irish Setter."
    assert "<b>one big mouse</b>" in with_tags
    assert with_placeholders.index("%s") < with_placeholders.index("%d")
    translator.learn([("La kato unu lupo vidas.", "The cat sees one wolf.")])
    assert translator.translate(["Mia muso la lupo aŭdas."]) == ["My mouse hears the wolf."]


@pytest.mark.slow
def test_commands_that_read_the_corpus_preorder_it(folder, model, tmp_path, monkeypatch):
    steps, seen = folder / "out/steps", []
    files = {side: steps / f"prepare/{side}.txt" for side in ("source", "target")}
    trainer = load_plugin("trainer", "content_words")
    train = trainer.train

    def noting(self, job, options):
        seen.append((job.source.sentences(), job.links.lines()))
        return train(self, job, options)

    monkeypatch.setattr(trainer, "train", noting)
    smt.train("content_words", **files, links=steps / "preorder/links.txt", model=model)
    preordered = steps / "preorder/preordered"
    wanted = AlignedCorpus.read(
        preordered / "source.txt", files["target"], preordered / "links.txt"
    )
    assert seen == [(wanted.source.sentences(), wanted.links.lines())]
    assert Model(model).config.features["content_words"].preordered
    smt.prune(model, tmp_path / "pruned", by="significance", **files)
    assert smt.Translator(tmp_path / "pruned").translate([LINE]) == [TRANSLATION]
    with pytest.raises(smt.UserError, match="Moses cannot represent the feature 'preordering'"):
        smt.export_moses(model, tmp_path / "moses")
