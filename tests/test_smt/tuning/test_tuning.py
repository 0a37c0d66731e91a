import logging
import shutil

import numpy as np
import pytest
from reference.unpadded_chrf import UnpaddedChrf
from sacrebleu.metrics import BLEU

import smt
from decoder import Decoder, UserError
from decoder.files.fingerprint import fingerprint
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from smt.tuning import narrowing, rounds, tuning_set
from smt.tuning.combiner import training

pytestmark = pytest.mark.slow


@pytest.fixture
def dev(toy):
    return toy / "dev.eo", toy / "dev.en"


@pytest.fixture
def spoilt(model):
    Model(model).set_weights({"lm": [-0.05], "word_penalty": [0.5]})
    return model


def score_of(model, source, *references, metric=None):
    output = smt.Translator(model).translate(read_lines(source))
    metric = metric or BLEU(tokenize="none")
    return metric.corpus_score(output, list(map(read_lines, references))).score


@pytest.mark.parametrize("method", ["mert", "pro", "mira", "rank"])
@pytest.mark.parametrize(("objective", "metric"), [("bleu", None), ("chrf", UnpaddedChrf())])
def test_tuning_mends_bad_weights(toy, spoilt, tmp_path, method, objective, metric):
    twin = shutil.copytree(spoilt, tmp_path / "twin")
    source, references = toy / "dev.eo", [toy / "dev.en", toy / "test.en"]
    settings = {"method": method, "objective": objective, "rounds": 4}
    result = smt.tune(spoilt, source, references, **settings, threads=1)
    assert result.history[0] + 10 < result.score == max(result.history)
    assert score_of(spoilt, source, *references, metric=metric) == pytest.approx(result.score)
    assert Model(spoilt).weights["unknown_word"] == [1]
    assert smt.tune(twin, source, references, **settings, threads=3) == result


def test_a_large_set_is_searched_narrowly_but_scored_in_full(spoilt, dev, monkeypatch):
    monkeypatch.setattr(narrowing, "_MOST_HYPOTHESES", 0)
    monkeypatch.setattr(narrowing, "LEAST_BEAM", 5)
    before, beams, batches = score_of(spoilt, *dev), [], Decoder.batches

    def recording(decoder, sentences, nbest=1):
        beams.append((decoder.settings.beam, nbest))
        return batches(decoder, sentences, nbest)

    monkeypatch.setattr(Decoder, "batches", recording)
    result = smt.tune(spoilt, *dev, rounds=2)
    assert beams[:3] == [(60, 1), (5, 100), (5, 100)]
    assert result.history[0] == pytest.approx(before)
    assert before + 10 < result.score == pytest.approx(score_of(spoilt, *dev))
    assert Model(spoilt).config.search.beam == 60


def test_several_runs_keep_the_mean_of_their_weights(spoilt, dev, tmp_path, cli):
    settings = {"method": "pro", "rounds": 2}  # On the toy set, MERT does not depend on the seed.
    alone = [
        smt.tune(shutil.copytree(spoilt, tmp_path / str(seed)), *dev, **settings, seed=seed)
        for seed in (5, 6)
    ]
    output = cli("tune", spoilt, *dev, "--method", "pro", "--rounds", 2, "--runs", 2, "--seed", 5)
    assert f"2 runs, mean {np.mean([run.score for run in alone]):.2f}" in output
    assert f"{score_of(spoilt, *dev):.2f} after" in output
    layout = Decoder(spoilt).layout
    mean = np.mean([layout.join(run.weights) for run in alone], axis=0)
    tunable = Decoder(spoilt).features.tunable
    assert alone[0].weights != alone[1].weights
    assert layout.join(Model(spoilt).weights)[tunable] == pytest.approx(
        mean[tunable] / np.abs(mean[tunable]).sum(), abs=1e-5
    )


def test_a_model_is_never_left_worse(model, dev, monkeypatch, caplog):
    monkeypatch.setitem(rounds._OPTIMISERS, "mert", lambda problem, weights, random: -weights)
    before = fingerprint(model)
    result = smt.tune(model, *dev, rounds=1)
    assert result.history[1] < result.history[0] == result.score
    assert fingerprint(model) == before
    assert "stays as it was" in caplog.text


