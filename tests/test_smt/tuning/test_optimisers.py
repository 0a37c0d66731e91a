import random

import numpy as np
import pytest
from reference import line_search, mira
from reference.moments import moments
from reference.unpadded_chrf import UnpaddedChrf
from sacrebleu.metrics import BLEU, CHRF

from decoder import Text
from decoder.model.folder import Model
from smt.tuning.combiner.network import Network, Rows
from smt.tuning.combiner.training import connections, train_combiner
from smt.tuning.objectives import OBJECTIVES, Scorer, chrf_of_each
from smt.tuning.optimisers import bounded, mert, ranking, smoothed
from smt.tuning.optimisers.pairs import sample_pairs
from smt.tuning.optimisers.problem import Problem, normalised
from smt.tuning.optimisers.screening import unsupported
from smt.tuning.pool import Pool, PoolArrays

METRICS = {"bleu": BLEU(tokenize="none"), "chrf": UnpaddedChrf()}
each_objective = pytest.mark.parametrize("name", METRICS)


def random_lines(rng, count, shortest=0):
    words = ["a", "b", "ab", "ĉ猫"]
    return [" ".join(rng.choices(words, k=rng.randint(shortest, 9))) for _ in range(count)]


def statistics_of(name, hypotheses, references, sentences):
    scorer = Scorer(OBJECTIVES[name], [list(map(str.split, lines)) for lines in references])
    return scorer.statistics(Text.of(map(str.split, hypotheses)), sentences)


def random_lists(name, seed):
    rng = random.Random(seed)
    offsets = np.cumsum([0, *(rng.randint(1, 24) for _ in range(5))])
    sentences = np.repeat(np.arange(5), np.diff(offsets))
    hypotheses, references = random_lines(rng, offsets[-1], 3), [random_lines(rng, 5, 4)]
    return offsets, statistics_of(name, hypotheses, references, sentences)


def native_arrays(features, offsets, statistics):
    return PoolArrays(np.ascontiguousarray(features.T, np.float32), offsets, statistics)


