import random

import numpy as np
import pytest
from reference.ngram import kneser_ney, log10_probability, parse_arpa, score_sentence

import smt
from decoder import Decoder
from decoder.files.atomic import write_lines
from decoder.files.lines import read_blocks, read_lines
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel


def read_arpa(path):
    return parse_arpa("".join(read_blocks(path)))


def estimate(folder, sentences, order, **settings):
    write_lines(folder / "text", map(" ".join, sentences))
    smt.train_lm(folder / "text", folder / "lm.arpa", order=order, **settings)
    return read_arpa(folder / "lm.arpa")


@pytest.mark.parametrize(
    ("order", "prune"),
    [(1, [0]), (2, [0]), (4, [0]), (10, [0]), (4, [0, 0, 1]), (3, [0, 1, 2]), (3, [0, 999])],
)
def test_estimates_equal_the_definition_and_sum_to_one(tmp_path, model, order, prune):
    rng, words = random.Random(order), [f"w{number}" for number in range(60)]
    zipf = [1 / rank for rank in range(1, 61)]
    sentences = [rng.choices(words, zipf, k=rng.randint(1, 7)) for _ in range(120)]
    entries = estimate(tmp_path, sentences, order, prune=prune, model=model)
    probabilities = {gram: probability for gram, (probability, _) in entries.items()}
    assert probabilities == pytest.approx(kneser_ney(sentences, order, prune), abs=1e-5)
    vocabulary = [gram[0] for gram in entries if len(gram) == 1 and gram != ("<s>",)]
    for history in rng.sample(list(entries), 20):
        mass = sum(10 ** log10_probability(entries, history, word) for word in vocabulary)
        assert mass == pytest.approx(1, abs=1e-4)
    compiled = NgramModel.open(Model(model).folder_of("lm"))
    for sentence in [*sentences, *(rng.choices([*words, "new"], k=6) for _ in range(50))]:
        assert compiled.score(sentence) == pytest.approx(
            score_sentence(entries, sentence), abs=1e-4
        )


@pytest.mark.parametrize("seed", range(5))
def test_a_compact_model_has_every_ngram_to_within_its_rounding(tmp_path, model, seed):
    """Each context has many successors, so that groups of slots overflow and wrap around."""
    rng, words = random.Random(seed), [f"w{number}" for number in range(60)]
    sentences = [rng.choices(words, k=4) for _ in range(150 * (1 + seed))]
    entries = estimate(tmp_path, sentences, 3, storage="compact", model=model)
    compact, errors = NgramModel.open(Model(model).folder_of("lm")), []
    for sentence in sentences:
        errors += list(compact.score(sentence) - score_sentence(entries, sentence))
    assert 0.005 < np.abs(errors).max() < 0.03
    assert abs(np.mean(errors)) < 0.005


@pytest.mark.parametrize("prune", [[0], [0, 1]])
def test_an_estimated_model_searches_as_its_arpa_file_does(toy, model, prune):
    """Equal n-best lists under a narrow beam show that hypotheses recombine alike."""
    sources = [line.split() for line in read_lines(toy / "test.eo")]

    def lists():
        found = Decoder(model, beam=3).decode(sources, nbest=10)
        return [[(hypothesis.words, hypothesis.total) for hypothesis in some] for some in found]

    smt.train_lm(toy / "train.en", model.parent / "lm.arpa", prune=prune, model=model)
    estimated = lists()
    smt.add(model, model.parent / "lm.arpa")
    assert lists() == estimated


@pytest.mark.parametrize("prune", ["1", "0,2,1", "0 0 0 1", "0,x", ""])
def test_pruning_that_would_lose_contexts_is_refused(tmp_path, prune):
    with pytest.raises(smt.UserError, match="prune"):
        estimate(tmp_path, [["a"]], 3, prune=prune)


def test_a_tiny_repeated_text_gets_default_discounts(tmp_path, caplog):
    assert ("a", "b", "</s>") in estimate(tmp_path, [["a", "b"]] * 3, 5)
    assert "using 0.5, 1 and 1.5" in caplog.text


def test_literal_markers_are_ordinary_words(tmp_path):
    estimate(tmp_path, [["a", "<s>", "</s>", "<unk>"], ["a"]], 3)
    with_markers = NgramModel.from_arpa(tmp_path / "lm.arpa").score(["<unk>", "a", "<s>", "</s>"])
    estimate(tmp_path, [["a", "b", "c", "d"], ["a"]], 3)
    plain = NgramModel.from_arpa(tmp_path / "lm.arpa").score(["d", "a", "b", "c"])
    assert with_markers == pytest.approx(plain)


@pytest.mark.slow
def test_the_model_equals_that_of_lmplz(shared, tmp_path):
    smt.train_lm(shared / "data/multi30k/train.en.gz", tmp_path / "lm.arpa")
    estimated = read_arpa(tmp_path / "lm.arpa")
    lmplz = read_arpa(shared / "reference/multi30k/lm.arpa.gz")
    assert estimated.keys() == lmplz.keys()
    np.testing.assert_allclose(
        [estimated[gram] for gram in lmplz], list(lmplz.values()), rtol=0, atol=1e-4
    )
