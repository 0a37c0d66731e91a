"""Each method of the encoder-decoder, against its equation."""

import math
import random
from itertools import product

import numpy as np
import pytest
import torch

from decoder import Ragged, Text, UserError
from neural_features.common.word_ids import END, START
from neural_features.seq2seq.architectures.head import TorchMaths
from neural_features.seq2seq.learning.recipes import completed
from neural_features.seq2seq.methods.attention.agreement import Agreement
from neural_features.seq2seq.methods.attention.coverage import Coverage
from neural_features.seq2seq.methods.attention.fertility import Fertility
from neural_features.seq2seq.methods.attention.guidance import Guidance
from neural_features.seq2seq.methods.attention.hierarchy import Hierarchy
from neural_features.seq2seq.methods.attention.position import PositionBias
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.data.phrase_pairs import PhrasePairs
from neural_features.seq2seq.methods.data.reconstruction import Reconstruction
from neural_features.seq2seq.methods.data.swaps import Swaps
from neural_features.seq2seq.methods.encoding import (
    Direction,
    encoded,
    with_companions,
    without_companions,
)
from neural_features.seq2seq.methods.input.memory_match import MemoryMatch
from neural_features.seq2seq.methods.loss.minimum_risk import MinimumRisk
from neural_features.seq2seq.methods.loss.posterior import PosteriorRegularisation
from neural_features.seq2seq.methods.maths import NumpyMaths, softmax
from neural_features.seq2seq.methods.output.lexicon import Lexicon
from neural_features.seq2seq.methods.output.pointer import Pointer
from neural_features.seq2seq.methods.output.rare_words import RareWords
from neural_features.seq2seq.methods.output.recommendations import Recommendations
from neural_features.seq2seq.methods.output.sampled_softmax import SampledSoftmax
from neural_features.seq2seq.methods.seams import Epoch, Reading, View
from neural_features.seq2seq.methods.word_pairs import LONGEST_PHRASE, WordPairs
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.subwords import Subwords
from smt import Links, TrainingJob

either_maths = pytest.mark.parametrize(
    "maths", [NumpyMaths(), TorchMaths(torch.device("cpu"))], ids=["numpy", "torch"]
)


def text_of(*lines):
    return Text.of(map(str.split, lines))


def pairs_of(*rows):
    """A row is a source, a target, and links as in "0-1 1-0"."""
    sources, targets, links = zip(*rows, strict=True)
    links = [[tuple(map(int, link.split("-"))) for link in line.split()] for line in links]
    sides = (Ragged.of([link[side] for link in line] for line in links) for side in (0, 1))
    return WordPairs(text_of(*sources), text_of(*targets), Links(*sides))


def learnt(kind, pairs, merges=50, **options):
    method = kind(Options(**options), Subwords.learn(pairs.source, pairs.target, merges))
    method.learn(pairs)
    return method


def epoch(done=0, translate=None):
    return Epoch(np.random.default_rng(1), done, translate)


def softplus(x):
    return math.log1p(math.exp(x))


def as_view(maths, parts, step=(0,), covered=0, state=0, source=0):
    values = (maths.constant(np.array(rows)) for rows in (covered, state, source))
    return View(maths, np.array(step), np.array(parts), *values)


HOUSES = pairs_of(
    ("das haus", "the house", "0-0 1-1"),
    ("das haus", "the house", "0-0 1-1"),
    ("das haus", "the home", "0-0 1-1"),
    ("ein eis", "an ice cream", "0-0 1-1 1-2"),
)


def random_pairs(seed):
    rng, rows = random.Random(seed), []
    for _ in range(30):
        sides = [rng.choices("abcde", k=rng.randint(1, 7)) for _ in "fe"]
        links = {
            tuple(rng.randrange(len(side)) for side in sides) for _ in range(rng.randint(0, 6))
        }
        rows.append((*map(" ".join, sides), " ".join(f"{i}-{j}" for i, j in sorted(links))))
    return pairs_of(*rows)


