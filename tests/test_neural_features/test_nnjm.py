import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from reference.joint_model import JointModel, affiliation
from reference.search import Step
from support.random_system import (
    SOURCE_WORDS,
    TARGET_WORDS,
    assert_finds_the_best,
    assert_replays,
    random_sentence,
    random_system,
)

import smt
from decoder import Decoder, Ragged, Runtime, UserError
from decoder.atomic import write_lines
from decoder.fingerprint import fingerprint
from decoder.testing import check_feature
from neural_features.checkpoint import Checkpoint
from neural_features.nnjm.contexts import affiliations
from neural_features.nnjm.feature import NnjmFeature
from neural_features.nnjm.options import NnjmOptions
from neural_features.output_layer import SelfNormalisedOutput
from neural_features.word_ids import START
from smt.submodels import describe

SMALL = {"embedding": 16, "hidden": 32, "epochs": 2, "learning_rate": 0.02}


def train_on_toy(toy, output, device="cpu", **options):
    corpus = {"source": toy / "train.eo", "target": toy / "train.en", "links": toy / "links"}
    smt.train("nnjm", **corpus, output=output, options=SMALL | options, threads=1, device=device)


@pytest.fixture(scope="module", params=[{"window": 1, "history": 2}, {"layers": 2, "history": 4}])
def letters(request, tmp_path_factory):
    """A joint model of the random systems' words, and the same as plain torch."""
    folder, rng = tmp_path_factory.mktemp("letters"), random.Random(1)
    sources = [rng.choices(range(4), k=5) for _ in range(200)]
    write_lines(folder / "f", (" ".join(SOURCE_WORDS[at] for at in ids) for ids in sources))
    write_lines(folder / "e", (" ".join(TARGET_WORDS[at] for at in ids) for ids in sources))
    write_lines(folder / "links", ["0-0 1-1 3-3 4-4"] * 200)
    options = SMALL | request.param
    corpus = {"source": folder / "f", "target": folder / "e", "links": folder / "links"}
    smt.train("nnjm", **corpus, output=folder / "nnjm", options=options, threads=1)
    return folder / "nnjm", JointModel(folder / "nnjm", NnjmOptions(**options))


def test_it_keeps_the_plugin_contract(letters):
    folder, _ = letters
    check_feature(
        NnjmFeature(folder, describe(folder).options, Runtime(2)), SOURCE_WORDS, TARGET_WORDS
    )


@pytest.mark.parametrize("seed", range(3))
def test_unpruned_search_equals_brute_force_with_the_torch_model(letters, tmp_path, seed):
    system, plugins = random_system(tmp_path, seed), {"nnjm": letters[1]}
    smt.add(tmp_path / "model", letters[0])
    decoder = Decoder(tmp_path / "model", beam=0)
    sources = [random_sentence(random.Random(seed), length) for length in (1, 4, 5)]
    for source, hypotheses in zip(sources, decoder.decode(sources, nbest=10), strict=True):
        assert_finds_the_best(system, source, hypotheses, 10, decoder.model.weights, plugins)
        assert_replays(system, source, hypotheses, decoder.model.weights, plugins)


@pytest.mark.parametrize("mode", ["search", "rescore"])
def test_pruned_output_replays_with_the_torch_model(letters, tmp_path, mode):
    system = random_system(tmp_path, 4)
    smt.add(tmp_path / "model", letters[0], mode=mode)
    decoder = Decoder(tmp_path / "model", threads=2)
    sources = [random_sentence(random.Random(length), length) for length in range(8, 20)]
    for source, hypotheses in zip(sources, decoder.decode(sources, nbest=5), strict=True):
        assert_replays(system, source, hypotheses, decoder.model.weights, {"nnjm": letters[1]})


def test_affiliations_equal_their_definition():
    rng = random.Random(1)
    shapes = [(rng.randint(1, 5), rng.randint(0, 6)) for _ in range(300)]
    links = [[(i, j) for i in range(f) for j in range(e) if rng.random() < 0.2] for f, e in shapes]
    found = affiliations(
        Ragged.of([0] * e for _, e in shapes),
        np.array([f for f, _ in shapes]),
        *(Ragged.of([link[side] for link in own] for own in links) for side in (0, 1)),
    )
    rows = zip(shapes, links, strict=True)
    assert found.tolist() == [affiliation(j, e, f, own) for (f, e), own in rows for j in range(e)]


def test_the_sampled_normaliser_is_unbiased():
    torch.manual_seed(1)
    layer = SelfNormalisedOutput(4, torch.arange(60.0, 0, -1), samples=16, alpha=0)
    hidden, words = 20 * torch.randn(3, 4), torch.tensor([0, 7, 50])
    with torch.no_grad():
        sums = torch.stack([layer._sampled(hidden, words)[1].exp() for _ in range(3000)])
        assert torch.allclose(sums.mean(0), layer(hidden).exp().sum(1), rtol=0.02)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_it_learns_from_the_source_and_normalises_itself(toy, tmp_path, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    train_on_toy(toy, tmp_path / "nnjm", device, epochs=5, samples=12)
    model = JointModel(tmp_path / "nnjm", NnjmOptions(**SMALL))
    source, links = (
        ["la", "kato", "la", "muso", "vidas", "."],
        ((0, 0), (1, 1), (4, 2), (2, 3), (3, 4), (5, 5)),
    )
    right, wrong = (
        model(source, [Step(0, 6, tuple(f"the {noun} sees the mouse .".split()), links)])[0]
        for noun in ("cat", "dog")
    )
    assert right > wrong + 2
    log_sums = [
        np.logaddexp.reduce(s) for (_, history), s in model.cache.items() if history[0] == START
    ]
    assert np.abs(log_sums).mean() < 0.5


def test_interrupted_training_resumes_to_the_same_bytes(toy, tmp_path, monkeypatch, caplog):
    train_on_toy(toy, tmp_path / "unbroken", epochs=3)
    record = Checkpoint.record

    def record_and_stop(checkpoint, loss):
        record(checkpoint, loss)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "record", record_and_stop)
        train_on_toy(toy, tmp_path / "resumed", epochs=3)
    assert not (tmp_path / "resumed").exists()
    caplog.set_level("INFO")
    train_on_toy(toy, tmp_path / "resumed", epochs=3)
    assert "Resuming after epoch 1" in caplog.text
    assert fingerprint(tmp_path / "resumed") == fingerprint(tmp_path / "unbroken")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "unbroken"]


def test_training_stops_early_and_keeps_the_best_epoch(toy, tmp_path, monkeypatch):
    losses, biases = iter([3.0, 2.0, 2.5, 2.6]), []

    def scripted_loss(network, *_):
        biases.append(network.output.bias.detach().clone())
        return next(losses)

    monkeypatch.setattr("neural_features.training._mean_loss", scripted_loss)
    train_on_toy(toy, tmp_path / "nnjm", epochs=9, patience=2)
    assert len(biases) == 4
    assert torch.equal(
        JointModel(tmp_path / "nnjm", NnjmOptions(**SMALL)).network.output.bias, biases[1]
    )


def test_decoding_needs_no_torch(letters, model):
    smt.add(model, letters[0])
    program = (
        f"import smt, sys; smt.Translator({str(model)!r}).translate(['la']); "
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_batch_of_empty_lines_gives_empty_lines(letters, model):
    smt.add(model, letters[0])
    assert smt.Translator(model).translate(["", " "]) == ["", ""]


def test_a_missing_gpu_is_named(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match="no CUDA device"):
        train_on_toy(toy, tmp_path / "nnjm", "cuda")
