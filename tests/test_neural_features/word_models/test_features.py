"""Every word model in search and in rescoring, against its torch network."""

import pytest
from reference.networks import Network
from test_neural_features import harness

import smt
from decoder import UserError
from decoder.base.plugins import load_plugin

SMALL = {"hidden": 32, "epochs": 2, "learning_rate": 0.02}
MIRRORED, SWAPPED = {"direction": "right-to-left"}, {"predict": "source"}
FLOAT = {"precision": "float32"}
EXACT = {
    "nnjm": ("nnjm", {"window": 1, "history": 2}),
    "nnjm-deep": ("nnjm", {"layers": 2, "history": 5}),
    "nnjm-encoder": ("nnjm", {"sentence_encoder": True}),
    "nplm": ("nplm", {}),
    "nnltm": ("nnltm", {}),
}
RECURRENT = {
    "lstm": ("rnn_lm", FLOAT),
    "gru-deep": ("rnn_lm", FLOAT | {"cell": "gru", "layers": 2}),
    "rnn_joint": ("rnn_joint", FLOAT | {"layers": 2}),
}
TURNED = {
    "nnjm_r2l": ("nnjm", MIRRORED),
    "nnjm_t2s": ("nnjm", SWAPPED | {"sentence_encoder": True}),
    "nnltm_t2s": ("nnltm", SWAPPED),
    "rnn_lm_r2l": ("rnn_lm", FLOAT | MIRRORED),
    "rnn_joint_t2s_r2l": ("rnn_joint", FLOAT | MIRRORED | SWAPPED),
}
ALL = EXACT | RECURRENT | TURNED
LENGTHS = (1, 2, 9, 14, 19)
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Gives the folder of a sub-model of the random systems' words, and its torch reference."""
    folder = tmp_path_factory.mktemp("letters")
    source, target = harness.letter_lines(100, lambda rng: rng.randint(5, 7))
    links = ["0-0 1-1 3-3 4-4"] * 100
    corpus = harness.write_corpus(folder, source=source, target=target, links=links)

    def train(name, device="cpu"):
        (kind, options), output = ALL[name], folder / f"{name}-{device}"
        if not output.exists():
            options = SMALL | options
            smt.train(kind, **corpus, output=output, options=options, threads=1, device=device)
        return output, Network(output, load_plugin("trainer", kind).Options(**SMALL | options))

    return train


@pytest.mark.parametrize("name", ALL)
def test_it_keeps_the_plugin_contract(trained, name):
    harness.assert_keeps_the_plugin_contract(trained(name)[0])


@pytest.mark.parametrize("name", [*EXACT, *RECURRENT])
@pytest.mark.parametrize("seed", range(2))
def test_unpruned_search_equals_brute_force(trained, name, seed, tmp_path, monkeypatch):
    # Keys that span the whole prefix make a recurrent network's search exact.
    monkeypatch.setattr("neural_features.common.prefixes._KEY_WORDS", 20)
    harness.assert_unpruned_search_equals_brute_force(*trained(name), tmp_path, seed)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("mode", [None, "rescore"])
def test_pruned_output_replays(trained, name, mode, tmp_path, monkeypatch):
    monkeypatch.setattr("neural_features.common.orientation._WORDS_AT_ONCE", 500)
    harness.assert_output_replays(*trained(name), tmp_path, LENGTHS, mode=mode)


@pytest.mark.gpu
@harness.needs_gpu
@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda"), ("cuda", "cuda")])
def test_either_device_gives_the_cpu_networks_scores(trained, name, devices, tmp_path):
    harness.assert_output_replays(*trained(name, devices[0]), tmp_path, LENGTHS, device=devices[1])


def test_variants_of_one_type_coexist_and_pass_empty_lines(trained, model):
    for name in ["nnjm", "nnltm", "lstm", "rnn_joint", *TURNED]:
        smt.add(model, trained(name)[0])
    translator = smt.Translator(model)
    assert {"nnjm", "rnn_lm", *TURNED} <= translator.nbest(["la kato"], 1)[0][0].features.keys()
    assert translator.translate(["", " "]) == ["", ""]


@pytest.mark.parametrize("name", RECURRENT)
def test_int8_scores_are_close_to_the_networks(trained, name):
    harness.assert_int8_is_close(trained(name)[0])


def test_they_decode_without_torch(trained, model):
    for name in ("nnjm-encoder", "nplm", "nnltm", "nnjm_r2l", "lstm", "rnn_joint"):
        smt.add(model, trained(name)[0])
    harness.assert_decodes_without_torch(model, ["la"])


def test_a_network_that_is_cut_short_is_named(trained, model):
    smt.add(model, trained("lstm")[0])
    (weights,) = model.glob("rnn_lm*/*.safetensors")
    weights.unlink()
    weights.write_bytes(b"\x08")
    with pytest.raises(UserError, match="cut short"):
        smt.Translator(model)
