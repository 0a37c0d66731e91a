import json
import random
from pathlib import Path

import pytest
from test_neural_features import harness

import smt
from decoder import Decoder

STORED = Path(__file__).parents[2] / "stored"
OPTIONS = {
    "cell": "gru",
    "hidden": 64,
    "epochs": 4,
    "dropout": 0,
    "learning_rate": 0.05,
    "precision": "float32",
}


def pair(rng):
    """The last word depends on an earlier source word, which leaves no trace in the target."""
    cue = rng.randrange(2)
    return [["she", "he"][cue], "f", "x"], ["one", "g", ["her", "his"][cue]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant", [{}, {"unit_count": 10_000}, {"direction": "right-to-left"}], ids=str
)
def test_it_learns_what_neither_the_phrases_nor_the_target_show(tmp_path, variant):
    rng = random.Random(1)
    pairs = [pair(rng) for _ in range(300)]
    source, target = (list(map(" ".join, side)) for side in zip(*pairs, strict=True))
    links = [" ".join(f"{i}-{i}" for i in range(len(words))) for words, _ in pairs]
    corpus, model = (
        harness.write_corpus(tmp_path, source=source, target=target, links=links),
        tmp_path / "model",
    )
    smt.extract(*corpus.values(), model, max_length=1)
    smt.train_lm(corpus["target"], model=model)
    cases = [pair(rng) for _ in range(12)]

    def right():
        decoder = Decoder(model, distortion_limit=0, threads=1)
        lists = decoder.decode([words for words, _ in cases])
        return sum(best.words == wanted for (best,), (_, wanted) in zip(lists, cases, strict=True))

    assert right() < 10
    options, network = OPTIONS | variant, tmp_path / "network"
    smt.train("mtu_rnn", **corpus, output=network, model=model, options=options, threads=1)
    assert right() == 12
    harness.assert_keeps_the_plugin_contract(network)


@pytest.mark.slow
def test_a_stored_network_gives_its_scores_without_torch(model):
    expected = json.loads((STORED / "mtu_rnn-1/expected.json").read_bytes())
    smt.add(model, STORED / "mtu_rnn-1/network")
    ((found,),) = smt.Translator(model).force([expected["line"]], [expected["text"]])
    assert found.features["mtu_rnn"] == pytest.approx(expected["scores"], abs=1e-3)
    harness.assert_decodes_without_torch(model, [expected["line"]])
