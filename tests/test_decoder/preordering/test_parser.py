from itertools import combinations

import numpy as np
import pytest
from reference import preordering as reference

from decoder import Ragged, Text, UserError
from decoder.preordering import _native
from decoder.preordering.parser import Mark, Parser

WORDS = ["a", "b", "c", "d", "rare", ","]


def random_case(seed, length):
    random = np.random.default_rng(seed)
    parser = Parser.untrained([" a", " are", "a", "b", "c", "d"], random)
    parser.weights[:] *= 2
    return parser, Text.of([random.choice(WORDS, length).tolist()]), random


def obeys(order, marks):
    place = {word: at for at, word in enumerate(order)}
    for i, j in combinations(range(len(order)), 2):
        is_tied = j == i + 1 and marks[i] & Mark.TIED_TO_NEXT
        keeps_order = marks[i] & marks[j] & Mark.IN_ORDER
        if (is_tied and place[j] != place[i] + 1) or (keeps_order and place[j] < place[i]):
            return False
    return True


@pytest.mark.parametrize("seed", range(12))
def test_the_best_orders_are_those_of_brute_force(seed):
    parser, text, random = random_case(seed, 1 + seed % 6)
    marks = random.choice([0, 0, 1, 2, 2, 3], len(text.ids.values)).astype(np.uint8) * (seed > 5)
    marks[-1] &= ~np.uint8(Mark.TIED_TO_NEXT)
    ranked = reference.ranked_orders(parser.weights, parser.tokens(text)[0])
    allowed = [(score, order) for score, order in ranked if obeys(order, marks)]
    found = parser.orders(text, marks, count=1000)
    scores = dict(zip(map(tuple, found.positions.tolist()), found.scores, strict=True))
    assert len(found.scores) == len(allowed)
    assert scores == {o: pytest.approx(s - allowed[0][0], abs=1e-3) for s, o in allowed}
    assert list(found.scores) == sorted(found.scores, reverse=True)
    close = parser.orders(text, marks, count=5, margin=0.5)
    assert list(close.scores) == [score for score in found.scores[:5] if score >= -0.5]


@pytest.mark.parametrize("seed", range(4))
def test_the_loss_and_its_gradient_are_those_of_brute_force(seed):
    parser, text, random = random_case(seed, 2 + seed)
    tokens = parser.tokens(text)
    ranks = random.choice([0, 1, 2, 3, np.nan], len(tokens.values)).astype(np.float32)
    ranks[:2] = 1, 0
    learner = _native.Learner(parser.weights)
    expected = reference.loss(parser.weights, tokens[0], ranks, 0.7)
    assert learner.add_gradient(tokens, ranks, trust=0.7) == pytest.approx(expected, abs=1e-3)
    edges = [0, 9 * 64, _native.MATRIX_ROWS, _native.FIRST_EMBEDDING, None]
    for rows in map(slice, edges, edges[1:]):
        step = np.zeros(parser.weights.shape)
        step[rows] = 1e-7 * random.standard_normal(step[rows].shape)
        rise = reference.loss(parser.weights + step, tokens[0], ranks, 0.7) - expected
        assert (learner.gradient() * step).sum() == pytest.approx(rise, rel=0.02, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_walls_keep_their_places_and_an_unknown_one_is_not_read(seed):
    parser, _, _ = random_case(seed, 1)
    free = parser.orders(Text.of([[*"abcdabc"]]), count=9).positions.tolist()
    marks = np.array([0, 0, 0, Mark.WALL, 0, 0, 0, 0], np.uint8)
    found = parser.orders(Text.of([[*"abc", "<b>", *"dabc"]]), marks, count=9).positions.tolist()
    expected = [(*(i for i in one if i < 3), 3, *(i + 1 for i in one if i >= 3)) for one in free]
    assert list(map(tuple, found)) == list(dict.fromkeys(expected))
    marks[2] = Mark.TIED_TO_NEXT
    for order in parser.orders(Text.of([[*"abcddabc"]]), marks, count=9).positions.tolist():
        assert (sorted(order[:2]), order[2:4]) == ([0, 1], [2, 3])


def test_a_long_sentence_is_cut_at_pauses_and_obeys_its_marks():
    parser, _, random = random_case(0, 1)
    words = random.choice(WORDS[:4], 200).tolist()
    words[69] = ","
    marks = np.zeros(200, np.uint8)
    marks[145:155] = Mark.TIED_TO_NEXT  # The second piece has to end within these words.
    found = parser.orders(Text.of([words, []]), marks, count=3)
    order, empty = found.positions.tolist()
    assert (sorted(order[:70]), sorted(order), empty) == (list(range(70)), list(range(200)), [])
    assert order != sorted(order)
    assert obeys(order, marks)


def test_orders_depend_on_neither_the_batch_nor_the_threads():
    parser, _, random = random_case(1, 1)
    sentences = [random.choice(WORDS, length).tolist() for length in range(30)]
    together = parser.orders(Text.of(sentences), count=3, threads=3)
    alone = [parser.orders(Text.of([words]), count=3) for words in sentences]
    assert together.positions.tolist() == [row for one in alone for row in one.positions.tolist()]
    assert together.scores.tolist() == [score for one in alone for score in one.scores]


def test_weights_that_are_not_numbers_are_reported_with_their_file(tmp_path):
    parser, text, _ = random_case(2, 5)
    parser.weights[_native.FIRST_EMBEDDING - 1] = np.nan
    parser.save(tmp_path)
    with pytest.raises(UserError, match=r"weights\.npy"):
        Parser.open(tmp_path).orders(text, count=4)


def test_tokens_without_an_embedding_are_refused():
    parser, _, _ = random_case(3, 1)
    tokens = Ragged(np.array([[0, 99]], np.int32), np.array([0, 1]))
    with pytest.raises(ValueError, match="do not fit"):
        _native.Learner(parser.weights).add_gradient(tokens, np.zeros(1, np.float32), trust=1)
