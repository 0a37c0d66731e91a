"""The encoder-decoder as a feature and alone, against whole-sentence scores."""

import json
import shutil

import pytest
from reference.seq2seq import Seq2seq
from support.random_system import random_system
from test_neural_features import harness

import smt
from decoder import Decoder, UserError
from neural_features.seq2seq.decoding.states import States
from smt.submodels.description import describe

SMALL = {"width": 64, "encoder_layers": 1, "decoder_layers": 2, "epochs": 4, "precision": "float32"}
FORWARD = {
    "transformer": {},
    "rnn": {"architecture": "rnn", "encoder_layers": 2},
    "both": {"both_directions": True, "consistency": 1},
    "convolutional": {
        "architecture": "convolutional",
        "both_directions": True,
        "score_source": False,
    },
    "taught": dict.fromkeys(
        ["guidance", "lexicon", "recommendations", "coverage", "position_bias", "fertility"], True
    )
    | {"agreement": True, "phrase_pairs": True, "swaps": 1, "epochs": 1},
    "combining": {"system_combination": True, "both_directions": True, "epochs": 1},
    "fused": {"deep_fusion": True, "shallow_fusion": 0.3, "architecture": "rnn", "epochs": 1},
}
ALL = FORWARD | {"r2l": {"direction": "right-to-left"}, "t2s": {"predict": "source"}}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("letters")
    source, target = harness.letter_lines(300, lambda rng: rng.randint(1, 7))
    corpus = harness.write_corpus(folder, source=source, target=target)

    def train(name, device="cpu"):
        output = folder / f"{name}-{device}"
        if not output.exists():
            options = SMALL | ALL[name]
            files = corpus | {"monolingual_target": corpus["target"]} if name == "fused" else corpus
            smt.train("seq2seq", **files, output=output, options=options, threads=1, device=device)
        return output

    return train


def assert_output_replays(folder, work, mode=None, device="cpu", threads=1):
    def sample(hypotheses):
        """Every ninth hypothesis, and every hypothesis with improvised words."""
        return [
            hypothesis
            for rank, hypothesis in enumerate(hypotheses)
            if rank % 9 == 0 or hypothesis.features["network"][2]
        ]

    settings = {"mode": mode, "device": device, "threads": threads, "nbest": 200, "sample": sample}
    return harness.assert_output_replays(folder, Seq2seq(folder), work, (1, 2, 9, 14), **settings)


def assert_beam_search_is_the_plain_one(folder, device="cpu", threads=1):
    reference, lines = Seq2seq(folder), ["a", "b d unknown c a a b c d d a b", "c a b"]
    lists = smt.Translator(folder, beam=3, threads=threads, device=device).nbest(lines, 3)
    for line, listed in zip(lines, lists, strict=True):
        expected = {}
        for total, ids in reference.beam_search(line.split(), 3):
            expected.setdefault(" ".join(reference.subwords.words(ids)), total)
        assert [hypothesis.text for hypothesis in listed] == list(expected)
        assert [hypothesis.total for hypothesis in listed] == pytest.approx(
            list(expected.values()), abs=1e-3
        )


@pytest.mark.parametrize("name", ALL)
def test_it_keeps_the_plugin_contract(trained, name):
    harness.assert_keeps_the_plugin_contract(trained(name), threads=1)


@pytest.mark.parametrize("name", FORWARD)
def test_unpruned_search_equals_brute_force(trained, name, tmp_path, monkeypatch):
    # With keys that span the whole prefix, the search's own scores decide what is listed.
    monkeypatch.setattr("neural_features.common.prefixes._KEY_WORDS", 40)
    monkeypatch.setattr("neural_features.seq2seq.feature.Seq2seqFeature.exact_keys", True)
    monkeypatch.setattr("decoder.search.searchers.plugin_stacks._STACKS_BETWEEN_KEEPS", 1)
    folder = shutil.copytree(trained(name), tmp_path / "copy")
    description = describe(folder)
    without_suggestions = description.changed(options=description.options | {"suggestions": 0})
    without_suggestions.save(folder / "submodel.yaml")
    (folder / "smt-manifest.json").unlink()
    harness.assert_unpruned_search_equals_brute_force(folder, Seq2seq(folder), tmp_path, threads=1)


@pytest.mark.parametrize(
    ("name", "mode"), [*((name, None) for name in ALL), ("transformer", "rescore")]
)
def test_pruned_output_replays(trained, name, mode, tmp_path, monkeypatch):
    monkeypatch.setattr("neural_features.seq2seq.runners.on_cpu._Runner.rows_at_once", 64)
    listed = assert_output_replays(trained(name), tmp_path, mode)
    assert any(phrase.improvised for hypothesis in listed for phrase in hypothesis.phrases) == (
        name in FORWARD
    )


