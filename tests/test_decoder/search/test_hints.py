import math
import random
from functools import cache

import pytest
from reference import hints as reference
from reference import search
from reference.ngram import log10_probability
from support.plugins import FEATURES
from support.random_system import SOURCE_WORDS, TARGET_WORDS, add_plugin, random_system, use_chart

from decoder import Decoder
from decoder.model.config import MEMORY_SCORES, MEMORY_TYPE, FeatureEntry
from decoder.model.folder import Model
from decoder.search.terms import Demand, Sentence, Term


def add_memory_weights(folder, weights):
    entry = {MEMORY_TYPE: FeatureEntry(type=MEMORY_TYPE, weights=weights)}
    Model(folder).update(lambda config: config.changed(features=config.features | entry))


def random_evidence(rng, length):
    def counts():
        return tuple(rng.choice([0, 0.5, 2]) for _ in range(2))

    words, phrases = [*TARGET_WORDS, "new"], {}
    for _ in range(length + 1):
        start, pair_counts = rng.randrange(length), counts()
        key = start, rng.randint(start + 1, length), tuple(rng.choices(words, k=rng.randint(1, 2)))
        source_counts = tuple(count + rng.random() for count in pair_counts)
        phrases[key] = reference.HintedPhrase(pair_counts, source_counts, (-6 * rng.random(), -2.0))
    passages = [(rng.choice(words), counts()) for _ in range(30)]
    return reference.Evidence(phrases, passages, (rng.random(), rng.random()))


@pytest.mark.parametrize(
    ("seed", "is_chart"), [*((seed, False) for seed in range(7)), (0, True), (1, True), (9, True)]
)
def test_unpruned_search_with_hints_equals_brute_force(tmp_path, test_plugins, seed, is_chart):
    rng = random.Random(seed)
    reordering = ["wbe-msd-bidirectional-fe", "hier-mslr-bidirectional-fe"][seed % 2]
    system = random_system(tmp_path, seed, reordering, lm_count=1 + (seed > 5))
    add_memory_weights(tmp_path / "model", [rng.uniform(-0.1, 0.3) for _ in range(MEMORY_SCORES)])
    if is_chart:  # Up to three words, a chart has the same derivations as the stack search.
        use_chart(tmp_path / "model")
    plugins = {"bigrams": FEATURES["bigrams"].definition} if seed % 4 > 1 else {}
    for name in plugins:
        add_plugin(tmp_path, name)
    decoder = Decoder(tmp_path / "model", beam=0)

    @cache
    def log_probability(ngram):
        *history, word = (word if (word,) in system.lms[0] else "<unk>" for word in ngram)
        return math.log(10) * log10_probability(system.lms[0], tuple(history), word)

    for length in (1, 2, 3, 3):
        source, evidence = rng.choices(SOURCE_WORDS, k=length), random_evidence(rng, length)
        new = reference.new_steps(system, source, evidence)
        hinted_spans = {(step.start, step.stop) for step in new}
        options = new + [
            step
            for step in search.options(system, source)
            if step.scores or (step.start, step.stop) not in hinted_spans
        ]
        scorers = plugins | {MEMORY_TYPE: reference.scorer(evidence, new, log_probability)}
        best = {}
        for steps in search.derivations(system, source, options):
            words = tuple(word for step in steps for word in step.words)
            values = search.features(system, source, steps, scorers)
            total = search.total(values, decoder.model.weights)
            best[words] = max(total, best.get(words, total))
        sentence = Sentence(source, hints=evidence.hints())
        (found,) = decoder.decode([sentence], nbest=10)
        totals = pytest.approx([hypothesis.total for hypothesis in found], abs=1e-3)
        assert sorted(best.values(), reverse=True)[:10] == totals
        assert [search.total(each.features, decoder.model.weights) for each in found] == totals
        forced = decoder.force([sentence] * len(found), [each.words for each in found])
        assert [derivation.total for (derivation,) in forced] == totals


def test_a_model_without_a_memory_ignores_hints(toy):
    decoder, words = Decoder(toy / "model"), ["la", "kato", "."]
    hints = random_evidence(random.Random(1), len(words)).hints()
    assert decoder.decode([Sentence(words, hints=hints)], 5) == decoder.decode([words], 5)


def test_a_forced_term_beats_a_hinted_phrase(model):
    add_memory_weights(model, [5.0] * MEMORY_SCORES)
    hinted = reference.HintedPhrase((2, 2), (2, 2), (0, 0))
    hints = reference.Evidence({(0, 2, ("a", "lion")): hinted}, [("lion", (1, 1))], (0, 0)).hints()
    words, term = ["la", "kato"], Term(1, 2, ("tiger",), Demand.FORCED)
    free, forced = Decoder(model).decode(
        [Sentence(words, terms, hints=hints) for terms in ([], [term])]
    )
    assert (free[0].words, forced[0].words) == (["a", "lion"], ["the", "tiger"])


def test_hints_for_a_longer_sentence_are_refused(model):
    add_memory_weights(model, [0.1] * MEMORY_SCORES)
    hinted = reference.HintedPhrase((1, 1), (1, 1), (0, 0))
    hints = reference.Evidence({(0, 3, ("x",)): hinted}, [("x", (1, 1))], (0, 0)).hints()
    with pytest.raises(ValueError, match="hints"):
        Decoder(model).decode([Sentence(["la", "kato"], hints=hints)])
