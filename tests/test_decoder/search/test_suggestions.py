import random

import pytest
from reference import search
from support.plugins import Bigrams
from support.random_system import add_plugin, assert_replays, random_sentence, random_system

import smt
from decoder import Decoder
from decoder.model.folder import Model


def add_suggestions(model, lines, weight=1000):
    folder = model.parent / "suggesting"
    folder.mkdir()
    made = smt.SubModel(type="suggesting", weights=[weight], options={"lines": lines})
    made.save(folder / "submodel.yaml")
    smt.add(model, folder)


@pytest.mark.parametrize("seed", range(6))
def test_a_suggestion_gets_its_best_derivation_and_all_scores(tmp_path, test_plugins, seed):
    system, rng = random_system(tmp_path, seed, "hier-mslr-bidirectional-fe"), random.Random(seed)
    words = [*rng.choices("vwxyz", k=2), "new"]
    add_suggestions(tmp_path / "model", [" ".join(words)])
    add_plugin(tmp_path, "bigrams")
    plugins = {
        "suggesting": lambda _, steps: [float([w for s in steps for w in s.words] == words)],
        "bigrams": Bigrams.definition,
    }
    decoder = Decoder(tmp_path / "model", beam=0)
    sources, weights = [random_sentence(rng, n) for n in (3, 1, 2)], decoder.model.weights
    (empty,), *lists = decoder.decode([[], *sources], nbest=4)
    assert empty.words == []
    for source, listed in zip(sources, lists, strict=True):
        assert_replays(system, source, listed, weights, plugins)
        assert listed[0].words == words
        options = search.options(system, source) + search.improvised_options(system, source, words)
        best = max(
            search.total(search.features(system, source, steps, plugins), weights)
            for steps in search.derivations(system, source, options)
            if [word for step in steps for word in step.words] == listed[0].words
        )
        assert listed[0].total == pytest.approx(best, abs=1e-3)


def test_a_suggestion_that_is_listed_already_comes_once(model, test_plugins):
    add_suggestions(model, ["the cat", "the cat"])
    (listed,) = Decoder(model).decode([["la", "kato"]], nbest=100)
    assert [found.words for found in listed].count(["the", "cat"]) == 1


def test_a_suggestion_far_longer_than_its_source_survives_the_beam(model, test_plugins):
    words = [f"word{number}" for number in range(24)]
    add_suggestions(model, [" ".join(words)])
    ((best,),) = Decoder(model).decode([[f"vorto{number}" for number in range(12)]])
    assert best.words == words


def test_explaining_names_the_improvised_pairs(model, test_plugins):
    add_suggestions(model, ["the big tiger"])
    phrases = smt.Translator(model).explain("la kato granda").phrases
    origins = [(phrase.words, phrase.origin) for phrase in phrases]
    assert origins[-1] == (["tiger"], "network")
    assert {origin for _, origin in origins[:-1]} == {"table"}
    assert phrases[-1].score < min(phrase.score for phrase in phrases[:-1])


def test_suggestions_obey_terms_and_bring_no_markup(model, test_plugins):
    add_suggestions(model, ["the tiger", "the {7} kitten"])
    Model(model).update(lambda config: config.changed(text=config.text.changed(protect="all")))
    assert smt.Translator(model).translate(["la kato"]) == ["the tiger"]
    with_term = smt.Translator(model, glossary=[("kato", "kitten")])
    assert with_term.translate(["la kato"]) == ["the kitten"]
    assert "{0}" in smt.Translator(model).translate(["la {0}"])[0]


def listed_texts(decoder):
    (listed,) = decoder.decode([["la", "kato", "vidas", "la", "hundo"]], nbest=100)
    weights = decoder.layout.join(decoder.model.weights)
    totals = [decoder.layout.join(found.features) @ weights for found in listed]
    return {" ".join(found.words) for found in listed}, totals, [found.total for found in listed]


def test_tuning_leaves_the_search_its_weights_if_a_suggester_only_rescores(
    toy, model, test_plugins
):
    add_suggestions(model, ["the cat"], weight=5)
    Model(model).update(lambda config: config.changed(search=config.search.changed(rescore=8)))
    before, (listed, _, _) = Model(model).weights, listed_texts(Decoder(model))
    for seed in (1, 2):
        tuned = smt.tune(model, toy / "dev.eo", toy / "dev.en", seed=seed, threads=1)
        assert Model(model).search_weights == before != Model(model).weights
    texts, expected, totals = listed_texts(Decoder(model))
    assert texts == listed
    assert totals == pytest.approx(sorted(expected, reverse=True), abs=1e-3)
    again = smt.tune(model, toy / "dev.eo", toy / "dev.en", rounds=1, threads=1)
    assert again.history[0] == pytest.approx(tuned.score)

    def without_suggester(config):
        return config.changed(
            features={
                name: entry for name, entry in config.features.items() if name != "suggesting"
            }
        )

    Model(model).update(without_suggester)
    assert Decoder(model).features.search_weights is None
    Model(model).set_weights({})
    assert "search_weights" not in (model / "model.yaml").read_text()


def test_weights_that_are_set_in_memory_steer_the_search_too(model, test_plugins):
    add_suggestions(model, ["the cat"])
    decoder = Decoder(model)
    listed, _, _ = listed_texts(decoder)
    decoder.set_weights(decoder.model.weights | {"word_penalty": [-50.0]})
    assert listed_texts(decoder)[0] != listed


def test_search_weights_of_another_length_are_refused(model):
    path = model / "model.yaml"
    path.write_text(
        path.read_text().replace("type: distortion", "type: distortion\n    search_weights: [1, 2]")
    )
    with pytest.raises(smt.UserError, match="as many values as 'weights'"):
        Decoder(model)