def test_finished_translations_score_alike_in_parts_and_threads(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("neural_features.seq2seq.decoding.finished._STEPS_AT_ONCE", 1)
    monkeypatch.setattr("neural_features.seq2seq.decoding.finished._FEWEST_SUBWORDS", 10)
    assert_output_replays(trained("both"), tmp_path, "rescore", threads=2)


@pytest.mark.parametrize("name", FORWARD)
@pytest.mark.parametrize(("mode", "weight"), [("rescore", 2), ("search", 0.3), ("rescore", -1)])
def test_giving_up_on_losers_saves_states_and_changes_no_result(
    trained, name, mode, weight, tmp_path, monkeypatch
):
    random_system(tmp_path, 4)
    smt.add(tmp_path / "model", trained(name), name="network", mode=mode)
    decoder, computed, compute = Decoder(tmp_path / "model", threads=1), [], States.compute
    weights = [weight, 0.5, -0.2, 0.1][: len(decoder.model.weights["network"])]
    decoder.set_weights({**decoder.model.weights, "network": weights})
    sources = harness.sentences_of((0, 1, 5, 9, 14))

    def counting(states, nodes):
        computed[-1] += len(states.prefixes.without_slots(nodes))
        compute(states, nodes)

    def decoded(nbest):
        computed.append(0)
        return decoder.decode(sources, nbest)

    monkeypatch.setattr(States, "compute", counting)
    whole = decoded(200)
    for nbest in (1, 3):
        for listed, expected in zip(decoded(nbest), whole, strict=True):
            assert [hypothesis.words for hypothesis in listed] == [
                hypothesis.words for hypothesis in expected[:nbest]
            ]
            for hypothesis, twin in zip(listed, expected, strict=False):
                assert hypothesis.total == pytest.approx(twin.total, abs=1e-3)
                assert hypothesis.features["network"] == pytest.approx(
                    twin.features["network"], abs=1e-3
                )
        assert (computed[-1] < computed[0]) == (weight > 0)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", FORWARD)
def test_batched_beam_search_equals_the_plain_one(trained, name, threads, monkeypatch):
    monkeypatch.setattr("neural_features.seq2seq.decoding.beam._STEPS_BETWEEN_KEEPS", 2)
    monkeypatch.setattr("neural_features.seq2seq.feature._FEWEST_HYPOTHESES", 1)
    assert_beam_search_is_the_plain_one(trained(name), threads=threads)


@pytest.mark.gpu
@harness.needs_gpu
@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda")])
def test_either_device_gives_the_cpu_networks_scores(trained, name, devices, tmp_path):
    folder = trained(name, devices[0])
    assert_output_replays(folder, tmp_path, device=devices[1])
    if name in FORWARD:
        assert_beam_search_is_the_plain_one(folder, devices[1])


@pytest.mark.parametrize("name", FORWARD)
def test_int8_scores_are_close_to_the_networks(trained, name):
    harness.assert_int8_is_close(trained(name))


def test_it_decodes_without_torch(trained, model):
    smt.add(model, trained("both"), name="first")
    smt.add(model, trained("rnn"), mode="rescore")
    for folder in (model, trained("taught"), trained("combining")):
        harness.assert_decodes_without_torch(folder, ["la"])


@pytest.mark.parametrize(
    "change", [{"width": 32}, {"decoder_layers": 1}, {"both_directions": False}]
)
def test_options_that_do_not_fit_the_weights_are_refused(trained, change):
    with pytest.raises(UserError, match="does not fit the network's options"):
        harness.load_feature(trained("both"), **change)


def test_the_command_decodes_with_the_network_alone(trained, cli):
    folder, text = trained("transformer"), "\ufeffa b\r\n\r\nc ▁ 😀 <s>".encode()
    plain = cli("decode", folder, stdin=text).splitlines()
    assert list(map(bool, plain)) == [True, False, True]
    records = map(
        json.loads, cli("decode", folder, "--json", "--nbest", 3, stdin=text).splitlines()
    )
    firsts = {record["line"]: record["text"] for record in reversed(list(records))}
    assert [firsts[line] for line in range(3)] == plain


def test_what_the_network_cannot_do_alone_is_refused(trained):
    folder = trained("transformer")
    for attempt in (
        lambda: smt.Translator(trained("r2l")),
        lambda: smt.Translator(folder, glossary=[("a", "b")]),
        lambda: smt.Translator(folder).explain("a"),
        lambda: smt.Translator(folder).force(["a"], ["v"]),
    ):
        with pytest.raises(UserError, match="by itself; join it to a model"):
            attempt()
    with pytest.raises(UserError, match="beam must be from 1"):
        smt.Translator(folder, beam=0)


def test_networks_join_in_an_ensemble_and_limit_the_length(trained, model):
    smt.add(model, trained("rnn"), name="second")
    for name in ("transformer", "r2l", "t2s"):
        smt.add(model, trained(name))
    translator = smt.Translator(model, threads=1)
    features = translator.nbest(["la kato"], 1)[0][0].features
    assert {"second", "seq2seq", "seq2seq_r2l", "seq2seq_t2s"} <= features.keys()
    assert translator.translate(["", " "]) == ["", ""]
    for system in (translator, smt.Translator(trained("rnn"))):
        with pytest.raises(UserError, match="line 2 has 501 words, and the limit is 500"):
            system.translate(["la", "la " * 501])


@pytest.mark.parametrize("file", ["network.safetensors", "subwords.model"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_file_that_is_cut_short_is_named(trained, tmp_path, file, kept):
    folder = shutil.copytree(trained("rnn"), tmp_path / "copy")
    (folder / file).write_bytes((folder / file).read_bytes()[:kept])
    with pytest.raises(UserError, match="cut short"):
        smt.Translator(folder)
