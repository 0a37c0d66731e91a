import random
import shutil

import numpy as np
import pytest
from reference import line_search
from sacrebleu.metrics import BLEU

import smt
from decoder import Text
from decoder.lines import read_lines
from decoder.model import Model
from smt.tuning import _native
from smt.tuning.bleu import BleuScorer, corpus_bleu
from smt.tuning.pool import Pool


def random_lines(rng, count, shortest=0):
    return [" ".join(rng.choices("abc", k=rng.randint(shortest, 9))) for _ in range(count)]


def statistics_of(hypotheses, references, sentences):
    scorer = BleuScorer([list(map(str.split, lines)) for lines in references])
    return scorer.statistics(Text.of(map(str.split, hypotheses)), sentences)


@pytest.mark.parametrize("seed", range(30))
def test_bleu_equals_sacrebleus(seed):
    rng, count = random.Random(seed), 1 + seed % 7
    hypotheses, *references = (random_lines(rng, count) for _ in range(2 + seed % 3))
    expected = BLEU(tokenize="none").corpus_score(hypotheses, references)
    found = statistics_of(hypotheses, references, np.arange(count))
    assert found.sum(axis=0).tolist() == [
        expected.sys_len,
        expected.ref_len,
        *expected.counts,
        *expected.totals,
    ]
    assert corpus_bleu(found) == pytest.approx(expected.score)


@pytest.mark.parametrize("seed", range(30))
def test_the_line_search_equals_a_brute_force_sweep(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    offsets = np.cumsum([0, *numbers.integers(1, 25, 5)])
    sentences = np.repeat(np.arange(5), np.diff(offsets))
    statistics = statistics_of(
        random_lines(rng, offsets[-1], 3), [random_lines(rng, 5, 4)], sentences
    )
    # Whole numbers make parallel and identical lines common.
    features = numbers.integers(-6, 7, (offsets[-1], 3)).astype(float)
    weights, direction = (
        numbers.integers(-64, 64, 3) / 64,
        np.eye(3)[0] if seed % 2 else np.array([0.5, -0.25, 1]),
    )
    radius, pool = rng.choice([0.3001, 50.01]), (features, offsets, statistics)

    search = _native.LineSearch(np.ascontiguousarray(features.T, np.float32), offsets, statistics)
    assert search.move_to(weights) == pytest.approx(line_search.bleu_at(weights, *pool))
    step, bleu = search.best_step(direction, radius)
    assert bleu == pytest.approx(line_search.best_bleu(weights, direction, radius, *pool))
    assert bleu == pytest.approx(line_search.bleu_at(weights + step * direction, *pool))


def test_the_pool_merges_rounds_by_sentence():
    pool, statistics = Pool(1), np.zeros((3, 10), np.int32)
    assert pool.add(np.array([0, 0, 1]), np.array([[1.0], [1.0], [1.0]]), statistics) == 2
    assert pool.add(np.array([0, 1, 1]), np.array([[2.0], [1.0], [3.0]]), statistics) == 2
    assert pool.features[:, 0].tolist() == [1, 2, 1, 3]
    assert pool.offsets.tolist() == [0, 2, 4]


def test_tuning_mends_bad_weights_and_keeps_its_best_round(toy, model, tmp_path):
    Model(model).set_weights({"lm": [-0.05], "word_penalty": [0.5]})
    twin = shutil.copytree(model, tmp_path / "twin")
    references = [toy / "dev.en", toy / "test.en"]
    result = smt.tune(model, toy / "dev.eo", references, threads=1)
    assert result.history[0] + 10 < result.bleu == max(result.history)
    output = smt.Translator(model).translate(read_lines(toy / "dev.eo"))
    reached = BLEU(tokenize="none").corpus_score(output, list(map(read_lines, references)))
    assert reached.score == pytest.approx(result.bleu)
    assert Model(model).weights["unknown_word"] == [1]
    assert smt.tune(twin, toy / "dev.eo", references, threads=3) == result
