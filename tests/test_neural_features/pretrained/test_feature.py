"""The feature `pretrained`, against transformers' own scores of whole texts."""

import json
import shutil

import numpy as np
import pytest
import torch

pytest.importorskip("transformers", reason="the extra [pretrained] is not installed")

from reference.pretrained import log_probability
from safetensors.torch import load_file, save_file
from support.pretend_cuda import pretend_cuda
from support.tiny_networks import OPTIONS
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder import Runtime, Text, UserError
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.testing import check_feature
from neural_features.pretrained.translating import scorer
from neural_features.pretrained.translating.feature import PretrainedFeature
from smt.submodels.description import describe

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Recommended. pip install")]
LINES = ["mia kato ruĝa la birdo vidas .", "la hundo"]


@pytest.fixture(autouse=True)
def nothing_remembered():
    scorer.remembered_for.cache_clear()


@pytest.fixture
def train(tiny_network):
    def trained(family, options=None, **arguments):
        usual = {"model": str(tiny_network(family)), "precision": "float32", **OPTIONS[family]}
        smt.train("pretrained", options=usual | (options or {}), threads=1, **arguments)

    return trained


def load(folder):
    return PretrainedFeature(folder, describe(folder).options, Runtime(1))


def assert_scores_are_the_networks(model, network, options, tolerance=1e-3):
    lists = smt.Translator(model, threads=1, beam=4).nbest(LINES, 3)
    for line, listed in zip(LINES, lists, strict=True):
        texts = (text.capitalize().replace(" .", ".") for text in (line, listed[-1].text))
        expected = log_probability(network, *texts, **options)
        assert listed[-1].features["pretrained"][0] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("family", OPTIONS)
def test_each_family_scores_the_cased_and_spaced_text(train, tiny_network, model, family):
    train(family, {"suggestions": 0}, model=model)
    assert_scores_are_the_networks(model, tiny_network(family), OPTIONS[family])


@pytest.mark.parametrize("family", ["t5", "llama"])
def test_search_in_bfloat16_scores_nearly_alike(train, tiny_network, model, family):
    options = {"suggestions": 0, "precision": "bfloat16"}
    train(family, options, model=model, mode="search")
    assert_scores_are_the_networks(model, tiny_network(family), OPTIONS[family], 0.5)


@pytest.mark.parametrize("family", ["t5", "gpt2"])
def test_it_keeps_the_plugin_contract(train, tmp_path, family, monkeypatch):
    monkeypatch.setattr(scorer, "_MOST_REMEMBERED", -1)
    monkeypatch.setattr("decoder.testing._SENTENCE_LENGTHS", (1, 0, 3))
    monkeypatch.setattr("decoder.testing._DERIVATIONS", 2)
    train(family, output=tmp_path / "out")
    check_feature(load(tmp_path / "out"), ["la", "kato"], ["the", "cat", "."])


@pytest.mark.parametrize("family", ["marian", "m2m100", "nllb", "llama"])
def test_guidance_makes_a_random_network_write_the_listed_translation(train, tmp_path, family):
    train(family, {"guidance": 0.99, "suggestions": 2}, output=tmp_path / "out")
    listed = [["my", "cat", "sees", "."], ["the", "dog"]]
    source, feature = Text.of(map(str.split, LINES)), load(tmp_path / "out")
    free = feature.suggest(source, 2)
    steered = feature.suggest_beside(source, np.arange(2), Text.of(listed))
    for number, words in enumerate(listed):
        for (sentence, target, _), is_found in ((free, False), (steered, True)):
            found = target.take(np.flatnonzero(sentence == number)).sentences()
            assert (words in map(list, found)) == is_found


def test_suggestions_that_lose_a_placeholder_or_a_term_stay_out(
    train, remembering, tmp_path, monkeypatch
):
    model = shutil.copytree(remembering, tmp_path / "model")
    train("t5", {"suggestions": 5, "guidance": 0}, model=model)
    texts = [
        "Look, X1 and X2 see the puma.",
        "Look, X1 sees the puma.",
        "Look, X2 and X1 see the puma.",
        "Look, X1 and X2 see the cat.",
        "Look, X1, X2 and X3 see the puma.",
    ]
    written = iter(texts)
    monkeypatch.setattr(
        "neural_features.pretrained.translating.subwords.Subwords.text", lambda *_: next(written)
    )
    translator = smt.Translator(model, glossary=[("kato", "puma")], threads=1)
    (listed,) = translator.nbest(["{who} kaj %(other)s la kato vidas."], 200)
    suggested = [each.text for each in listed if each.text.startswith("Look")]
    assert suggested == ["Look, {who} and %(other)s see the puma."]


def test_a_list_stands_if_every_suggestion_is_dropped(train, remembering, tmp_path, monkeypatch):
    train("t5", {"suggestions": 1}, model=(model := shutil.copytree(remembering, tmp_path / "m")))
    monkeypatch.setattr(
        "neural_features.pretrained.translating.subwords.Subwords.text", lambda *_: "X1 X1"
    )
    (listed,) = smt.Translator(model, threads=1).nbest(["La {what}."], 200)
    assert all("{what}" in each.text and "X1" not in each.text for each in listed)


def test_a_sentence_past_the_networks_length_is_still_translated(train, model):
    train("marian", {"suggestions": 1}, model=model)
    (translation,), _ = smt.Translator(model, threads=1, beam=2).nbest(["la kato " * 40, ""], 1)
    assert translation.text.split().count("cat") == 40
    assert translation.features["pretrained"][1] >= 80


