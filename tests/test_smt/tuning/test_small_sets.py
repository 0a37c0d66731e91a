import logging
import shutil

import numpy as np
import pytest

import smt
from decoder import Decoder, Text
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from smt.tuning.objectives import OBJECTIVES, Scorer, chrf_of_each
from smt.tuning.optimisers.problem import Problem, normalised
from smt.tuning.pool import Pool
from smt.tuning.small_sets import shrinking
from smt.tuning.small_sets.mismatches import matched_lines

SOURCE, REFERENCE = "a sentence of about forty letters or so here", "x" * 50


def test_padding_raises_chrf_but_not_the_objective():
    reference, terse = "the cat sat on the mat", "one dog lay in the box"
    objective = OBJECTIVES["chrf"]
    padded = f"{terse} of that one to the"
    assert np.diff(chrf_of_each([terse, padded], [[reference] * 2])) > 0
    rows = Scorer(objective, [[reference.split()]]).statistics(
        Text.of([terse.split(), padded.split()]), np.zeros(2)
    )
    assert objective.corpus_score(rows[1:]) < objective.corpus_score(rows[:1])


def test_the_marks_of_subwords_do_not_count_as_characters():
    texts = "the cat sat", "a cat sits"
    pieces = ["▁the", "▁c", "at", "▁sat"], ["▁a", "▁cat", "▁sit", "s"]
    objective = OBJECTIVES["chrf"]
    rows = Scorer(objective, [[pieces[0]]]).statistics(Text.of([pieces[1]]), np.zeros(1))
    assert objective.sentence_scores(rows).tolist() == chrf_of_each([texts[1]], [[texts[0]]])


@pytest.mark.parametrize("odd", [("Page 3", REFERENCE), (SOURCE, "x"), (SOURCE, "")])
def test_mismatched_lines_are_left_out(odd, caplog):
    pairs = [(SOURCE, REFERENCE)] * 9 + [odd, ("No", "Absolutely not")]
    assert matched_lines(list(zip(*pairs, strict=True))) == [*range(9), 10]
    assert "the first is line 10" in caplog.text


@pytest.mark.parametrize(
    "rows",
    [
        [(SOURCE, REFERENCE)] * 200 + [("Page 3", REFERENCE)],
        [(SOURCE, REFERENCE, REFERENCE)] * 9 + [(SOURCE, "x", REFERENCE)],
        [("猫が好き", REFERENCE)] * 9,
        [("", "")],
    ],
    ids=["too few to matter", "one reference fits", "a dense script", "no text"],
)
def test_other_sets_stay_whole(rows):
    assert len(matched_lines(list(zip(*rows, strict=True)))) == len(rows)


@pytest.fixture
def small_dev(toy, tmp_path):
    files = tmp_path / "dev.eo", tmp_path / "dev.en"
    for path in files:
        write_lines(path, [*read_lines(toy / path.name), *read_lines(toy / f"test{path.suffix}")])
    return files


@pytest.mark.slow
def test_a_small_set_moves_the_weights_only_part_of_the_way(model, small_dev, monkeypatch, caplog):
    Model(model).set_weights({"lm": [0.0], "word_penalty": [-0.6]})
    twin, decoder = shutil.copytree(model, model.with_name("twin")), Decoder(model)
    monkeypatch.setattr(shrinking, "_POINTS_FROM_NOISE", -1)
    free = smt.tune(twin, *small_dev)
    monkeypatch.setattr(shrinking, "_POINTS_FROM_NOISE", 10_000)
    caplog.set_level(logging.INFO)
    held_back = smt.tune(model, *small_dev)
    assert "move only 48% of the way" in caplog.text
    start = normalised(decoder.features.weights, decoder.features.tunable)
    near, far = (decoder.layout.join(result.weights) - start for result in (held_back, free))
    assert 0 < np.abs(near).sum() < np.abs(far).sum()
    assert held_back.score > held_back.history[0]


@pytest.mark.slow
def test_bad_starting_weights_get_no_say_and_the_seed_none_either(model, small_dev):
    Model(model).set_weights({"lm": [-0.05], "word_penalty": [0.5]})
    twin = shutil.copytree(model, model.with_name("twin"))
    result = smt.tune(model, *small_dev, seed=1)
    assert result.history[0] + 10 < result.score >= max(result.history) - 200 / 80
    assert smt.tune(twin, *small_dev, seed=2) == result


@pytest.mark.slow
def test_mismatched_lines_do_not_change_the_weights(model, small_dev):
    Model(model).set_weights({"word_penalty": [0.5]})
    twin = shutil.copytree(model, model.with_name("twin"))
    clean = smt.tune(model, *small_dev, objective="chrf")
    for path, line in zip(small_dev, ("kato", "the cat sees the mouse " * 4), strict=True):
        write_lines(path, [*read_lines(path), *[line] * 8])
    assert smt.tune(twin, *small_dev, objective="chrf").weights == clean.weights


@pytest.mark.parametrize(("noise", "expected"), [(0, 11), (3, 10.91), (20, 10)])
def test_a_change_of_length_is_kept_as_far_as_it_exceeds_the_noise(noise, expected):
    """Each of 100 lines has a translation of 10 words, and one of 11 at a rising cost."""
    lines, pool = np.arange(100), Pool(2, OBJECTIVES["bleu"])
    sentence, lengths = lines.repeat(2), np.tile([10, 11], 100)
    costs = (lengths - 10) * (sentence + 0.5) / 500
    statistics = np.zeros((200, 10), np.int32)
    statistics[:, 0], statistics[:, 1] = lengths, 30 + noise * (-1) ** sentence
    pool.add(sentence, np.column_stack([-costs, -lengths]), statistics)
    problem = Problem(pool, np.ones(2, bool), length_column=1)
    weights = shrinking.with_shrunk_length(problem, np.array([1.0, 0]), np.array([1, -0.2]))
    found = lengths[pool.best_by(problem.scores(weights))].mean()
    assert found == pytest.approx(expected, abs=0.011)
