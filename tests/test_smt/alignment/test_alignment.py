import random
from collections import namedtuple
from itertools import product

import numpy as np
import pytest
from reference import alignment as reference
from support.toy_corpus import VERBS, toy_lines

import smt
from decoder import Ragged, Text, UserError
from decoder.files.lines import read_lines
from smt.alignment import _native
from smt.alignment.models.fast_align import exp_digamma
from smt.alignment.models.parameters import Direction, Parameters
from smt.alignment.symmetrise import symmetrise

Counts = namedtuple("Counts", "pairs nulls observed expected")


def expectations(model, source, target, agree):
    """The counts of word pairs are in the order of the model's pairs."""
    cells = _native.Cells(source.ids, target.ids, len(target.words))
    cells.look_up(model.pairs)
    counts, records = cells.expect(model, agree=agree), cells.counts(0, len(source.words))
    pairs = np.zeros((len(source.words), len(target.words), 2))
    pairs[records["source"], records["target"]] = records["count"]
    return [
        Counts._make(
            values / _native.COUNT_UNIT
            for values in (by_pair, direction.nulls, direction.observed, direction.expected)
        )
        for by_pair, direction in zip(
            pairs[model.source, model.target].T, (counts.forward, counts.reverse), strict=True
        )
    ]


@pytest.mark.parametrize("hmm", [False, True])
@pytest.mark.parametrize("lengths", [(1, 1), (1, 3), (4, 3), (4, 4), (17, 1), (35, 2)])
def test_expectations_equal_a_sum_over_all_alignments(hmm, lengths):
    rng, reach = np.random.default_rng(lengths), _native.JUMP_REACH
    source, target = (
        Text.of([[f"w{position:02}" for position in range(length)]]) for length in lengths
    )
    pairs = np.indices(lengths, np.int32).reshape(2, -1)

    def numbers(count):
        return rng.uniform(0.05, 1, count).astype(np.float32)

    directions = [
        Direction(numbers(len(pairs[0])), numbers(length), 3.0, numbers((2 * reach + 1) * hmm))
        for length in lengths[::-1]
    ]
    model = Parameters(source.words, target.words, *pairs, *directions, 0.2)
    counts = expectations(model, source, target, agree=False)
    ends = [(model.target, model.source), (model.source, model.target)]
    # The long sources fill more than one SIMD vector, but have too many alignments to
    # enumerate in the reverse direction.
    checked = 2 if lengths[0] < 9 else 1
    for direction, counted, cells in list(zip(directions, counts, ends, strict=True))[:checked]:
        emission = np.zeros((cells[0].max() + 1, cells[1].max() + 1))
        emission[cells] = direction.emission
        jump, columns = (
            direction.jumps[reach:].tolist() + direction.jumps[:reach].tolist(),
            emission.shape[1],
        )
        position = [reference.diagonal_prior(*emission.shape, direction.tension)]
        if hmm:
            position = [
                lambda j, last, i, jump=jump: jump[i - last],
                lambda last, jump=jump, columns=columns: jump[columns - last],
            ]
        expected, jumps = reference.posteriors(emission, direction.null_emission, 0.2, *position)
        assert counted.pairs == pytest.approx(expected[cells], abs=1e-4)
        assert counted.nulls == pytest.approx(expected[:, -1], abs=1e-4)
        if hmm:
            assert {d: counted.observed[reach + d] for d in jumps} == pytest.approx(jumps, abs=1e-4)
            assert counted.expected.sum() == pytest.approx(counted.observed.sum(), abs=1e-3)
    agreed = expectations(model, source, target, agree=True)
    assert agreed[0].pairs == pytest.approx(counts[0].pairs * counts[1].pairs, abs=1e-4)
    unlinked = (1 - counts[1].pairs.reshape(lengths)).prod(axis=0)
    assert agreed[0].nulls == pytest.approx(counts[0].nulls * unlinked, abs=1e-3)


def random_corpus(rng, words):
    """A text with repeated words, empty sides and a long pair, and a model of some word pairs."""
    lengths = [*rng.integers(0, 6, (12, 2)), (70, 70)]
    source, target = (
        Text(list(map(str, range(words))), Ragged.of(rng.integers(0, words, size) for size in side))
        for side in zip(*lengths, strict=True)
    )
    pairs = np.argwhere(rng.random((words, words)) < 0.7).T.astype(np.int32, order="C")
    directions = (
        Direction(*(rng.uniform(0.05, 1, size).astype("f4") for size in (len(pairs[0]), words)))
        for _ in range(2)
    )
    return source, target, Parameters(source.words, target.words, *pairs, *directions, 0.2)


@pytest.mark.parametrize("seed", range(5))
def test_a_corpus_has_the_summed_counts_of_its_sentence_pairs(seed):
    source, target, model = random_corpus(np.random.default_rng(seed), words=9)

    def records(first, stop):
        cells = _native.Cells(source.ids.between(first, stop), target.ids.between(first, stop), 9)
        cells.look_up(model.pairs)
        cells.expect(model, agree=False)
        return np.concatenate([cells.counts(0, 4), cells.counts(4, 9)])

    by_pair = np.concatenate([records(pair, pair + 1) for pair in range(len(source))])
    whole, expected = records(0, len(source)), np.zeros((2, 9, 9, 2), np.int64)
    for sums, counts in zip(expected, (by_pair, whole), strict=True):
        np.add.at(sums, (counts["source"], counts["target"]), counts["count"])
    assert np.array_equal(*expected)
    assert np.array_equal(_native.sum_counts(by_pair, 9), whole)
    listed = set(zip(model.source.tolist(), model.target.tolist(), strict=True))
    assert set(whole[["source", "target"]].tolist()) == listed