@pytest.mark.parametrize("seed", range(3))
def test_phrase_pairs_are_those_that_no_link_leaves(seed):
    pairs, expected = random_pairs(seed), set()
    for pair in range(len(pairs)):
        links = list(zip(pairs.links.source[pair], pairs.links.target[pair], strict=True))
        firsts = pairs.source.ids.offsets[pair], pairs.target.ids.offsets[pair]
        for (a, _), (b, _), (_, c), (_, d) in product(links, repeat=4):
            is_closed = all((a <= i <= b) == (c <= j <= d) for i, j in links)
            if is_closed and 0 <= b - a < LONGEST_PHRASE and 0 <= d - c < LONGEST_PHRASE:
                expected.add((pair, *(firsts[0] + [a, b + 1]), *(firsts[1] + [c, d + 1])))
    assert sorted(zip(*pairs.phrases, strict=True)) == sorted(expected)


def test_a_subword_is_linked_to_the_subwords_of_its_words_partners():
    pairs = pairs_of(("a", "x", "0-0"), ("ab c d", "x yz w", "0-1 1-0 2-0"))
    given, predicted, linked = encoded(pairs, Subwords.learn(pairs.source, pairs.target, 0))
    # Without merges, a word is a space mark and its letters.
    assert (given.lengths.tolist(), predicted.lengths.tolist()) == ([3, 8], [3, 8])
    assert linked[1].tolist() == [[3, 7]] * 2 + [[0, 3]] * 3 + [[7, 8]] * 3


def test_companions_follow_the_sentence_and_can_be_taken_off():
    source, other = text_of("a b", "", "b"), text_of("x", "x", "")
    subwords = Subwords.learn(source, other, 10)
    (a, b), (x,) = subwords.encode(source)[0], subwords.encode(other)[0]
    rows = with_companions(subwords, source, [other, source])
    assert rows.tolist() == [[a, b, START, x, START, a, b], [], [b, START, START, b]]
    assert without_companions(rows).tolist() == subwords.encode(source).tolist()


def mirrored_pairs():
    """Each target is its source backwards, in capitals."""
    rng, rows = random.Random(1), []
    for _ in range(40):
        words = rng.choices("abcdef", k=rng.randint(1, 9))
        links = " ".join(f"{i}-{len(words) - 1 - i}" for i in range(len(words)))
        rows.append((" ".join(words), " ".join(words[::-1]).upper(), links))
    return pairs_of(*rows)


@pytest.mark.parametrize(("kind", "count"), [(Swaps, 120), (PhrasePairs, 40)])
def test_made_pairs_are_new_true_translations_with_true_links(kind, count):
    real = mirrored_pairs()
    made = learnt(kind, real, swaps=3).pairs(epoch())
    sources = made.source.sentences()
    assert len(made) == count
    assert np.mean([words not in real.source.sentences() for words in sources]) > 0.4
    for pair, (source, target) in enumerate(zip(sources, made.target.sentences(), strict=True)):
        assert target == [word.upper() for word in source[::-1]]
        assert made.links.source[pair].tolist() == list(range(len(source)))
        assert made.links.target[pair].tolist() == list(range(len(source)))[::-1]


def test_a_phrase_is_swapped_only_for_one_with_the_same_neighbours():
    real = pairs_of(*((line, line, "0-0 1-1 2-2") for line in ("a x b", "a y b", "c z d")))
    made = learnt(Swaps, real, swaps=20).pairs(epoch())
    assert {" ".join(words) for words in made.target.sentences()} == {"a x b", "a y b", "c z d"}


@pytest.mark.parametrize("kind", [Swaps, PhrasePairs])
def test_a_corpus_without_links_makes_no_pairs(kind):
    real = pairs_of(("a b", "x y", ""))
    assert len(learnt(kind, real, swaps=1).pairs(epoch())) == 0


@either_maths
def test_coverage_lowers_energy_by_attention_over_fertility(maths):
    view = as_view(maths, [[0, 0]], covered=[[0.9, 0.1]], state=[[1]], source=[[[0], [2]]])
    expected = [-softplus(1) * had / (0.2 + softplus(x)) for had, x in ((0.9, 0), (0.1, 2))]
    bias = Coverage(Options(), None).bias(maths.constant(np.zeros((1, 2))), view)
    assert bias[0].tolist() == pytest.approx(expected)


