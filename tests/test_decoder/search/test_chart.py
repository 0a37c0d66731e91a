import random
from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest
from reference import chart, search
from reference import terms as reference_terms
from support.plugins import FEATURES, JOIN_FEATURES
from support.random_system import (
    add_plugin,
    assert_replays,
    random_sentence,
    random_system,
    random_terms,
    use_chart,
)

from decoder import Decoder, Ragged, Trees
from decoder.model.folder import Model
from decoder.search.terms import MAX_TERM_WORDS, Demand, Sentence, Term

REORDERINGS = [
    None,
    "wbe-msd-bidirectional-fe",
    "wbe-mslr-bidirectional-fe",
    "hier-mslr-bidirectional-fe",
    "hier-msd-forward-fe",
]
PLUGINS = FEATURES | JOIN_FEATURES


def chart_system(folder, seed, reordering=REORDERINGS[3], lm_count=1, span_limit=20, plugins=()):
    """Returns the system with its plugins' weights, and the plugins' definitions."""
    system = random_system(folder, seed, reordering, lm_count, distortion_limit=-1)
    use_chart(folder / "model", span_limit=span_limit)
    for name in plugins:
        add_plugin(folder, name)
    system.weights = Model(folder / "model").weights
    return system, {name: PLUGINS[name].definition for name in plugins}


def sentences(seed, lengths):
    rng = random.Random(seed)
    return [random_sentence(rng, length) for length in lengths]


def totals_by_translation(system, source, derivations, plugins=()):
    found = defaultdict(list)
    for steps in derivations:
        total = search.total(search.features(system, source, steps, plugins), system.weights)
        found[tuple(word for step in steps for word in step.words)].append(total)
    return found


def assert_best_of(totals, hypotheses, count):
    found = pytest.approx([hypothesis.total for hypothesis in hypotheses], abs=1e-3)
    assert sorted(map(max, totals.values()), reverse=True)[:count] == found
    assert [max(totals[tuple(hypothesis.words)]) for hypothesis in hypotheses] == found


@pytest.mark.parametrize("reordering", REORDERINGS)
@pytest.mark.parametrize(("lm_count", "limit"), [(1, 20), (2, 3), (0, 4), (1, 1)])
def test_unpruned_chart_equals_brute_force(tmp_path, reordering, lm_count, limit):
    seed = f"{reordering}{lm_count}{limit}"
    system, _ = chart_system(tmp_path, seed, reordering, lm_count, limit)
    sources = sentences(seed, [1, 2, 4, 5])
    lists = Decoder(tmp_path / "model", beam=0).decode(sources, nbest=15)
    for source, hypotheses in zip(sources, lists, strict=True):
        derivations = chart.derivations(system, source, limit)
        assert_best_of(totals_by_translation(system, source, derivations), hypotheses, 15)
        assert_replays(system, source, hypotheses, system.weights)


@pytest.mark.parametrize("reordering", REORDERINGS)
@pytest.mark.parametrize(("beam", "limit"), [(1, 20), (20, 6)])
def test_pruned_output_replays_and_obeys_the_span_limit(tmp_path, reordering, beam, limit):
    system, _ = chart_system(tmp_path, beam, reordering, span_limit=limit)
    sources = sentences(beam, [9, 30, 90])
    lists = Decoder(tmp_path / "model", beam=beam).decode(sources, nbest=5)
    for source, hypotheses in zip(sources, lists, strict=True):
        assert_replays(system, source, hypotheses, system.weights)
        joins = chart.joins_of(chart.tree_of(hypotheses[0].phrases))
        assert len(joins) == len(hypotheses[0].phrases) - 1
        assert all(join.stop - join.start <= limit for join in joins if join.inverted)