@pytest.mark.parametrize("seed", range(5))
def test_each_token_is_looked_up_as_if_it_were_a_word_of_its_own(seed):
    source, target, model = random_corpus(np.random.default_rng(seed), words=9)
    place = {pair: index for index, pair in enumerate(zip(*model.pairs[:2], strict=True))}
    f, e = source.ids.values, target.ids.values
    cells = [(i, j) for i, j in product(range(len(f)), range(len(e))) if (f[i], e[j]) in place]
    rows = [place[f[i], e[j]] for i, j in cells]
    tokens = [
        Text(list(map(str, range(len(ids.values)))), ids.with_values(np.arange(len(ids.values))))
        for ids in (source.ids, target.ids)
    ]
    by_token = Parameters(
        *(text.words for text in tokens),
        *np.array(cells, np.int32).T.copy(),
        Direction(model.forward.emission[rows], model.forward.null_emission[e]),
        Direction(model.reverse.emission[rows], model.reverse.null_emission[f]),
        0.2,
    )
    found, expected = model.predict(source, target, 3), by_token.predict(*tokens, 1)
    assert found.candidates.lines() == expected.candidates.lines()
    assert np.array_equal(found.probabilities, expected.probabilities)
    assert found.forward.tolist() == expected.forward.tolist()


def test_counts_are_pooled_over_pairs_of_classes():
    rng = np.random.default_rng(1)
    pairs = random_corpus(rng, words=9)[2].pairs
    classes = np.sort(rng.integers(0, 4, 9, np.int32)), rng.integers(0, 4, 9, np.int32)
    keys = 4 * classes[0][pairs.source] + classes[1][pairs.target]
    for pooled, counts in zip(_native.class_counts(pairs, *classes), pairs[2:], strict=True):
        assert pooled == pytest.approx(np.bincount(keys, counts)[keys])


def test_exp_digamma_matches_known_values():
    digammas = np.array([-100.56088545787, -1.96351002602, -0.57721566490, 2.25175258907])
    assert exp_digamma(np.array([0.01, 0.5, 1, 10])) == pytest.approx(np.exp(digammas), rel=2e-3)


@pytest.mark.parametrize("seed", range(40))
def test_symmetrisations_equal_their_definitions(seed):
    rng = random.Random(seed)
    sources, targets = rng.randint(1, 8), rng.randint(1, 8)
    by_target = [rng.randrange(-1, sources) for _ in range(targets)]
    by_source = [
        by_target.index(f) if f in by_target and rng.random() < 0.6 else rng.randrange(-1, targets)
        for f in range(sources)
    ]
    forward = {(f, e) for e, f in enumerate(by_target) if f >= 0}
    reverse = {(f, e) for f, e in enumerate(by_source) if e >= 0}
    predictions = smt.Predictions(Ragged.of([by_target]), Ragged.of([by_source]))
    for method, expected in {
        "forward": forward,
        "reverse": reverse,
        "intersection": forward & reverse,
        "union": forward | reverse,
        "grow-diag-final-and": reference.grow_diag_final_and(forward, reverse, sources, targets),
    }.items():
        assert symmetrise(predictions, method).lines() == [
            " ".join(f"{f}-{e}" for f, e in sorted(expected))
        ]


@pytest.mark.parametrize("method", ["hmm", "fast_align"])
def test_links_are_the_same_at_any_thread_count_and_from_a_saved_model(toy, tmp_path, method):
    corpus = toy / "train.eo", toy / "train.en"
    smt.align(*corpus, tmp_path / "one", method=method, threads=1)
    smt.align(*corpus, tmp_path / "three", method=method, threads=3, save_model=tmp_path / "saved")
    smt.align(*corpus, tmp_path / "again", model=tmp_path / "saved")
    assert (
        read_lines(tmp_path / "one")
        == read_lines(tmp_path / "three")
        == read_lines(tmp_path / "again")
    )


def test_a_saved_aligner_takes_new_words_and_unfit_pairs(toy, tmp_path):
    smt.align(toy / "train.eo", toy / "train.en", tmp_path / "links", save_model=tmp_path / "saved")
    (tmp_path / "eo").write_text("la zebro la muso vidas .\n\nla\n" + "la " * 401)
    (tmp_path / "en").write_text("the zebra sees the mouse .\nthe\n\n" + "the " * 401)
    smt.align(tmp_path / "eo", tmp_path / "en", tmp_path / "links", model=tmp_path / "saved")
    first, *rest = read_lines(tmp_path / "links")
    assert {"1-1", "3-4", "4-2"} <= set(first.split())
    assert rest == ["", "", ""]


def test_an_option_of_another_method_is_refused(toy, tmp_path):
    with pytest.raises(UserError, match="unknown key 'prefix'"):
        smt.align(
            toy / "dev.eo",
            toy / "dev.en",
            tmp_path / "a",
            method="fast_align",
            options={"prefix": 3},
        )


def test_agreement_keeps_words_that_move_far():
    pairs = smt.WordAligner.train(*toy_lines(500, seed=0)).align(*toy_lines(100, seed=1))
    verbs = sum(VERBS.get(p.source[i]) == p.target[j] for p in pairs for i, j in p.links)
    assert verbs > 80
