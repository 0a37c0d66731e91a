import numpy as np
import pytest
import torch
from reference.seq2seq import Seq2seq
from safetensors.torch import load_file

import smt
from decoder import Ragged, Text, UserError
from decoder.files.atomic import write_lines
from decoder.files.fingerprint import fingerprint
from decoder.files.lines import read_lines
from neural_features.common.word_ids import UNKNOWN
from neural_features.seq2seq.learning.examples import DirectedPairs
from neural_features.seq2seq.learning.schedule import enter_phase
from neural_features.seq2seq.methods.encoding import Direction
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.pairs import Pairs
from neural_features.seq2seq.subwords import Subwords
from neural_features.training.checkpoint import Checkpoint
from neural_features.training.muon import orthogonalised
from neural_features.training.split_steps import split_backward
from smt.submodels.description import describe

SMALL = {"width": 32, "encoder_layers": 1, "decoder_layers": 1, "epochs": 4}


def train(toy, output, threads=1, **options):
    corpus = {"source": toy / "train.eo", "target": toy / "train.en"}
    smt.train(
        "seq2seq", **corpus, output=output, options=SMALL | options, threads=threads, device="cpu"
    )


@pytest.mark.parametrize("architecture", ["transformer", "rnn", "convolutional"])
@pytest.mark.slow
def test_it_learns_to_translate(toy, tmp_path, architecture):
    options = {"width": 64, "epochs": 25, "dropout": 0, "word_dropout": 0, "learning_rate": 0.01}
    train(toy, tmp_path / "out", architecture=architecture, **options)
    translations = smt.Translator(tmp_path / "out", threads=1).translate(
        read_lines(toy / "test.eo")
    )
    assert np.mean(np.equal(translations, read_lines(toy / "test.en"))) > 0.8


@pytest.mark.slow
def test_a_network_of_both_directions_learns_to_score_the_source(toy, tmp_path):
    options = {"width": 64, "epochs": 10, "dropout": 0.1, "word_dropout": 0, "learning_rate": 0.01}
    train(toy, tmp_path / "out", both_directions=True, consistency=1, **options)
    network = Seq2seq(tmp_path / "out")
    sources, targets = (
        [network.ids(line.split()) for line in read_lines(toy / name)[:20]]
        for name in ("test.eo", "test.en")
    )
    for given, predicted, reverse in ((sources, targets, False), (targets, sources, True)):
        right, wrong = (
            sum(map(network.log_probability, rows, predicted, [reverse] * 20))
            for rows in (given, given[::-1])
        )
        assert right > wrong / 3


@pytest.mark.slow
def test_threads_that_share_a_step_give_the_same_bytes_each_time(short_toy, tmp_path):
    for name in ("first", "second"):
        train(short_toy, tmp_path / name, threads=3, both_directions=True, consistency=1)
    assert fingerprint(tmp_path / "first") == fingerprint(tmp_path / "second")


def test_the_parts_of_a_step_add_up_to_its_gradient():
    torch.manual_seed(1)
    layer, x = torch.nn.Linear(3, 1), torch.randn(10, 3)

    def loss(rows):
        return layer(x[rows]).square().mean()

    expected = torch.autograd.grad(loss(torch.arange(10)), list(layer.parameters()))
    with split_backward(layer, loss, threads=2) as backward:
        backward(torch.arange(10).split([1, 6, 3]))
    torch.testing.assert_close([parameter.grad for parameter in layer.parameters()], expected)


@pytest.mark.parametrize("pads", [False, True])
@pytest.mark.parametrize(("done", "reversed_share", "views"), [(5, 0.5, 1), (6, 0.15, 2)])
def test_each_phase_shows_every_pair_once(pads, done, reversed_share, views):
    source, target = (Ragged.of([sign * row] * 4 for row in range(1, 201)) for sign in (1, -1))
    pairs = DirectedPairs([Direction(source, target), Direction(target, source)], pads)
    network = torch.nn.Module()
    enter_phase(network, pairs, Options(both_directions=True, consistency=1, epochs=10), done)
    batches = [pairs.take(rows) for rows in pairs.batches(8, shuffled=True)]
    assert network.loss.views == views
    assert np.mean([batch[1] for batch in batches]) == pytest.approx(reversed_share, abs=0.02)
    for (given, predicted, _), reverse in batches:
        assert np.array_equal(given.values, -predicted.values)
        assert (given.values < 0).all() == reverse
    seen = np.concatenate([abs(pairs.given.values) for pairs, _ in batches])
    assert np.array_equal(np.sort(seen), source.values)


