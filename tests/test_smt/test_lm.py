import random

import numpy as np
import pytest
from reference.ngram import kneser_ney, log10_probability, parse_arpa

import smt
from decoder.atomic import write_lines
from decoder.lines import read_blocks
from decoder.ngram import NgramModel


def read_arpa(path):
    return parse_arpa("".join(read_blocks(path)))


def estimate(folder, sentences, order):
    write_lines(folder / "text", map(" ".join, sentences))
    smt.train_lm(folder / "text", folder / "lm.arpa", order=order)
    return read_arpa(folder / "lm.arpa")


@pytest.mark.parametrize("order", [1, 2, 4, 10])
def test_estimates_equal_the_definition_and_sum_to_one(tmp_path, order):
    rng, words = random.Random(order), [f"w{at}" for at in range(60)]
    zipf = [1 / rank for rank in range(1, 61)]
    sentences = [rng.choices(words, zipf, k=rng.randint(1, 7)) for _ in range(120)]
    entries = estimate(tmp_path, sentences, order)
    found = {gram: probability for gram, (probability, _) in entries.items()}
    assert found == pytest.approx(kneser_ney(sentences, order), abs=1e-5)
    vocabulary = [gram[0] for gram in entries if len(gram) == 1 and gram != ("<s>",)]
    for history in rng.sample(list(entries), 20):
        mass = sum(10 ** log10_probability(entries, history, word) for word in vocabulary)
        assert mass == pytest.approx(1, abs=1e-4)


def test_a_tiny_repeated_text_gets_default_discounts(tmp_path, caplog):
    assert ("a", "b", "</s>") in estimate(tmp_path, [["a", "b"]] * 3, 5)
    assert "using 0.5, 1 and 1.5" in caplog.text


def test_literal_markers_are_ordinary_words(tmp_path):
    estimate(tmp_path, [["a", "<s>", "</s>", "<unk>"], ["a"]], 3)
    with_markers = NgramModel.from_arpa(tmp_path / "lm.arpa").score(["<unk>", "a", "<s>", "</s>"])
    estimate(tmp_path, [["a", "b", "c", "d"], ["a"]], 3)
    plain = NgramModel.from_arpa(tmp_path / "lm.arpa").score(["d", "a", "b", "c"])
    assert with_markers == pytest.approx(plain)


def test_the_model_equals_that_of_lmplz(shared, tmp_path):
    smt.train_lm(shared / "data/multi30k/train.en.gz", tmp_path / "lm.arpa")
    ours, theirs = (
        read_arpa(tmp_path / "lm.arpa"),
        read_arpa(shared / "reference/multi30k/lm.arpa.gz"),
    )
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose(
        [ours[gram] for gram in theirs], list(theirs.values()), rtol=0, atol=1e-4
    )