def problem_with(quality, seed, sentences=200, width=3, **settings):
    """Lists of 30, in which the share of matching n-grams grows with `quality(features)`."""
    features = (
        np.random.default_rng(seed).uniform(-1, 1, (30 * sentences, width)).astype(np.float32)
    )
    statistics = np.full((len(features), 10), 1000, np.int32)
    statistics[:, 2:6] = np.rint(500 + 150 * quality(features))[:, None]
    pool = Pool(width, OBJECTIVES["bleu"])
    pool.add(np.arange(len(features)) // 30, features, statistics)
    return Problem(pool, np.ones(width, bool), **settings)


@each_objective
@pytest.mark.parametrize("seed", range(20))
def test_scores_and_statistics_equal_sacrebleus(name, seed):
    rng, count = random.Random(seed), 1 + seed % 7
    hypotheses, *references = (random_lines(rng, count) for _ in range(2 + seed % 3))
    statistics = statistics_of(name, hypotheses, references, np.arange(count))
    assert statistics.tolist() == METRICS[name]._extract_corpus_statistics(hypotheses, references)
    expected = METRICS[name].corpus_score(hypotheses, references).score
    assert OBJECTIVES[name].corpus_score(statistics) == pytest.approx(expected)


def test_the_chrf_of_each_line_equals_sacrebleus():
    texts, *references = (random_lines(random.Random(seed), 50) for seed in range(3))
    rows = zip(texts, *references, strict=True)
    expected = [CHRF().sentence_score(text, others).score for text, *others in rows]
    assert chrf_of_each(texts, references) == pytest.approx(expected)


@each_objective
@pytest.mark.parametrize("seed", range(20))
def test_the_line_search_equals_a_brute_force_sweep(name, seed):
    numbers = np.random.default_rng(seed)
    offsets, statistics = random_lists(name, seed)
    # Whole numbers make parallel and identical lines common.
    features = numbers.integers(-6, 7, (offsets[-1], 3)).astype(float)
    weights = numbers.integers(-64, 64, 3) / 64
    direction = np.eye(3)[0] if seed % 2 else np.array([0.5, -0.25, 1])
    radius, pool = numbers.choice([0.3001, 50.01]), (METRICS[name], features, offsets, statistics)

    search = OBJECTIVES[name].native.LineSearch(native_arrays(*pool[1:]))
    assert search.move_to(weights) == pytest.approx(line_search.score_at(weights, *pool))
    best = search.best_step(direction, radius)
    assert best.score == pytest.approx(line_search.best_score(weights, direction, radius, *pool))
    assert best.score == pytest.approx(line_search.score_at(weights + best.step * direction, *pool))


@pytest.mark.parametrize("seed", range(6))
def test_the_line_search_keeps_to_its_lists_and_its_steps(seed):
    numbers, (offsets, statistics) = np.random.default_rng(seed), random_lists("bleu", seed)
    features = numbers.integers(-6, 7, (offsets[-1], 3)).astype(float)
    weights, direction = numbers.integers(-64, 64, 3) / 64, np.array([0.5, -0.25, 1])
    pool = METRICS["bleu"], features, offsets[2:], statistics
    arrays = native_arrays(features, offsets, statistics)
    search = OBJECTIVES["bleu"].native.LineSearch(arrays, [2, 3, 4])
    search.move_to(weights)
    best = search.best_step(direction, 1.0001, 1.5)
    assert 0.4 < best.step < 2.6
    expected = line_search.best_score(weights + 1.5 * direction, direction, 1.0001, *pool)
    assert best.score == pytest.approx(expected)


@each_objective
@pytest.mark.parametrize("seed", range(5))
def test_moments_equal_their_reference_at_any_thread_count(name, seed):
    numbers, native = np.random.default_rng(seed), OBJECTIVES[name].native
    offsets = np.cumsum([0, *numbers.integers(1, 12, 40)])
    features = numbers.normal(size=(offsets[-1], 3)).astype(np.float32)
    statistics = numbers.integers(0, 9, (offsets[-1], native.size), np.int32)
    pool, weights = PoolArrays(features.T.copy(), offsets, statistics), numbers.normal(size=3)
    found, threaded = (
        native.moments(pool, weights, least_probability=0.05, threads=count) for count in (1, 3)
    )
    expected = moments(features, offsets, statistics, weights, 0.05)
    for array, same, slow in zip(found, threaded, expected, strict=True):
        assert array.tolist() == same.tolist()
        assert array == pytest.approx(slow, abs=1e-4)


def test_the_smoothed_metric_leads_to_the_weights_that_rank_best():
    truth = np.array([0.6, -0.4, 0])
    problem = problem_with(lambda x: x @ truth, 1)
    found = smoothed.optimise(problem, np.array([0.4, 0.1, 0.5]))
    assert normalised(found, problem.tunable) == pytest.approx(truth, abs=0.05)


def test_mert_gives_nearly_the_same_weights_for_any_seed():
    noise = np.random.default_rng(2).normal(0, 0.5, 6000)
    problem = problem_with(lambda x: x @ [0.6, -0.4, 0] + noise, 1)
    found = [mert.optimise(problem, np.full(3, 1 / 3), np.random.default_rng(s)) for s in range(3)]
    assert np.mean(found, axis=0) == pytest.approx([0.6, -0.4, 0], abs=0.1)
    assert np.ptp(found, axis=0).max() < 0.1


def test_bounded_weights_stop_at_their_floors():
    problem = problem_with(lambda x: x @ [1, 0.5, -0.5], 1)
    found = bounded.optimise(problem, np.zeros(2), np.array([0, -0.1]), np.random.default_rng(1))
    assert found[0] > 0.2
    assert -0.1 <= found[1] < -0.05


@each_objective
@pytest.mark.parametrize("seed", range(6))
def test_mira_equals_its_reference(name, seed):
    numbers = np.random.default_rng(seed)
    offsets, statistics = random_lists(name, seed)
    lists = numbers.standard_normal((offsets[-1], 4)), offsets, statistics
    weights, order = numbers.standard_normal(4), numbers.integers(5, size=20)
    largest_step = 10 if seed % 2 else 0.05
    native = OBJECTIVES[name].native.Mira(
        native_arrays(*lists), weights, largest_step=largest_step, decay=0.9
    )
    native.visit(order[:7])
    expected = mira.mean_weights(weights, order, largest_step, 0.9, METRICS[name], *lists)
    assert native.visit(order[7:]) == pytest.approx(expected, abs=1e-3)


def test_the_pool_merges_rounds_by_sentence():
    pool, statistics = Pool(1, OBJECTIVES["bleu"]), np.zeros((3, 10), np.int32)
    assert pool.add(np.array([0, 0, 1]), np.array([[1.0], [1.0], [1.0]]), statistics) == 2
    assert pool.add(np.array([0, 1, 1]), np.array([[2.0], [1.0], [3.0]]), statistics) == 2
    assert pool.features[:, 0].tolist() == [1, 2, 1, 3]
    assert pool.offsets.tolist() == [0, 2, 4]
    assert pool.best_by(np.array([0, 5, 5, 5])).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("sampler", "best_only", "worst_only"),
    [("pairwise", False, False), ("best-rest", True, False), ("best-worst", True, True)],
)
def test_samplers_pair_better_with_worse_within_a_list(sampler, best_only, worst_only):
    pool = problem_with(lambda x: x[:, 0], 1, 20).pool
    better, worse = sample_pairs(pool, sampler, np.random.default_rng(1))
    matches = pool.statistics[:, 2]
    assert (pool.sentence[better] == pool.sentence[worse]).all()
    assert (matches[better] > matches[worse]).all()
    assert (set(better) == set(pool.best_by(matches))) == best_only
    assert (set(worse) == set(pool.best_by(-matches))) == worst_only


