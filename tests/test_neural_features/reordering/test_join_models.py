"""The networks that score a chart's joins, against plain loops and on a language made for them."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from reference.join_models import JoinModel
from support import random_system as systems
from test_neural_features import harness

import smt
from decoder import Decoder, Joins, Ragged, Runtime
from decoder.search.replay import replay
from neural_features.common.stored import StoredNetwork
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.reordering.recursive.examples import Contrasts
from neural_features.reordering.recursive.mistakes import References
from neural_features.reordering.recursive.network import Recursive
from neural_features.reordering.recursive.options import RecursiveOptions
from smt.corpus.parallel_text import AlignedCorpus

SMALL = {"embedding": 16, "hidden": 32, "learning_rate": 0.02, "epochs": 12, "patience": 12}
NETWORKS = {
    "maxent_reordering": ("maxent_reordering", {"learning_rate": 0.05}),
    "rae_reordering": ("rae_reordering", SMALL | {"nbest": 2}),
    "r2nn": ("recursive", SMALL),
    "type-dependent": ("recursive", SMALL | {"variant": "type-dependent"}),
}
LETTERS = dict(zip(systems.SOURCE_WORDS, systems.TARGET_WORDS, strict=False))


def pair_of(rng):
    """The first word decides whether the last word's translation comes first or last.

    The two words are too far apart for the tested system's phrases and n-grams, and the first
    word's translation does not tell which word it was.
    """
    inner, moves = rng.choices(list(LETTERS), k=4), rng.random() < 0.5
    source = ["moving" if moves else "staying", *inner, "verb"]
    order = [5, *range(5)] if moves else list(range(6))
    words = ["START", *map(LETTERS.get, inner), "VERB"]
    links = " ".join(f"{i}-{j}" for j, i in enumerate(order))
    return " ".join(source), " ".join(words[i] for i in order), links


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rng = random.Random(1)
    source, target, links = zip(*(pair_of(rng) for _ in range(200)), strict=True)
    folder = tmp_path_factory.mktemp("joins")
    return harness.write_corpus(folder, source=source, target=target, links=links)


@pytest.fixture(scope="module")
def trained(corpus):
    def train(name):
        (kind, options), output = NETWORKS[name], corpus["source"].with_name(name)
        if not output.exists():
            smt.train(kind, **corpus, output=output, options=options, threads=1, device="cpu")
        return output

    return train


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_it_keeps_the_plugin_contract(trained, name):
    harness.assert_keeps_the_plugin_contract(trained(name))


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_a_chart_reports_the_reference_scores(trained, name, tmp_path):
    system, sources = systems.random_system(tmp_path, 4), harness.sentences_of((1, 2, 9, 25))
    systems.use_chart(tmp_path / "model")
    smt.add(tmp_path / "model", trained(name), name="network")
    decoder, plugins = Decoder(tmp_path / "model", beam=5), {"network": JoinModel(trained(name))}
    assert "network" in decoder.features.in_search
    for source, found in zip(sources, decoder.decode(sources, nbest=3), strict=True):
        systems.assert_replays(system, source, found, decoder.model.weights, plugins)


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_it_learns_an_order_that_a_distant_word_decides(trained, corpus, name, tmp_path):
    model, rng = tmp_path / "model", random.Random(2)
    smt.extract(*corpus.values(), model, max_length=1, reordering="none", threads=1)
    smt.train_lm(corpus["target"], model=model, order=3, threads=1)
    systems.use_chart(model)
    sources, targets, _ = zip(*(pair_of(rng) for _ in range(30)), strict=True)

    def share_right(weights):
        decoder = Decoder(model, threads=1, beam=20)
        decoder.set_weights(decoder.model.weights | {"distortion": [0]} | weights)
        found = decoder.decode([source.split() for source in sources])
        places = [best.words.index("VERB") for (best,) in found]
        return np.mean(
            [at == target.split().index("VERB") for at, target in zip(places, targets, strict=True)]
        )

    assert share_right({}) < 0.7
    smt.add(model, trained(name), name="network")
    count = harness.load_feature(trained(name)).score_count
    assert share_right({"network": [0.5] * count}) > 0.9


@pytest.mark.slow
def test_a_chart_with_all_of_them_decodes_without_torch(trained, model):
    systems.use_chart(model)
    for name in NETWORKS:
        smt.add(model, trained(name), name=name)
    harness.assert_decodes_without_torch(model, ["la kato ruĝa", ""])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["maxent_reordering", "rae_reordering", "recursive"])
def test_a_corpus_without_a_single_join_trains(kind, tmp_path):
    source, target = harness.letter_lines(12, lambda _: 1)
    corpus = harness.write_corpus(tmp_path, source=source, target=target, links=["0-0"] * 12)
    smt.train(kind, **corpus, output=tmp_path / "network", options={"epochs": 1}, threads=1)
    harness.assert_keeps_the_plugin_contract(tmp_path / "network")


@pytest.mark.slow
def test_training_computes_the_merits_that_the_search_does(trained, corpus, tmp_path):
    pairs, options = AlignedCorpus.read(*corpus.values()), RecursiveOptions(**NETWORKS["r2nn"][1])
    job = smt.TrainingJob(pairs.source, pairs.target, pairs.links, tmp_path, tmp_path, Runtime(1))
    (lists,), numbered = smt.jackknifed_charts(job, 5, 4), Corpus(job, options)
    assert lists.batch.source.sentences() == pairs.source.take(lists.pairs).sentences()
    forced = lists.derivations.target(lists.batch).take(np.flatnonzero(lists.forced))
    assert forced.sentences() == pairs.target.take(lists.pairs).sentences()

    network = Recursive(numbered, options).eval().requires_grad_(False)
    weights = StoredNetwork.open(trained("r2nn"), {"format": 1}).weights
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    forest, verdicts = Contrasts(numbered, [lists]).describe(np.arange(5), torch.device("cpu"))
    nodes, starts = verdicts.nodes
    merits = np.add.reduceat(network.outputs(forest)[nodes, 0].numpy(), starts.numpy())
    in_search = replay(harness.load_feature(trained("r2nn")), lists.batch, lists.derivations)
    assert merits == pytest.approx(in_search[:, 0], abs=1e-3)


def test_mistakes_are_counted_against_the_reference():
    # The second pair's source words 0, 1 and 3 are linked to the target words 12, 11 and 10.
    source, target = Ragged.of([[9], [4, 5, 6, 7]]), Ragged.of([[13], [10, 11, 12]])
    links = smt.Links(Ragged.of([[0], [3, 0, 1]]), Ragged.of([[0], [0, 2, 1]]))
    references = References(
        SimpleNamespace(source=source, target=target, links=links, target_ids=range(20))
    )
    phrases, pair = Ragged.of([[11, 12], [12, 11], [11], [11, 13], []]), np.ones(5, int)
    mistakes = references.in_phrases(pair, np.zeros(5, int), np.full(5, 2), phrases)
    assert mistakes.tolist() == [0, 1, 1, 3, 2]
    seams = references.at_seams(pair[:2], np.array([[10, 11], [11, 10]]))
    assert seams.tolist() == [False, True]
    spans = np.array([[0, 1, 4], [0, 2, 4], [1, 2, 3]]).T
    joins = Joins(pair[:3], pair[:3], np.array([True, False, False]), pair[:3], *spans)
    assert [counts.tolist() for counts in references.in_order(joins)] == [[0, 2, 0], [2, 0, 0]]
