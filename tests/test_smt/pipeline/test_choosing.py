import pytest
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder import UserError
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from smt.pipeline.report.tables import notes

pytestmark = pytest.mark.slow


def run(folder, experiment):
    (folder / "experiment.yaml").write_text(experiment)
    return smt.run(folder / "experiment.yaml", threads=1)


def test_the_tokeniser_that_does_best_on_dev_is_kept(tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    experiment = f"{EXPERIMENT}choose_tokenizer: [1, words]\n"
    results = run(tmp_path, experiment)
    choice = results["tokenizer"]
    assert choice["chosen"] == Model(tmp_path / "out/model").config.text.tokenizer == "words"
    assert choice["dev"]["words"] > choice["dev"]["subwords-1"]
    assert any(note.startswith("Chose words") for note in notes(results))
    steps = run(tmp_path, experiment)["steps"]
    assert {"align", "subwords-1/align"} <= steps.keys()
    assert all(step["reused"] for step in steps.values())


def test_one_side_can_be_cut_into_subwords_while_the_other_keeps_its_words(tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    results = run(tmp_path, f"{EXPERIMENT}choose_tokenizer: [{{source: 1}}]\n")
    assert results["tokenizer"]["chosen"] == "subwords-1-words"
    source, target = (
        (tmp_path / f"out/steps/subwords-1-words/prepare/{side}.txt").read_text().split()
        for side in ("source", "target")
    )
    assert sum(token.startswith("▁") for token in source) < len(source) / 2
    assert all(token.startswith("▁") for token in target if token.isalpha())
    assert results["systems"]["baseline"]["bleu"] > 30


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("choose_tokenizer: [letters]", "a list such as"),
        ("choose_tokenizer: [0]", "a list such as"),
        ("choose_tokenizer: [true]", "a list such as"),
        ("choose_tokenizer: [{left: 500}]", "a list such as"),
        ("subwords: {source: 0}", r"subwords\.source: "),
        ("subwords: many", "subwords: "),
        ("choose_tokenizer: true\nsubwords: 500", "leave out 'tokenizer' and 'subwords'"),
        ("tokenizer: characters\nunknown_words: guess", "no words to guess"),
    ],
)
def test_keys_that_do_not_fit_are_refused(tmp_path, keys, message):
    write_toy_corpus(tmp_path)
    with pytest.raises(UserError, match=message):
        run(tmp_path, EXPERIMENT + keys)


def test_a_held_out_dev_set_is_trained_on_after_tuning(tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    without_dev = EXPERIMENT.replace("  dev: {source: dev.eo, target: dev.en}\n", "")
    results = run(tmp_path, f"{without_dev}features: {{again: {{type: content_words}}}}\n")
    steps = tmp_path / "out/steps"
    assert len(read_lines(steps / "prepare/source.txt")) < results["pairs"] == 500
    assert results["trained_on_dev"]
    for name, system in (("baseline", "baseline"), ("model", "hybrid")):
        tuned, final = Model(steps / f"tune-{system}/model"), Model(tmp_path / "out" / name)
        assert (final.weights, final.config.text) == (tuned.weights, tuned.config.text)
        assert final.config.calibration == tuned.config.calibration is not None
        assert final.config.parts["phrases"] != tuned.config.parts["phrases"]