def test_the_previous_weights_can_be_put_back(spoilt, dev):
    before = Model(spoilt).weights
    smt.tune(spoilt, *dev, rounds=1)
    assert Model(spoilt).weights != before
    shutil.copyfile(spoilt / "before-tuning.yaml", spoilt / "model.yaml")
    assert Model(spoilt).weights == before


def test_interrupted_tuning_resumes_without_decoding_again(spoilt, dev, tmp_path, monkeypatch):
    twin = shutil.copytree(spoilt, tmp_path / "twin")
    expected, decoded, batches = smt.tune(twin, *dev), [], Decoder.batches

    def counting(*arguments):
        decoded.append(arguments)
        if len(decoded) == 3:
            raise KeyboardInterrupt
        return batches(*arguments)

    monkeypatch.setattr(Decoder, "batches", counting)
    before = Model(spoilt).weights
    with pytest.raises(KeyboardInterrupt):
        smt.tune(spoilt, *dev)
    assert Model(spoilt).weights == before
    assert smt.tune(spoilt, *dev) == expected
    # Beside the rounds, there are the interrupted call and the call that calibrates.
    assert len(decoded) <= len(expected.history) + 2
    assert fingerprint(spoilt) == fingerprint(twin)


def test_a_network_that_does_not_help_is_left_out(model, dev, caplog):
    assert smt.tune(model, *dev).score == pytest.approx(100)
    result = smt.tune(model, *dev, combiner="neural")
    assert result.combiner == Model(model).config.combiner == "linear"
    assert "neural combiner does not help" in caplog.text


@pytest.mark.parametrize("mode", ["rescore", "search"])
@pytest.mark.parametrize("layout", ["dense", "grouped"])
def test_a_network_that_helps_is_stored(spoilt, dev, monkeypatch, caplog, mode, layout):
    # The toy language is too easy for a network to add to good weights, so these stay bad.
    monkeypatch.setitem(rounds._OPTIMISERS, "mert", lambda problem, weights, random: weights)
    # Any network beats such weights, so its training can be short.
    monkeypatch.setattr(training, "_MOST_CHECKS", 5)
    caplog.set_level(logging.INFO)
    result = smt.tune(spoilt, *dev, combiner="neural", mode=mode, layout=layout)
    assert (result.combiner, Model(spoilt).combiner_mode) == ("neural", mode)
    assert result.history[0] + 5 < result.score == pytest.approx(score_of(spoilt, *dev))
    assert "on held-out sentences" in caplog.text
    assert smt.tune(spoilt, *dev, rounds=1).history[0] == pytest.approx(result.score)


@pytest.mark.parametrize("method", ["mert", "pro", "mira", None])
def test_a_tiny_set_with_an_empty_line_is_tuned(spoilt, tmp_path, method):
    (tmp_path / "source").write_text("\nla kato la muso vidas .\nzzz\n")
    (tmp_path / "target").write_text("\nthe cat sees the mouse .\nzzz\n")
    files, combiner = (tmp_path / "source", tmp_path / "target"), None if method else "neural"
    result = smt.tune(spoilt, *files, method=method, combiner=combiner)
    assert result.history[0] <= result.score == pytest.approx(score_of(spoilt, *files))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "mert", "combiner": "neural"}, "only 'rank' trains the neural combiner"),
        ({"sampler": "best-rest"}, "only the method 'rank'"),
        ({"mode": "search"}, "only the combiner 'neural'"),
        ({"objective": "ter"}, "'bleu' or 'chrf'"),
        ({"runs": 0}, "runs"),
    ],
)
def test_settings_that_do_not_fit_are_refused(model, dev, settings, message):
    with pytest.raises(UserError, match=message):
        smt.tune(model, *dev, **settings)


@pytest.mark.parametrize(("least_beam", "decoded"), [(5, 2), (4, 3)])
def test_only_a_large_set_stops_at_its_first_stall(
    spoilt, dev, monkeypatch, caplog, least_beam, decoded
):
    monkeypatch.setattr(rounds, "LEAST_BEAM", least_beam)
    monkeypatch.setattr(tuning_set, "narrow_beam", lambda *_: 5)
    monkeypatch.setattr(rounds, "_LEAST_GROWTH", -1)
    monkeypatch.setattr(rounds, "_QUIET_ROUNDS", 3)
    monkeypatch.setitem(rounds._OPTIMISERS, "mert", lambda problem, weights, random: weights)
    caplog.set_level(logging.INFO)
    smt.tune(spoilt, *dev)
    assert caplog.text.count("Tuning round") == decoded
