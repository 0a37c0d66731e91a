"""The phrase and reordering models, against plain loops and on the toy language."""

import pytest
from reference.phrase_models import PhraseModel
from support.toy_corpus import NOUNS
from test_neural_features import harness

import smt
from decoder import Text
from decoder.files.lines import read_lines

KINDS = ["brae", "cptm", "bilingual_embedding", "rae_reordering", "maxent_reordering"]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def trained(toy, tmp_path_factory):
    """Gives a sub-model of the toy language and of the random systems' words."""
    folder = tmp_path_factory.mktemp("phrases")
    source, target = harness.letter_lines(20, lambda _: 3)
    corpus = harness.write_corpus(
        folder,
        source=read_lines(toy / "train.eo")[:150] + source,
        target=read_lines(toy / "train.en")[:150] + target,
        links=read_lines(toy / "links")[:150] + ["0-0 1-1 2-2"] * 20,
    )

    def train(kind, device="cpu"):
        output, options = folder / f"{kind}-{device}", {"epochs": 2}
        if not output.exists():
            smt.train(kind, **corpus, output=output, options=options, threads=1, device=device)
        return output

    return train


def assert_output_replays(folder, work, **settings):
    harness.assert_output_replays(folder, PhraseModel(folder), work, (1, 2, 9, 19), **settings)


@pytest.mark.parametrize("kind", KINDS)
def test_it_keeps_the_plugin_contract(trained, kind):
    harness.assert_keeps_the_plugin_contract(trained(kind))


@pytest.mark.parametrize("kind", KINDS)
def test_unpruned_search_equals_brute_force(trained, kind, tmp_path):
    folder = trained(kind)
    harness.assert_unpruned_search_equals_brute_force(folder, PhraseModel(folder), tmp_path)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mode", [None, "rescore"])
def test_pruned_output_replays(trained, kind, mode, tmp_path):
    assert_output_replays(trained(kind), tmp_path, mode=mode)


@pytest.mark.gpu
@harness.needs_gpu
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda"), ("cuda", "cuda")])
def test_either_device_gives_the_reference_scores(trained, kind, devices, tmp_path):
    assert_output_replays(trained(kind, devices[0]), tmp_path, device=devices[1])


@pytest.mark.parametrize("kind", ["brae", "bilingual_embedding"])
def test_each_noun_is_nearest_to_its_translation(trained, kind):
    feature, targets = (
        harness.load_feature(trained(kind)),
        Text.of([word] for word in NOUNS.values()),
    )
    for row, noun in enumerate(NOUNS):
        assert feature.score_pairs(Text.of([[noun]] * len(NOUNS)), targets).sum(1).argmax() == row


def test_brae_knows_the_order_of_words(trained):
    targets = Text.of([["my", "red", "cat"], ["my", "cat", "red"], ["cat", "red", "my"]])
    scores = harness.load_feature(trained("brae")).score_pairs(
        Text.of([["mia", "kato", "ruĝa"]] * 3), targets
    )
    assert scores.sum(1).argmax() == 0


@pytest.mark.parametrize("kind", ["rae_reordering", "maxent_reordering"])
def test_a_reordering_model_learns_that_adjectives_swap(trained, kind, model):
    smt.add(model, trained(kind), name="network")
    targets = ["my red cat sees the dog .", "my cat red sees the dog ."]
    right, wrong = smt.Translator(model).force(["mia kato ruĝa la hundo vidas ."] * 2, targets, 50)
    assert max(sum(derivation.features["network"]) for derivation in right) > max(
        sum(derivation.features["network"]) for derivation in wrong
    )


def test_phrases_shows_the_nearest_by_brae(trained, model):
    smt.add(model, trained("brae"))
    nearest = smt.phrases(model, "la kato", top=3).nearest["brae"]
    vectors = harness.load_feature(trained("brae")).embed(
        Text.of([["la", "kato"], *(n.words for n in nearest)])
    )
    assert [neighbour.similarity for neighbour in nearest] == pytest.approx(
        vectors[1:] @ vectors[0], abs=1e-4
    )
    assert 1 > nearest[0].similarity >= nearest[2].similarity > 0.5


@pytest.mark.parametrize("mode", [None, "rescore"])
def test_all_five_decode_without_torch(trained, model, mode):
    for kind in KINDS:
        smt.add(model, trained(kind), mode=mode)
    harness.assert_decodes_without_torch(model, ["la kato", ""])