@either_maths
def test_the_position_bias_peaks_on_the_diagonal_and_spares_companions(maths):
    view = as_view(maths, [[0, 0, 0, 0, 1]], step=[2], state=[[1, 0]])
    bias = PositionBias(Options(), None).bias(maths.constant(np.zeros((1, 5))), view)
    expected = [-softplus(1) * math.log((1 + j) / 3) ** 2 for j in range(4)]
    assert bias[0].tolist() == pytest.approx([*expected, 0], abs=1e-6)


@either_maths
def test_hierarchical_attention_is_the_product_of_its_two_levels(maths):
    torch.manual_seed(1)
    energies, state, source = torch.randn(5), torch.randn(8), torch.randn(5, 8)
    within = [energies[:2].softmax(0), energies[2:].softmax(0)]
    contexts = torch.stack([within[0] @ source[:2], within[1] @ source[2:]])
    across = (contexts @ state / 8**0.5).softmax(0)
    view = as_view(maths, [[0, 0, 1, 1, 1]], state=[state.tolist()], source=[source.tolist()])
    given = maths.constant(energies.numpy()[None])
    shares = softmax(maths, given + Hierarchy(Options(), None).bias(given, view))
    expected = torch.cat([across[0] * within[0], across[1] * within[1]])
    assert shares[0].tolist() == pytest.approx(expected.tolist(), abs=1e-5)


SHARES = torch.tensor([[[0.5, 0.2, 0.2, 0.1], [0.1, 0.2, 0.3, 0.4]]])


def reading_of(given, source=None, opposite=None):
    linked = Ragged(np.array([[0, 1], [3, 4]]), np.array([0, 2]))
    pairs = Direction(Ragged.of([given]), Ragged.of([[9, END]]), linked)
    return Reading(pairs, SHARES, source, lambda: opposite)


@pytest.mark.parametrize(("given", "first"), [([7, 8, 9, END], 0.5), ([7, START, 9, END], 0.7)])
def test_guidance_wants_the_linked_subwords_or_a_companions_copy(given, first):
    loss = Guidance(Options(), None).loss(reading_of(given))
    assert float(loss) == pytest.approx(-0.5 * math.log(first * 0.4) / 2, abs=1e-4)


def test_fertility_is_the_negative_log_density_of_the_total_attention():
    source = torch.tensor([[[0.0, 1.0], [1.0, 0.0], [2.0, -1.0], [0.5, 0.5]]])
    mean, deviation = torch.nn.functional.softplus(source[0]).T
    density = torch.distributions.Normal(mean, deviation + 0.3).log_prob(SHARES[0].sum(0))
    loss = Fertility(Options(), None).loss(reading_of([7, 8, 9, END], source))
    assert float(loss) == pytest.approx(-0.1 * (density.mean() + math.log(2 * math.pi) / 2))


def test_agreement_multiplies_the_two_directions_attention():
    opposite = torch.tensor([[[1.0, 0.0], [0.25, 0.75]]])
    loss = Agreement(Options(), None).loss(reading_of([7, START, 9, END], opposite=opposite))
    assert float(loss) == pytest.approx(-0.2 * math.log(0.5 + 0.2 * 0.25 + 0.2 * 0.75), abs=1e-4)


def masses(method, maths, source, shares, previous=None, reference=None, reverse=False):
    """The mass of each word. The words must be single subwords."""
    subwords = method.subwords

    def closed(line):
        return Ragged.of([[*subwords.encode(text_of(line)).values, END]])

    advice = method.advice(closed(source), reverse, reference and closed(reference))
    before = closed(previous).values[:1] if previous else np.array([START])
    ids = subwords.of_source if reverse else np.arange(subwords.predicted)
    rows = np.zeros(1, int), before[None]
    mass = advice.evidence(maths, maths.constant(np.array([shares])), *rows, len(ids))[0].tolist()
    return {"".join(subwords.words([id_])): x for id_, x in zip(ids, mass, strict=True) if x > 1e-6}