@pytest.mark.parametrize(("family", "way"), [("t5", "whole"), ("gpt2", "adapters")])
def test_fine_tuning_stores_a_network_that_has_learnt(
    train, tiny_network, short_toy, model, family, way
):
    corpus = {"source": short_toy / "train.eo", "target": short_toy / "train.en"}
    options = {"fine_tune": way, "epochs": 2, "learning_rate": 0.01, "suggestions": 0}
    train(family, options, **corpus, model=model)
    (tuned,) = model.glob("pretrained*/network")
    pair = "La kato la hundo vidas.", "The cat sees the dog."
    before, after = (
        log_probability(folder, *pair, **OPTIONS[family])
        for folder in (tiny_network(family), tuned)
    )
    assert after > 0.7 * before
    old, new = (load_file(each / "model.safetensors") for each in (tiny_network(family), tuned))
    embeddings = max(old, key=lambda name: old[name].numel())
    assert torch.equal(old[embeddings], new[embeddings]) == (way == "adapters")


def test_an_experiment_copies_the_network_into_a_model_that_can_move(tiny_network, tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    shutil.copytree(tiny_network("gpt2"), tmp_path / "mine")
    for name in ("dev.eo", "dev.en", "test.eo", "test.en"):
        write_lines(tmp_path / name, read_lines(tmp_path / name)[:5])
    experiment = EXPERIMENT.replace("rounds: 2", "rounds: 1") + "search: {rescore: 3}\n"
    experiment += f"alignment: {{method: encoder, options: {{encoder: {tiny_network('bert')}}}}}\n"
    (tmp_path / "e.yaml").write_text(experiment + "features: {pretrained: {model: mine}}\n")
    smt.run(tmp_path / "e.yaml", threads=1)
    (tmp_path / "mine/README.md").write_text("The folder has changed.")
    steps = smt.run(tmp_path / "e.yaml", threads=1)["steps"]
    assert (steps["align"]["reused"], steps["train-pretrained"]["reused"]) == (True, False)
    shutil.rmtree(tmp_path / "mine")
    moved = (tmp_path / "out/model").rename(tmp_path / "moved")
    smt.check(moved)
    ((found,),) = smt.Translator(moved, threads=1).nbest(["La kato zebro vidas."], 1)
    assert found.features["pretrained"][0] < 0
    assert str(tmp_path) not in (moved / "model.yaml").read_text()


def test_a_gpu_fine_tunes_suggests_and_scores_as_the_cpu_does(train, short_toy, model):
    def scores(device):
        ((best,),) = smt.Translator(model, threads=1, device=device, beam=2).nbest(LINES[1:], 1)
        return list(best.features["pretrained"])

    corpus = {"source": short_toy / "train.eo", "target": short_toy / "train.en"}
    with pretend_cuda():
        options = {"fine_tune": "adapters", "pairs": 4, "suggestions": 1}
        train("t5", options, **corpus, model=model, mode="search", device="cuda")
        on_device = scores("cuda")
    assert on_device == pytest.approx(scores("cpu"), abs=1e-3)


def pickled(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def with_code(folder):
    (folder / "mine.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    config = {"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}
    (folder / "config.json").write_text(json.dumps(config))


def lacking_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["transformer.ln_f.weight"]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (pickled, "safetensors"),
        (with_code, "custom code"),
        (lacking_a_weight, "lacks the weight"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "header"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokeniser"),
    ],
)
def test_a_folder_that_is_unsafe_or_incomplete_is_refused(tiny_network, tmp_path, spoil, reason):
    spoil(folder := shutil.copytree(tiny_network("gpt2"), tmp_path / "network"))
    with pytest.raises(UserError, match=f"cannot be loaded \\(.*{reason}.*\\); give"):
        smt.train("pretrained", options={"model": str(folder)}, output=tmp_path / "out")
    assert not (folder / "ran").exists()
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("nllb", {"target_language": "en"}, "set target_language to .* eng_Latn"),
        ("m2m100", {"source_language": None}, "set source_language"),
        ("t5", {"source_language": "eo"}, "takes no language codes"),
        ("t5", {"fine_tune": "whole"}, "needs --target"),
    ],
)
def test_wrong_options_are_explained(train, tmp_path, family, options, message):
    with pytest.raises(UserError, match=message):
        train(family, options, output=tmp_path / "out")


def test_an_encoder_is_refused_as_a_feature(tiny_network, tmp_path):
    with pytest.raises(UserError, match="bert"):
        smt.train("pretrained", options={"model": str(tiny_network("bert"))}, output=tmp_path / "o")


def test_t5_small_writes_german_around_a_placeholder(remembering, tmp_path):
    from huggingface_hub import snapshot_download

    try:
        files = ["config.json", "model.safetensors", "tokenizer*.json"]
        network = snapshot_download("google-t5/t5-small", allow_patterns=files, etag_timeout=5)
    except OSError as error:
        pytest.skip(f"t5-small cannot be downloaded: {error}")
    model = shutil.copytree(remembering, tmp_path / "model")
    options = {"model": network, "prompt": "translate English to German: ", "guidance": 0}
    smt.train("pretrained", options=options, model=model, threads=1)
    (listed,) = smt.Translator(model, threads=1).nbest(["The house of {name} is old."], 200)
    assert "das haus von {name} ist alt." in [each.text.lower() for each in listed]