@pytest.mark.slow
def test_interrupted_training_resumes_to_the_same_bytes(toy, tmp_path, monkeypatch, caplog):
    def last_line():
        return next(line for line in reversed(caplog.messages) if line.startswith("The mean of"))

    caplog.set_level("INFO")
    train(toy, tmp_path / "unbroken")
    mean, save = last_line(), Checkpoint.save

    def save_and_stop(checkpoint):
        save(checkpoint)
        if len(checkpoint.losses) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_stop)
        train(toy, tmp_path / "resumed")
    caplog.clear()
    train(toy, tmp_path / "resumed")
    assert "Resuming after epoch 3" in caplog.text
    assert last_line() == mean
    assert fingerprint(tmp_path / "resumed") == fingerprint(tmp_path / "unbroken")


@pytest.mark.parametrize(("of_mean", "kept"), [(0.5, [2, 3]), (1.5, [3])])
@pytest.mark.slow
def test_the_mean_of_the_last_epochs_is_kept_if_better(
    short_toy, tmp_path, monkeypatch, of_mean, kept
):
    losses, biases = iter([4.0, 3.0, 2.0, 1.0, of_mean]), []

    def scripted_loss(network, *_):
        biases.append(network.bias.detach().clone())
        return next(losses)

    monkeypatch.setattr("neural_features.training.loop._mean_loss", scripted_loss)
    train(short_toy, tmp_path / "out", average=2)
    stored = load_file(tmp_path / "out/network.safetensors")["bias"]
    assert torch.equal(stored, torch.stack(biases)[kept].mean(0))


@pytest.mark.slow
def test_no_epoch_of_the_early_phase_is_kept_or_ends_the_training(short_toy, tmp_path, monkeypatch):
    losses = iter([1.0, 2.0, 3.0, 5.0, 4.0])
    monkeypatch.setattr("neural_features.training.loop._mean_loss", lambda *_: next(losses))
    train(short_toy, tmp_path / "out", consistency=1, epochs=5, patience=1, average=1)
    assert describe(tmp_path / "out").options["perplexity"] == pytest.approx(np.exp(4), abs=0.01)


@pytest.mark.slow
def test_overlong_pairs_are_left_out_with_a_message(tmp_path, caplog):
    def train_on(*lines):
        write_lines(tmp_path / "text", lines)
        sides = dict.fromkeys(["source", "target"], tmp_path / "text")
        options = SMALL | {"merges": 0}
        smt.train("seq2seq", **sides, output=tmp_path / "out", options=options, threads=1)

    train_on("a", "abcdef " * 60)
    assert "256 subwords are left out: 1" in caplog.text
    with pytest.raises(UserError, match="every pair has more than 256"):
        train_on("abcdef " * 60)


@pytest.mark.parametrize("merges", [0, 5, None])
def test_subwords_spell_the_words_again(merges):
    words = ["▁", "a▁b", "<s>", "<unk>", "ﬁ", "e\u0301", "猫", "😀", "1,5", "a-b", "\u200d", "the"]
    subwords = Subwords.learn(Text.of([["жук", "the"]]), Text.of([words, ["the"]]), merges)
    target, source_only, unseen = subwords.encode(Text.of([words, ["жук"], ["Ω"]])).tolist()
    assert subwords.words(target) == words
    assert max(target) < subwords.predicted <= max(source_only)
    assert UNKNOWN in unseen


def test_batches_hold_every_pair_once():
    random = np.random.default_rng(1)
    source, target = (Ragged.of([row] * random.integers(1, 9) for row in range(99)) for _ in "fe")
    pairs, seen = Pairs(source, target, torch.device("cpu")), []
    for rows in pairs.batches(40, shuffled=True):
        sources, targets = pairs.take(rows)
        assert len(rows) == (targets >= 0).sum() <= 48
        assert torch.equal(sources[:, 0], targets[:, 0])
        seen += sources[:, 0].tolist()
    assert sorted(seen) == list(range(99))


@pytest.mark.parametrize("shape", [(3, 8, 20), (3, 20, 8)])
def test_orthogonalising_keeps_the_singular_vectors(shape):
    torch.manual_seed(1)
    left, _, right = torch.linalg.svd(matrices := torch.randn(shape), full_matrices=False)
    values = left.mT @ orthogonalised(matrices) @ right.mT
    diagonal = values.diagonal(dim1=1, dim2=2)
    assert torch.allclose(values, diagonal.diag_embed(), atol=0.03)
    assert (diagonal - 1).abs().max() < 0.35