@pytest.mark.parametrize("names", [["pairs", "spans"], ["brackets"], ["spans", "brackets"]])
@pytest.mark.parametrize("limit", [3, 20])
def test_unpruned_chart_with_plugins_equals_brute_force(tmp_path, test_plugins, names, limit):
    system, plugins = chart_system(tmp_path, limit, span_limit=limit, plugins=names)
    sources = sentences(limit, [5, 1, 4])
    lists = Decoder(tmp_path / "model", beam=0).decode(sources, nbest=10)
    for source, hypotheses in zip(sources, lists, strict=True):
        derivations = chart.derivations(system, source, limit)
        assert_best_of(totals_by_translation(system, source, derivations, plugins), hypotheses, 10)
        assert_replays(system, source, hypotheses, system.weights, plugins)


@pytest.mark.parametrize("name", PLUGINS)
def test_every_kind_of_plugin_replays_and_ranks(tmp_path, test_plugins, name):
    system, plugins = chart_system(tmp_path, 5, plugins=[name])
    decoder, sources = Decoder(tmp_path / "model", beam=5), sentences(5, [3, 14, 8])
    assert (name in decoder.features.in_search) == (name in ("spans", *JOIN_FEATURES))
    for source, hypotheses in zip(sources, decoder.decode(sources, nbest=30), strict=True):
        assert_replays(system, source, hypotheses, system.weights, plugins)
        totals = [hypothesis.total for hypothesis in hypotheses]
        assert totals == sorted(totals, reverse=True)
        assert decoder.decode([source, []]) == [hypotheses[:1], decoder.decode([[]])[0]]


def test_a_join_plugin_is_called_once_for_each_width(tmp_path, test_plugins):
    chart_system(tmp_path, 5, plugins=["deep_brackets"])
    decoder = Decoder(tmp_path / "model", beam=5)
    decoder._free.searcher.search(list(map(Sentence, sentences(5, [3, 9, 8, 9]))), 1)
    assert decoder.features.plugins["deep_brackets"].calls == len(range(2, 10))


def test_a_join_plugin_rescores_a_stack_search(tmp_path, test_plugins):
    system = random_system(tmp_path, 3, distortion_limit=2)
    add_plugin(tmp_path, "brackets")
    decoder, source = Decoder(tmp_path / "model"), list("abcab")
    plugins = {"brackets": PLUGINS["brackets"].definition}
    assert_replays(system, source, decoder.decode([source], 20)[0], decoder.model.weights, plugins)


@pytest.mark.parametrize("plugins", [[], ["brackets"]])
def test_output_depends_on_neither_threads_nor_batch_mates(tmp_path, test_plugins, plugins):
    chart_system(tmp_path, 7, span_limit=6, plugins=plugins)
    sources = sentences(7, range(12))
    together = Decoder(tmp_path / "model", beam=4, threads=3).decode(sources, nbest=3)
    alone = Decoder(tmp_path / "model", beam=4, threads=1)
    assert together == [alone.decode([source], nbest=3)[0] for source in sources]
    assert together[0][0].words == []


def test_a_distortion_limit_of_zero_keeps_the_order(tmp_path):
    chart_system(tmp_path, 7)
    sources = sentences(7, [12])
    for limit, is_monotone in ((0, True), (6, False)):
        (found,) = Decoder(tmp_path / "model", distortion_limit=limit).decode(sources, nbest=50)
        orders = [[phrase.start for phrase in hypothesis.phrases] for hypothesis in found]
        assert all(order == sorted(order) for order in orders) == is_monotone


def test_the_longest_line_is_translated(tmp_path):
    chart_system(tmp_path, 7, span_limit=3)
    (found,) = Decoder(tmp_path / "model", beam=3).decode(sentences(7, [10_000]), nbest=2)
    assert [sum(p.stop - p.start for p in hypothesis.phrases) for hypothesis in found] == [
        10_000
    ] * 2


