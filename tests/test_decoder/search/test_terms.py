import random

import pytest
from reference import search
from reference import terms as reference
from support.plugins import FEATURES
from support.random_system import add_plugin, random_sentence, random_system, random_terms

from decoder import Decoder
from decoder.search.terms import MAX_TERM_WORDS, Demand, Sentence, Term


@pytest.mark.parametrize("plugin", [None, "bigrams"])
@pytest.mark.parametrize("seed", range(12))
def test_unpruned_search_with_terms_equals_brute_force(tmp_path, test_plugins, seed, plugin):
    rng = random.Random(seed)
    reordering = ["wbe-msd-bidirectional-fe", "hier-mslr-bidirectional-fe"][seed % 2]
    system = random_system(tmp_path, seed, reordering, distortion_limit=[0, 3, 6][seed % 3])
    plugins = {plugin: FEATURES[plugin].definition} if plugin else {}
    if plugin:
        add_plugin(tmp_path, plugin)
    decoder, reserved = Decoder(tmp_path / "model", beam=0), ["z"] * (seed > 5)
    decoder.reserve(lambda known: [known.words().index(word) for word in reserved])
    for length in (1, 3, 4, 5, 5):
        source, terms = random_sentence(rng, length), random_terms(rng, length)
        options = reference.options(search.options(system, source), source, terms, reserved)
        best = {}
        for steps in search.derivations(system, source, options):
            if reference.keeps_the_order(steps, terms):
                words = tuple(word for step in steps for word in step.words)
                values = search.features(system, source, steps, plugins)
                total = search.total(values, decoder.model.weights)
                best[words] = max(total, best.get(words, total))
        (found,) = decoder.decode([Sentence(source, terms)], nbest=10)
        totals = pytest.approx([hypothesis.total for hypothesis in found], abs=1e-3)
        assert sorted(best.values(), reverse=True)[:10] == totals
        assert [best[tuple(hypothesis.words)] for hypothesis in found] == totals


@pytest.mark.parametrize("beam", [1, 10])
@pytest.mark.parametrize("limit", [0, 2, 6, -1])
def test_a_narrow_search_meets_every_demand(tmp_path, beam, limit):
    random_system(tmp_path, beam, "hier-mslr-bidirectional-fe", distortion_limit=limit)
    decoder, rng = Decoder(tmp_path / "model", beam=beam), random.Random(limit)
    for _ in range(20):
        terms = random_terms(rng, 80)
        terms = [term._replace(words=(f"term{at}",)) for at, term in enumerate(terms)]
        terms.append(Term(80, 80 + MAX_TERM_WORDS, ("long",), Demand.FORCED))
        source = random_sentence(rng, 85 + MAX_TERM_WORDS)
        for found in decoder.decode([Sentence(source, terms)], nbest=3)[0]:
            assert all(found.words.count(term.words[0]) == 1 for term in terms if term.demand)
            assert reference.keeps_the_order(found.phrases, terms)


@pytest.mark.parametrize("spans", [[(0, 2), (1, 3)], [(2, 4)], [(-1, 1)], [(1, 1)]])
def test_terms_that_cannot_be_met_are_refused(toy, spans):
    terms = [Term(*span, ["x"], Demand.FORCED) for span in spans]
    with pytest.raises(ValueError, match="term"):
        Decoder(toy / "model").decode([Sentence(["la", "kato", "."], terms)])
