"""The aligner `encoder`. A random encoder finds equal words alike, and that is enough here."""

import shutil

import numpy as np
import pytest
import torch

pytest.importorskip("transformers", reason="the extra [pretrained] is not installed")

from reference.pretrained import link_posteriors
from support.memories import tmx
from support.pretend_cuda import pretend_cuda
from support.toy_corpus import ADJECTIVES, ARTICLES, NOUNS, VERBS, toy_lines

import smt
from neural_features.pretrained.aligning import posteriors
from smt.cli.align_commands import misaligned

pytestmark = pytest.mark.slow
CORPUS = toy_lines(100, 0)


@pytest.fixture(scope="module")
def train(tiny_network):
    def trained(**options):
        usual = {"encoder": str(tiny_network("bert")), "precision": "float32"}
        return smt.WordAligner.train(*CORPUS, method="encoder", options=usual | options, threads=1)

    return trained


@pytest.fixture(scope="module")
def aligner(train):
    return train()


def test_posteriors_equal_the_sum_over_all_alignments_whatever_the_padding():
    torch.manual_seed(1)
    emissions, present = 0.002 * torch.rand(2, 4, 3), torch.ones(2, 4, 3, dtype=torch.bool)
    present[1, 3:] = present[1, :, 2:] = False
    found = posteriors.forward_backward(emissions, present)
    for pair, (rows, columns) in enumerate([(4, 3), (3, 2)]):
        expected = link_posteriors(
            emissions[pair, :rows, :columns].numpy(),
            lambda distance: posteriors.jump_weights(torch.tensor(distance)).item(),
            posteriors._NULL,
        )
        np.testing.assert_allclose(found[pair, :rows, :columns], expected, atol=1e-5)


def test_words_that_the_encoder_finds_alike_are_linked(aligner):
    pair, empty = aligner.align(["cat sees big dog", ""], ["dog big cat sees", "a"])
    assert pair.links == [(0, 2), (1, 3), (2, 1), (3, 0)]
    assert all(0.5 < confidence <= 1 for confidence in pair.confidence)
    assert (empty.links, empty.score) == ([], 0)


def test_a_sentence_past_the_encoders_length_is_aligned_to_its_end(aligner):
    words = [*NOUNS, *NOUNS.values(), *ARTICLES, *VERBS, *ADJECTIVES, *VERBS.values(), "the"]
    (pair,) = aligner.align([words], [words[::-1]])
    assert pair.links == [(n, len(words) - 1 - n) for n in range(len(words))]


def links_found(aligner):
    """How many nouns are linked to their translations."""
    pairs = aligner.align(*toy_lines(20, 5))
    return sum(NOUNS.get(pair.source[i]) == pair.target[j] for pair in pairs for i, j in pair.links)


def test_the_prior_and_fine_tuning_bring_in_what_the_corpus_teaches(train, tmp_path):
    train(prior=3, pairs=100, epochs=8, learning_rate=0.02).save(tmp_path / "tuned")
    assert links_found(train(prior=0)) < 20
    assert links_found(train(prior=3)) >= 36
    assert links_found(smt.WordAligner(tmp_path / "tuned", options={"prior": 0}, threads=1)) >= 30


def test_a_saved_aligner_needs_nothing_outside_its_folder(train, tiny_network, tmp_path):
    encoder = shutil.copytree(tiny_network("bert"), tmp_path / "encoder")
    trained = train(encoder=str(encoder))
    trained.save(tmp_path / "saved")
    shutil.rmtree(encoder)
    moved = smt.WordAligner((tmp_path / "saved").rename(tmp_path / "moved"), threads=1)
    assert list(moved.align(*CORPUS)) == list(trained.align(*CORPUS))


def test_a_gpu_fine_tunes_and_aligns_as_the_cpu_does(train, tmp_path):
    with pretend_cuda():
        (trained := train(pairs=4)).save(tmp_path / "saved")
        on_device = [pair.links for pair in trained.align(*CORPUS)]
    on_cpu = smt.WordAligner(tmp_path / "saved", threads=1, device="cpu").align(*CORPUS)
    assert on_device == [pair.links for pair in on_cpu]


def test_pairs_that_say_less_of_the_same_score_lower(aligner):
    targets = ["the cat sees my dog", "the cat", "your horse eats one fish"]
    whole, part, other = aligner.align([targets[0]] * 3, targets).scores
    assert whole > part > other


def test_the_command_lists_the_mismatched_pairs_of_a_memory(tiny_network, tmp_path, capsys):
    _, lines = toy_lines(30, 1, raw=True)
    pairs = [*zip(lines, lines, strict=True), ("Big red cat", "one fish eats your horse")]
    (tmp_path / "memory.tmx").write_bytes(tmx(pairs, ("en", "eo")))
    encoder = str(tiny_network("bert"))
    misaligned([tmp_path / "memory.tmx"], 0.8, encoder, ("en", "eo"), threads=1)
    similarity, *cells = capsys.readouterr().out.splitlines()[-1].split("\t")
    assert cells == [str(tmp_path / "memory.tmx"), "31", *pairs[-1]]
    assert 0 <= float(similarity) < 0.8


def test_text_files_report_a_line_that_lacks_a_side_but_no_empty_line(tiny_network, tmp_path):
    (tmp_path / "a").write_text("my cat\n\nthe dog\n" + "cat " * 401)
    (tmp_path / "b").write_text("my cat\n\n\ndog")
    files, encoder = [tmp_path / "a", tmp_path / "b"], str(tiny_network("bert"))
    assert smt.misaligned(files, encoder=encoder) == [(0, str(files[0]), 3, "the dog", "")]


def test_what_is_no_encoder_or_has_too_few_layers_is_refused(train, tiny_network):
    with pytest.raises(smt.UserError, match="not an encoder"):
        train(encoder=str(tiny_network("t5")))
    with pytest.raises(smt.UserError, match="only 2 layers"):
        train(layer=3)