@pytest.mark.parametrize("seed", range(8))
def test_unpruned_chart_with_terms_equals_brute_force(tmp_path, seed):
    rng, limit = random.Random(seed), [2, 20][seed % 2]
    system, _ = chart_system(tmp_path, seed, REORDERINGS[seed % 4], span_limit=limit)
    decoder = Decoder(tmp_path / "model", beam=0)
    for length in (1, 3, 4, 5, 5):
        source, terms = random_sentence(rng, length), random_terms(rng, length)
        options = reference_terms.options(search.options(system, source), source, terms, [])
        derivations = chart.derivations(system, source, limit, options)
        allowed = (steps for steps in derivations if reference_terms.keeps_the_order(steps, terms))
        (found,) = decoder.decode([Sentence(source, terms)], nbest=10)
        assert_best_of(totals_by_translation(system, source, allowed), found, 10)


@pytest.mark.parametrize(("beam", "limit"), [(1, 20), (5, 2)])
def test_a_narrow_chart_meets_every_demand(tmp_path, beam, limit):
    chart_system(tmp_path, beam, span_limit=limit)
    decoder, rng = Decoder(tmp_path / "model", beam=beam), random.Random(limit)
    for _ in range(10):
        terms = random_terms(rng, 40)
        terms = [term._replace(words=(f"term{at}",)) for at, term in enumerate(terms)]
        terms.append(Term(40, 40 + MAX_TERM_WORDS, ("long",), Demand.FORCED))
        source = random_sentence(rng, 45 + MAX_TERM_WORDS)
        for found in decoder.decode([Sentence(source, terms)], nbest=3)[0]:
            assert all(found.words.count(term.words[0]) == 1 for term in terms if term.demand)
            assert reference_terms.keeps_the_order(found.phrases, terms)


@pytest.mark.parametrize(
    ("reordering", "limit", "names"),
    [(REORDERINGS[1], 20, []), (REORDERINGS[3], 3, []), (None, 20, ["deep_brackets"])],
)
def test_unpruned_forced_chart_equals_brute_force(tmp_path, test_plugins, reordering, limit, names):
    system, plugins = chart_system(tmp_path, limit, reordering, span_limit=limit, plugins=names)
    decoder = Decoder(tmp_path / "model", beam=0)
    for source in sentences(limit, [1, 3, 5]):
        derivations = chart.derivations(system, source, limit)
        reachable = totals_by_translation(system, source, derivations, plugins)
        targets = sorted(reachable, key=lambda words: -len(reachable[words]))[:6]
        targets += [(*words, "v") for words in targets] + [words[1:] for words in targets]
        lists = decoder.force([source] * len(targets), targets, nbest=8)
        for words, hypotheses in zip(targets, lists, strict=True):
            expected = sorted(reachable[words], reverse=True)[:8]
            assert [found.total for found in hypotheses] == pytest.approx(expected, abs=1e-3)
            for found in hypotheses:
                assert found.words == list(words)
                assert_replays(system, source, [found], system.weights, plugins)
    assert list(map(len, decoder.force([[], [], ["a"]], [[], ["v"], ["unheard"]]))) == [1, 0, 0]


def test_every_order_gets_its_one_tree():
    orders = list(permutations(range(5)))
    steps = [search.Step(at, at + 1, (at,), ()) for at in range(5)]
    trees = Trees.over_spans(
        np.arange(5), np.arange(5) + 1, np.zeros(len(orders), int), Ragged.of(orders)
    )
    built = list(steps)
    for first, second, inverted, _, *span in zip(*vars(trees.joins).values(), strict=True):
        built.append(join := chart.Join(built[first], built[second]))
        assert [inverted, *span] == [join.inverted, join.start, join.middle, join.stop]
    assert len(set(built)) == len(built)
    for order, nodes in zip(orders, trees.nodes.tolist(), strict=True):
        root = built[nodes[-1]]
        assert root.words == order == tuple(nodes[:5])
        assert {built[node] for node in nodes[5:]} == set(chart.joins_of(root))
        assert chart.tree_of([steps[at] for at in order]) in (root, None)