@either_maths
def test_the_lexicon_weighs_translations_by_attention(maths):
    lexicon = learnt(Lexicon, HOUSES, both_directions=True)
    expected = {"the": 0.2 * 3 / 3.5, "house": 0.8 * 2 / 3.5, "home": 0.8 / 3.5}
    assert masses(lexicon, maths, "das haus", [0.2, 0.8, 0]) == pytest.approx(expected)
    backwards = masses(lexicon, maths, "home", [1, 0], reverse=True)
    assert backwards == pytest.approx({"haus": 1 / 1.5})
    scores, mass, state = (maths.constant(np.array([x])) for x in ([1, 2], [0.3, 0], [0.5]))
    advised = lexicon.advised(maths, scores, mass, state)[0].tolist()
    assert advised == pytest.approx([1 + softplus(0.5) * math.log(31), 2])


@pytest.mark.parametrize("kind", [Lexicon, Recommendations])
def test_a_training_pair_does_not_advise_itself(kind):
    method = learnt(kind, HOUSES)
    found = masses(method, NumpyMaths(), "haus", [1, 0], reference="the home")
    assert found == pytest.approx({"house": 2 / 2.5})


@either_maths
def test_a_phrase_recommends_its_first_word_and_then_its_next(maths):
    method = learnt(Recommendations, HOUSES)
    assert masses(method, maths, "eis", [0.6, 0.4]) == pytest.approx({"ice": 0.4})
    continued = masses(method, maths, "eis", [0.6, 0.4], previous="ice")
    assert continued == pytest.approx({"ice": 0.4, "cream": 1.6})
    # Both "ein" and "ein eis" give "an". The longer phrase has the attention of two words.
    assert masses(method, maths, "ein eis", [0.3, 0.6, 0.1])["an"] == pytest.approx(0.2 + 0.6)


@either_maths
def test_the_gate_mixes_the_network_with_the_recommendations(maths):
    given = np.log([0.5, 0.3, 0.2]) + 4, [0, 0.75, 0.25], [0.7, -1]
    scores, mass, state = (maths.constant(np.array([x])) for x in given)
    mixed = Recommendations(Options(), None).advised(maths, scores, mass, state)
    gate = 1 / (1 + math.exp(-0.7))
    expected = (1 - gate) * np.array([0.5, 0.3, 0.2]) + gate * np.array([0, 0.75, 0.25])
    assert maths.exp(mixed)[0].tolist() == pytest.approx(expected, abs=1e-3)


def test_the_pointer_copies_only_from_companions():
    method = learnt(Pointer, HOUSES)
    given = with_companions(method.subwords, text_of("home"), [text_of("the house")])
    advice, shares = method.advice(given, False, None), np.float32([[0.4, 0.1, 0.3, 0.2]])
    rows = np.zeros(1, int), np.array([[START]])
    mass = advice.evidence(NumpyMaths(), shares, *rows, method.subwords.predicted)[0]
    assert mass[given.values[2:]].tolist() == pytest.approx([0.3, 0.2])
    assert mass.sum() == pytest.approx(0.5)


def test_a_made_up_word_is_replaced_if_its_source_is_rare(tmp_path):
    learnt(RareWords, HOUSES.take(np.array([0, 0, 1, 2, 3]))).save(tmp_path)
    method = RareWords(Options(), None)
    method.load(tmp_path, None)
    source, links = ["eis", "Ωmega", "haus", "ein"], [(0, 0), (1, 1), (1, 2), (2, 3), (3, 4)]
    edited = method.edited(source, ["ix", "me", "ga", "hoose", "the"], links)
    assert edited == ["ice", "cream", "Ωmega", "hoose", "the"]


