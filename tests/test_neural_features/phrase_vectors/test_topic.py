import json
import random
import shutil
from pathlib import Path

import pytest
from test_neural_features import harness

import smt
from decoder.files.atomic import write_lines
from decoder.model.folder import Model
from neural_features.phrase_vectors.topic import trainer
from smt.cli import streaming

STORED = Path(__file__).parents[2] / "stored/topic-1"
TOPICS = {"ufer": ["river", "boat", "fish", "swim"], "kasse": ["money", "loan", "pay", "debt"]}
AMBIGUOUS = "the bank"
TEXT = ["boat fish", "river swim", AMBIGUOUS, *["loan pay", "money debt"] * 3, AMBIGUOUS]
pytestmark = pytest.mark.slow


def documents(count):
    """Nothing in its own line tells how "bank" is translated."""
    rng = random.Random(1)
    for number in range(count):
        sense = list(TOPICS)[number % 2]
        for line in range(20):
            words = " ".join(rng.sample(TOPICS[sense], 2))
            yield (AMBIGUOUS, f"THE {sense}") if line % 5 == 4 else (words, words.upper())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topic")
    source, target = zip(*documents(20), strict=True)
    corpus = harness.write_corpus(folder, source=source, target=target, links=["0-0 1-1"] * 400)
    smt.extract(*corpus.values(), folder / "plain")
    smt.train_lm(corpus["target"], model=folder / "plain")
    model, options = (
        shutil.copytree(folder / "plain", folder / "model"),
        {"context": 4, "embedding": 8},
    )
    smt.train("topic", **corpus, output=folder / "network", model=model, options=options, threads=1)
    return folder


def senses(lines):
    return [line.split()[1] for line in lines if line.startswith("THE")]


def test_the_lines_before_choose_the_sense(folder):
    assert len(set(senses(smt.Translator(folder / "plain").translate(TEXT)))) == 1
    assert senses(smt.Translator(folder / "model").translate(TEXT)) == ["ufer", "kasse"]
    harness.assert_keeps_the_plugin_contract(folder / "network")
    harness.assert_decodes_without_torch(folder / "model", TEXT)


def test_a_stream_has_its_context_however_it_is_cut(folder, monkeypatch, capsysbinary):
    outputs, translator = [], smt.Translator(folder / "model")
    for batches in ([TEXT], [[line] for line in TEXT]):
        monkeypatch.setattr(streaming, "_batches", lambda *_, batches=batches: iter(batches))
        streaming.translate_stream(translator, 1, "utf-8", links=False, json=False)
        outputs.append(capsysbinary.readouterr().out)
    assert outputs[0] == outputs[1] != b""


def test_tuning_and_files_see_the_context(folder, tmp_path):
    model = shutil.copytree(folder / "model", tmp_path / "model")
    Model(model).set_weights({"topic": [0, 0, 0]})
    dev = harness.write_corpus(
        tmp_path, **dict(zip("st", zip(*documents(8), strict=True), strict=True))
    )
    assert smt.tune(model, *dev.values(), objective="chrf", rounds=2, threads=1).score > 99
    write_lines(tmp_path / "in.txt", TEXT)
    smt.translate(folder / "model", tmp_path / "in.txt", tmp_path / "out.txt")
    assert senses((tmp_path / "out.txt").read_text().splitlines()) == ["ufer", "kasse"]


def test_a_corpus_that_is_read_in_parts_gives_the_same_vectors(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_LINES_AT_ONCE", 33)
    corpus = {name: folder / name for name in ("source", "target", "links")}
    model, options = (
        shutil.copytree(folder / "plain", tmp_path / "model"),
        {"context": 4, "embedding": 8},
    )
    smt.train("topic", **corpus, model=model, options=options, threads=1)
    whole, in_parts = (
        smt.Translator(one).nbest(TEXT, 1)[-1][0] for one in (folder / "model", model)
    )
    assert in_parts.features["topic"] == pytest.approx(whole.features["topic"], abs=1e-4)


def test_a_stored_model_gives_its_scores_and_is_checked(folder, tmp_path):
    model = shutil.copytree(folder / "plain", tmp_path / "model")
    network = shutil.copytree(STORED / "network", tmp_path / "network")
    smt.add(model, network)
    found = smt.Translator(model).nbest(TEXT, 1)[-1][0].features["topic"]
    assert found == pytest.approx(json.loads((STORED / "expected.json").read_bytes()), abs=1e-3)
    (network / "smt-manifest.json").unlink()
    (network / "rules.json").write_text("[]")
    with pytest.raises(smt.UserError, match="does not fit"):
        smt.add(model, network)
