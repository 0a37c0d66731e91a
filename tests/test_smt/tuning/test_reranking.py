"""Tuning the ranking of lists that the search has fixed."""

import numpy as np
import pytest

import smt
from decoder.model.folder import Model
from decoder.search.decoder import Decoder
from smt.tuning.objectives import OBJECTIVES
from smt.tuning.optimisers import mert
from smt.tuning.optimisers.problem import Problem
from smt.tuning.pool import Pool
from smt.tuning.reranking.anchored import Anchor

SEARCHED, LIST_LENGTH = 25, 20


def noisy_problem(lines, true_weights, seed):
    """A hypothesis has more n-grams right if the true weights like it, but luck matters too."""
    random, rows = np.random.default_rng(seed), lines * LIST_LENGTH
    features = random.standard_normal((rows, len(true_weights))).astype(np.float32)
    quality = features @ true_weights / np.linalg.norm(true_weights) + random.normal(0, 2, rows)
    right = np.clip(np.rint(10 + 1.5 * quality), 0, 20)
    statistics = np.full((rows, OBJECTIVES["bleu"].native.size), 20, np.int32)
    statistics[:, 2:6] = right[:, None]
    pool = Pool(len(true_weights), OBJECTIVES["bleu"])
    pool.add(np.repeat(np.arange(lines), LIST_LENGTH), features, statistics)
    return Problem(pool, np.ones(len(true_weights), bool))


def held_out_lead(true_weights, lines):
    """How far the anchored optimiser is ahead of plain MERT on unseen lines, and its estimate."""
    search, rescores = np.append(np.ones(SEARCHED), 0), np.arange(SEARCHED + 1) == SEARCHED
    anchor, start, leads = Anchor(search, rescores), search + rescores, []
    unseen = noisy_problem(2000, true_weights, seed=99)
    for seed in range(3):
        problem, random = noisy_problem(lines, true_weights, seed), np.random.default_rng(seed)
        anchored = anchor.optimise(mert.optimise, problem, start, random)
        leads.append(unseen.gain(mert.optimise(problem, start, random), anchored))
    estimate = anchor.held_out_score(problem, start)
    return np.mean(leads), estimate - unseen.pool.score_of(unseen.scores(anchored))


def test_good_search_weights_keep_a_small_set_from_being_overfit():
    lead, error_of_estimate = held_out_lead(np.append(np.ones(SEARCHED), 4), lines=120)
    assert lead > 1
    assert abs(error_of_estimate) < 3


def test_bad_search_weights_are_given_up():
    lead, _ = held_out_lead(np.append(np.resize([1.0, -1.0], SEARCHED), 1), lines=300)
    assert lead == pytest.approx(0, abs=1)


def test_fixed_lists_are_decoded_once_and_score_as_the_decoder_does(
    toy, model, test_plugins, monkeypatch
):
    folder = model.parent / "suggesting"
    folder.mkdir()
    made = smt.SubModel(type="suggesting", weights=[50], options={"lines": ["the cat"]})
    made.save(folder / "submodel.yaml")
    smt.add(model, folder)
    Model(model).update(lambda config: config.changed(search=config.search.changed(rescore=8)))
    lengths, batches = [], Decoder.batches

    def counting(decoder, sentences, nbest=1):
        lengths.append(nbest)
        return batches(decoder, sentences, nbest)

    monkeypatch.setattr(Decoder, "batches", counting)
    monkeypatch.setattr("smt.tuning.tuning.fit_calibration", lambda *_: None)
    tuned = smt.tune(model, toy / "dev.eo", toy / "dev.en", runs=2, threads=1)
    assert len(lengths) == 1 < len(tuned.history)
    assert tuned.score > tuned.history[0]
    lines = (toy / "dev.eo").read_text().splitlines()
    (output := model.parent / "output").write_text(
        "\n".join(smt.Translator(model).translate(lines))
    )
    scores = smt.evaluate(output, toy / "dev.en", tokenize="none")
    assert scores["bleu"].value == pytest.approx(tuned.score)