def test_the_sampled_softmax_estimates_the_whole_sum():
    torch.manual_seed(1)
    weight, bias, labels = torch.randn(1000, 1), torch.randn(1000), torch.tensor([7, 900, 7])
    method, sums = SampledSoftmax(Options(sampled_softmax=100), None), []
    for _ in range(300):
        rows, biases, places = method.sampled(weight, bias, labels)
        assert len(rows) == 128
        assert torch.equal(rows[places], weight[labels]) and torch.equal(
            biases[places], bias[labels]
        )
        sums.append((rows[:, 0] + biases).exp().sum())
    assert np.mean(sums) == pytest.approx(float((weight[:, 0] + bias).exp().sum()), rel=0.05)
    with pytest.raises(UserError, match="sampled_softmax cannot join"):
        Methods(Options(sampled_softmax=100, lexicon=True), None)


def test_the_memory_gives_the_closest_other_pair(tmp_path):
    source, target = text_of("a b c d", "a b c e", "x y z"), text_of("one", "two", "three")
    method = MemoryMatch(Options(), None)
    job = TrainingJob(source, target, None, tmp_path, tmp_path, None)
    assert method.of_training(job).sentences() == [["two"], ["one"], []]
    assert method.of(text_of("b c e", "q r", "")).sentences() == [["two"], [], []]


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_the_risk_is_the_expected_cost(metric):
    method, reference = MinimumRisk(Options(minimum_risk=metric), None), ["a", "b", "c", "d", "e"]
    outputs = reference, ["a", "b", "c", "x", "e"], ["x"]
    costs = torch.tensor([method.features([], reference, output) for output in outputs])
    assert costs[0] == pytest.approx(0, abs=1e-6) and 0 < costs[1] < costs[2]
    p = torch.tensor([0.1, 0.6, 0.3])
    expected = 10 * (p**0.2 * costs[:, 0]).sum() / (p**0.2).sum()
    assert float(method.loss(p.log(), costs, None)) == pytest.approx(float(expected))


def test_posterior_regularisation_is_the_divergence_from_the_prior():
    method, source = learnt(PosteriorRegularisation, HOUSES), ["das", "haus"]
    features = [method.features(source, [], output.split()) for output in ("the house", "house")]
    assert np.allclose(features, [[2, 1, 2 - 2.25], [1, 0, 1 - 2.25]])
    weights, p = torch.tensor([1.0, 0.5, 2.0]), torch.tensor([0.2, 0.5])
    prior = torch.distributions.Categorical(logits=torch.tensor(features) @ weights)
    expected = torch.distributions.kl_divergence(prior, torch.distributions.Categorical(p**0.2))
    loss = method.loss(p.log(), torch.tensor(features), weights)
    assert float(loss) == pytest.approx(float(expected))


def test_the_recipe_trains_twice_as_long_for_both_directions():
    one, both, agreeing = (
        completed(Options(recipe="taught", **options), 3000).epochs
        for options in ({}, {"both_directions": True}, {"agreement": True})
    )
    assert both == agreeing == 2 * one


def test_the_recipe_goes_by_size_and_yields_to_the_user():
    small, large = (completed(Options(recipe="taught", lexicon=False), n) for n in (3000, 100_000))
    assert small.guidance and not small.lexicon
    assert large == Options(recipe="taught", lexicon=False)
    assert not completed(Options(), 3000).guidance


def test_reconstruction_has_each_direction_predict_only_real_text(tmp_path):
    def translate(text, reverse):
        return Text.of([("back" if reverse else "forth"), *words] for words in text.sentences())

    method, texts = learnt(Reconstruction, HOUSES), (text_of("ein haus", ""), text_of("a home"))
    method.prepare(
        TrainingJob(*[None] * 6, monolingual_source=texts[0], monolingual_target=texts[1])
    )
    early, late = epoch(0.1, translate), epoch(0.5, translate)
    assert "back" not in method.pairs(early).source.words
    forward = method.pairs(late)
    reverse = method.for_reverse(late, forward)
    assert forward.source.sentences() == [["back", "a", "home"]]
    assert forward.target.sentences() == [["a", "home"]]
    assert reverse.source.sentences() == [["ein", "haus"]]
    assert reverse.target.sentences() == [["forth", "ein", "haus"]]
