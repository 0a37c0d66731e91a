import random

import numpy as np
import pytest
from reference.ngram import parse_arpa, score_sentence

import smt
from decoder import Decoder, UserError
from decoder.features.kenlm_model import KenlmFeature
from decoder.files.lines import read_lines
from decoder.model.ngram import NgramModel
from decoder.testing import check_feature
from smt.lm.arpa import arpa_blocks

WORDS = ["a", "b", "c", "d", "e"]


def random_arpa(rng, order, *, unknown=True, keep_contexts=True, without_suffix=0.6):
    """A pruned model in SRILM's style: -99 for <s>, and some back-off weights left out."""
    levels = [[(word,) for word in ["<s>", "</s>", *WORDS, *["<unk>"] * unknown]]]
    for _ in range(1, order):
        contexts = [gram for gram in levels[-1] if gram[-1] not in ("</s>", "<unk>")]
        longer = [(*gram, word) for gram in contexts for word in [*WORDS, "</s>"]]
        levels.append(
            [g for g in longer if rng.random() < (0.6 if g[1:] in levels[-1] else without_suffix)]
        )
    if not keep_contexts:
        levels[1:] = [[gram for gram in level if rng.random() < 0.6] for level in levels[1:]]
    lines = ["", "\\data\\", *(f"ngram {n}={len(level)}" for n, level in enumerate(levels, 1))]
    for n, level in enumerate(levels, 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in rng.sample(level, len(level)):
            probability = -99 if gram == ("<s>",) else round(rng.uniform(-3, -0.1), 4)
            backoff = f"\t{rng.uniform(-1, 0.05):.4f}" if n < order and rng.random() < 0.7 else ""
            lines.append(f"{probability}\t{' '.join(gram)}{backoff}")
    return "\n".join([*lines, "", "\\end\\", ""])


def random_sentences(rng):
    return [rng.choices([*WORDS, "new"], k=rng.randint(0, 9)) for _ in range(150)]


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("whole", [True, False])
def test_scores_equal_plain_backing_off_and_survive_export(order, whole):
    rng = random.Random(order)
    text = random_arpa(rng, order, unknown=whole, keep_contexts=whole)
    model, entries = NgramModel.compile([text], "lm"), parse_arpa(text)
    again = NgramModel.compile(arpa_blocks(model), "export")
    for words in random_sentences(rng):
        assert model.score(words) == pytest.approx(score_sentence(entries, words), abs=1e-4)
        assert again.score(words) == pytest.approx(model.score(words), abs=1e-4)


def assert_equals_kenlm(path, sentences):
    kenlm = pytest.importorskip("kenlm")
    kenlm_model, model = kenlm.Model(str(path)), NgramModel.from_arpa(path)
    for words in sentences:
        expected = [score for score, _, _ in kenlm_model.full_scores(" ".join(words))]
        assert model.score(words) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize("unknown", [True, False])
def test_scores_of_pruned_models_equal_kenlms(tmp_path, order, unknown):
    rng = random.Random(order)
    # kenlm has room for only a few n-grams whose suffix was pruned.
    (tmp_path / "lm.arpa").write_text(random_arpa(rng, order, unknown=unknown, without_suffix=0.03))
    assert_equals_kenlm(tmp_path / "lm.arpa", random_sentences(rng))


@pytest.mark.slow
def test_scores_of_a_real_model_equal_kenlms(shared, tmp_path):
    smt.train_lm(shared / "data/multi30k/train.en.gz", tmp_path / "lm.arpa")
    lines = read_lines(shared / "data/multi30k/test.en.gz")
    assert_equals_kenlm(tmp_path / "lm.arpa", map(str.split, lines))


def test_kenlm_as_a_feature_scores_as_the_built_in_lm(toy, model, tmp_path):
    pytest.importorskip("kenlm")
    # kenlm tells its formats by their content, and its Python package cannot write a binary.
    folder = tmp_path / "kenlm"
    folder.mkdir()
    (folder / "lm.binary").write_bytes((toy / "lm.arpa").read_bytes())
    smt.SubModel(type="kenlm", weights=[0.1]).save(folder / "submodel.yaml")
    check_feature(KenlmFeature(folder, {}, None), ["la", "kato"], ["the", "cat", "sees"])
    smt.add(model, folder)
    for hypothesis in Decoder(model).decode([["la", "kato", "<s>", "vidas", "."]], nbest=20)[0]:
        assert np.allclose(hypothesis.features["kenlm"], hypothesis.features["lm"], atol=1e-3)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.index("\\end")], "cut short"),
        (lambda text: text.replace("ngram 1=8", "ngram 1=9"), "announces 9 1-grams"),
        (lambda text: text.replace("-99", "minus"), r"line \d+: expected a number"),
        (
            lambda text: text.replace("2-grams:\n", "2-grams:\n-1\ta zebra\n"),
            "'zebra' is not among",
        ),
        (lambda text: "just some text\n", "not an ARPA file"),
    ],
)
def test_damaged_arpa_files_are_refused(damage, message):
    with pytest.raises(UserError, match=message):
        NgramModel.compile([damage(random_arpa(random.Random(1), 2))], "lm")


def test_a_model_whose_scores_lie_beyond_the_levels_is_saved_exactly(tmp_path):
    rng = random.Random(0)
    text = random_arpa(rng, 3).replace("\t-0.", "\t0.")  # The back-off weights become positive.
    model = NgramModel.compile([text], "lm")
    model.save(tmp_path, "compact")
    for words in random_sentences(rng):
        assert np.array_equal(NgramModel.open(tmp_path).score(words), model.score(words))
