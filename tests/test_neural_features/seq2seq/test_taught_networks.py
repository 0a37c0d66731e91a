"""Networks that are trained with methods, used as their users use them."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

import smt
from decoder import Decoder, Runtime, Text, UserError
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from smt.submodels.description import describe

SMALL = {"width": 32, "encoder_layers": 1, "decoder_layers": 1, "epochs": 1}
pytestmark = pytest.mark.slow


def train(toy, output, **options):
    corpus = {"source": toy / "train.eo", "target": toy / "train.en"}
    smt.train("seq2seq", **corpus, output=output, options=SMALL | options, threads=1, device="cpu")
    return output


@pytest.fixture(scope="module")
def guided(toy, tmp_path_factory):
    options = {"width": 64, "epochs": 8, "dropout": 0, "learning_rate": 0.01}
    return train(
        toy, tmp_path_factory.mktemp("guided") / "out", lexicon=True, rare_words=True, **options
    )


def test_a_guided_network_gives_the_aligners_links(toy, guided):
    lines = read_lines(toy / "test.eo")
    translations = [best for (best,) in smt.Translator(guided, threads=1).nbest(lines, 1)]
    aligner = smt.WordAligner.train(read_lines(toy / "train.eo"), read_lines(toy / "train.en"))
    expected = aligner.align(lines, [best.text for best in translations])
    found = [
        link in pair.links
        for best, pair in zip(translations, expected, strict=True)
        for link in best.links
    ]
    assert len(found) > 3 * len(lines) and np.mean(found) > 0.9


def test_a_guided_network_obeys_a_glossary_and_placeholders(toy, guided):
    line = next(line for line in read_lines(toy / "test.eo") if line.split().count("kato") == 1)
    (plain,) = smt.Translator(guided, threads=1).translate([line])
    translator = smt.Translator(guided, glossary=[("kato", "Felis Catus")], threads=1)
    assert "cat" in plain.split()
    assert translator.translate([line, ""]) == [plain.replace("cat", "Felis Catus"), ""]
    (marked,) = translator.translate([f"%s <b> {line} </b> {{name}} %d"])
    kept = [word for word in marked.split() if word[0] in "%<{"]
    assert sorted(kept) == sorted(["%s", "<b>", "</b>", "{name}", "%d"])
    assert [word for word in kept if word != "{name}"] == ["%s", "<b>", "</b>", "%d"]


def test_a_missing_table_is_named(guided, tmp_path):
    folder = shutil.copytree(guided, tmp_path / "copy")
    for name in ("smt-manifest.json", "lexicon.safetensors"):
        (folder / name).unlink()
    with pytest.raises(UserError, match=r"lexicon\.safetensors is missing"):
        smt.Translator(folder)


@pytest.mark.parametrize("method", [{"minimum_risk": "chrf"}, {"posterior_regularisation": True}])
def test_a_sequence_objective_adds_a_stage_that_moves_the_weights(short_toy, tmp_path, method):
    first, second = train(short_toy, tmp_path / "a"), train(short_toy, tmp_path / "b", **method)
    assert describe(second).losses[:1] == describe(first).losses
    assert len(describe(second).losses) == 3
    before, after = (load_file(folder / "network.safetensors") for folder in (first, second))
    assert before.keys() == after.keys() and not np.allclose(before["bias"], after["bias"])


def test_a_sampled_softmax_learns_about_as_much(tmp_path):
    words = [chr(0x4E00 + number) for number in range(600)]
    lines = [" ".join(np.random.default_rng(n).choice(words[: 10 + n], 4)) for n in range(600)]
    for name in ("train.eo", "train.en"):
        write_lines(tmp_path / name, lines)
    whole, sampled = (
        describe(train(tmp_path, tmp_path / f"n{size}", epochs=3, sampled_softmax=size)).losses
        for size in (0, 64)
    )
    assert sampled != whole and sampled[-1] < sampled[0]
    assert sampled[-1] == pytest.approx(whole[-1], rel=0.1)


def test_jackknifed_translations_have_not_seen_their_pair(tmp_path):
    source = Text.of([["a", f"only{n}"] for n in range(16)])
    target = Text.of([["x", f"sole{n}"] for n in range(16)])
    links = smt.Links.parse(["0-0 1-1"] * 16, source.ids, target.ids, "")
    job = smt.TrainingJob(source, target, links, tmp_path, tmp_path, Runtime(1))
    found = smt.jackknifed_translations(job, tmp_path / "model").sentences()
    assert [sorted(words) for words in found] == [[f"only{n}", "x"] for n in range(16)]
    assert "sole3" in Decoder(tmp_path / "model").decode([["a", "only3"]])[0][0].words