@pytest.mark.slow
@pytest.mark.parametrize("optimise", [ranking.pro, ranking.rank])
def test_ranking_recovers_linear_weights(optimise):
    truth, numbers = np.array([0.6, -0.4, 0]), np.random.default_rng(1)
    problem, weights = problem_with(lambda x: x @ truth, 1), np.array([0, 0, 1.0])
    for _ in range(8):
        weights = optimise(problem, weights, numbers)
    assert weights == pytest.approx(truth, abs=0.15)
    best = problem.pool.score_of(problem.scores(truth))
    assert problem.pool.score_of(problem.scores(weights)) > best - 0.3


def test_the_word_penalty_is_moved_to_the_best_length():
    pool = Pool(2, OBJECTIVES["bleu"])
    statistics = statistics_of("bleu", ["a b c d", "a b c d e f"], [["a b c d e f"]], np.zeros(2))
    pool.add(np.zeros(2, int), np.array([[0, -4.0], [-0.2, -6]]), statistics)
    problem, weights = Problem(pool, np.ones(2, bool), length_column=1), np.array([1.0, 0])
    assert pool.best_by(problem.scores(weights)) == [0]
    weights += problem.length_correction(problem.scores(weights))
    assert pool.best_by(problem.scores(weights)) == [1]


def test_the_networks_gradients_are_those_of_its_loss():
    numbers, connected = np.random.default_rng(1), np.ones((3, 4), bool)
    pairs = Rows(*(numbers.standard_normal(shape) for shape in ((40, 3), 40, 40)))
    network = Network(*(numbers.standard_normal(shape) for shape in (1, (3, 4), 4, 4)))
    for array, gradient in zip(network, network.gradients(pairs, connected), strict=True):
        for index in np.ndindex(array.shape):
            before = network.loss(pairs)
            array[index] += 1e-6
            assert (network.loss(pairs) - before) / 1e-6 == pytest.approx(gradient[index], abs=1e-3)


def test_grouped_units_each_see_one_group(toy):
    model = Model(toy / "model")
    owners = np.array([name for name, weights in model.weights.items() for _ in weights])
    seen = {" ".join(np.unique(owners[unit])) for unit in connections("grouped", model).T}
    assert seen == {"phrase_table", "distortion reordering", "phrase_penalty word_penalty", "lm"}


@pytest.mark.parametrize(("count", "kept"), [(60, [0, 1, 2, 59]), (15, list(range(15)))])
def test_among_many_values_only_those_with_evidence_are_tuned(count, kept):
    problem = problem_with(lambda x: x[:, 1] + x[:, 2] + x[:, -1] / 4, 1, width=count)
    refused = unsupported(problem, np.arange(count) > 0, np.random.default_rng(1))
    assert not refused[kept].any()
    assert np.count_nonzero(~refused) <= len(kept) + 2


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["pairwise", "best-rest"])
def test_only_the_network_recovers_a_ranking_that_is_not_linear(sampler):
    def quality(x):
        return 2 * x[:, 0] * x[:, 1] - x[:, 2] ** 2

    problem, numbers = problem_with(quality, 1, sampler=sampler), np.random.default_rng(1)
    weights = ranking.rank(problem, np.full(3, 1 / 3), numbers)
    trained = train_combiner(problem, weights, np.ones(200), np.ones((3, 8), bool), numbers)
    pool = problem.pool
    room = pool.score_of(quality(pool.features)) - pool.score_of(problem.scores(weights))
    assert trained.gain > 0.8 * room > 5

    def share_in_order(scores):
        better, worse = sample_pairs(unseen, "pairwise", numbers)
        return np.mean(scores[better] > scores[worse])

    unseen = problem_with(quality, 2).pool
    linear = unseen.features @ weights
    residual = trained.combiner.residual(unseen.features, np.ones(len(unseen)))
    assert share_in_order(linear) < 0.6
    assert share_in_order(linear + residual) > 0.97


@pytest.mark.slow
def test_the_network_gains_nothing_where_quality_is_linear():
    truth, numbers = np.array([0.6, -0.4, 0]), np.random.default_rng(1)
    problem = problem_with(lambda x: x @ truth, 1)
    assert train_combiner(problem, truth, np.ones(200), np.ones((3, 8), bool), numbers).gain <= 0
