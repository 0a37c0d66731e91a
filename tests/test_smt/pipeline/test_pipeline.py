import json
import shutil
import signal
import subprocess
import sys

import pytest
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder import UserError
from decoder.files.fingerprint import fingerprint
from decoder.files.lines import read_lines
from decoder.files.scratch import claimed
from decoder.model.folder import Model
from smt.corpus.preparing import SOURCE_TEXT, TARGET_TEXT
from smt.pipeline.experiment import ExperimentFile
from smt.pipeline.presets import PRESETS, Choices

pytestmark = pytest.mark.slow


def write_experiment(folder):
    write_toy_corpus(folder, raw=True)
    (folder / "experiment.yaml").write_text(EXPERIMENT)
    return folder / "experiment.yaml"


@pytest.fixture
def experiment(tmp_path):
    return write_experiment(tmp_path)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-run")
    smt.run(write_experiment(folder), threads=1)
    return folder


@pytest.fixture
def finished(first_run, tmp_path):
    """The experiment file in a copy of a folder where it has been run on one thread."""
    return shutil.copytree(first_run, tmp_path / "copy") / "experiment.yaml"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def fresh_steps(results):
    return [name for name, step in results["steps"].items() if not step["reused"]]


def test_raw_text_goes_to_a_tuned_hybrid(experiment, cli):
    edit(experiment, "output:", "features: {nnjm: {epochs: 2, hidden: 32, embedding: 16}}\noutput:")
    table, out = cli("run", experiment), experiment.parent / "out"
    systems = json.loads((out / "results.json").read_text())["systems"]
    for name in ("baseline", "hybrid"):
        assert f"{systems[name]['bleu']:.2f}" in table
    assert "train-nnjm" in table
    assert f"paired bootstrap, p = {systems['hybrid']['p_values']['bleu']:.3f}" in table
    assert "nnjm" in (out / "report.html").read_text()
    source = (experiment.parent / "test.eo").read_bytes()
    assert cli("decode", out / "model", stdin=source) == (out / "test.out").read_text()
    for model in ("model", "baseline"):
        assert (
            cli("decode", out / model, stdin=b"La hundo juna la kato sekvas.")
            == "The young dog follows the cat.\n"
        )


def test_a_neural_combiner_is_compared_with_the_linear_baseline(experiment):
    edit(experiment, "rounds: 2", "rounds: 2, objective: chrf, runs: 2")
    smt.run(experiment)
    edit(experiment, "runs: 2", "runs: 2, combiner: neural, sampler: best-rest, mode: search")
    assert fresh_steps(smt.run(experiment)) == ["tune-hybrid", "test-hybrid"]
    report = (experiment.parent / "out/report.html").read_text()
    assert "dev chrF" in report
    assert "2 runs, mean" in report


def test_only_steps_whose_inputs_changed_run_again(finished, test_plugins):
    experiment, folder = finished, finished.parent
    (folder / "train.en").write_bytes((folder / "train.en").read_bytes().replace(b"\n", b"\r\n"))
    assert fresh_steps(smt.run(experiment, threads=2)) == []

    (folder / "more.en").write_text("The zebra sees the cat.\n")
    edit(experiment, "tuning:", "  monolingual: more.en\nfeatures: [spans]\ntuning:")
    again = fresh_steps(smt.run(experiment))
    assert again[:6] == ["prepare", "memory-texts", "lm", "meaning", "tune-baseline", "train-spans"]
    assert [path.read_text() for path in (folder / "out/model").glob("*/lines.json")] == ["501"]

    (folder / "out/steps/extract/model/phrases/entries.npy").unlink()
    assert fresh_steps(smt.run(experiment)) == ["extract"]


def test_a_killed_run_resumes_to_the_same_model(finished):
    experiment = finished
    edit(experiment, "output: out", "output: killed")
    for moment in ("align: started", "extract: started", "Tuning round 0"):
        command = [sys.executable, "-m", "smt", "run", experiment]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any(moment in line for line in process.stderr)
            process.send_signal(signal.SIGKILL)
    smt.run(experiment, threads=2)
    assert fingerprint(experiment.parent / "killed/model") == fingerprint(
        experiment.parent / "out/model"
    )


def test_missing_sets_are_held_out_and_leave_train(experiment):
    lines = [line for line in EXPERIMENT.splitlines() if "dev:" not in line and "test:" not in line]
    experiment.write_text(
        "\n".join([*lines, "tokenizer: none"]).replace("source: eo", "source: no")
    )
    results = smt.run(experiment)
    assert results["held_out"] == ["dev", "test"]
    assert results["languages"]["source"] == "no"
    folder = experiment.parent / "out/steps/prepare"
    train, dev, test = (
        set(read_lines(folder / n)) for n in ("source.txt", "dev.source", "test.source")
    )
    assert len(dev) == len(test) > 30
    assert len(train | dev | test) == len(train) + len(dev) + len(test)


def test_users_text_stays_text_in_the_report(experiment):
    edit(experiment, "source: eo", "source: <script>")
    smt.run(experiment)
    assert "<script>" not in (experiment.parent / "out/report.html").read_text()


def test_two_runs_cannot_share_an_output_folder(experiment):
    with (
        claimed(experiment.parent / "out/steps"),
        pytest.raises(UserError, match="another process"),
    ):
        smt.run(experiment)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tuning:", "tunning:", "line 6: unknown key 'tunning'; did you mean 'tuning'?"),
        (
            "dev: {source",
            "dev: {sorce",
            "line 4: unknown key 'data.dev.sorce'; did you mean 'source'?",
        ),
        (
            "output:",
            "features:\n  - nnmj\noutput:",
            "line 8: no trainer named 'nnmj' is installed; did you mean 'nnjm'?",
        ),
        (
            "output:",
            "features:\n  nnjm:\n    epoch: 3\noutput:",
            "line 9: unknown key 'epoch'; did you mean 'epochs'?",
        ),
        ("rounds: 2", "rounds: many", "line 6: tuning.rounds: input should be a valid integer"),
        ("output: out", "", "the key 'output' is missing"),
        (
            "output: out",
            "output: a\noutput: b",
            "line 8: not valid YAML: the key 'output' is given twice",
        ),
        ("output: out", "output:\u00a0out", "no-break spaces"),
        ("test.eo", "tset.eo", "line 5: "),
        ("train.en", "dev.en", "train.eo has 500 lines and "),
        ("train.eo, target: train.en", "empty, target: empty", "empty has 0 lines and "),
    ],
)
def test_mistakes_get_one_message_before_any_work(experiment, cli, old, new, message):
    (experiment.parent / "empty").touch()
    edit(experiment, old, new)
    assert message in cli("run", experiment, fails=True)
    assert not (experiment.parent / "out").exists()


def test_the_best_preset_learns_from_back_translations(experiment):
    folder = experiment.parent
    (folder / "more.en").write_text("The young dog sees one zebra.\n\n" + "Dog " * 101)
    tiny = "{epochs: 1, width: 32, swaps: 0}"
    small = f"{{nnjm: {{epochs: 1, hidden: 32}}, seq2seq: {tiny}, seq2seq_r2l: {tiny}}}"
    keys = f"  monolingual: more.en\npreset: best\nfeatures: {small}\nback_translation: true\n"
    edit(experiment, "tuning:", f"{keys}tuning:")
    assert ExperimentFile(experiment).features["seq2seq"].options["both_directions"]
    assert {"nnjm", "seq2seq", "seq2seq_r2l"} <= smt.run(experiment, threads=1)["losses"].keys()
    source, target = (
        read_lines(folder / "out/steps/back-translate" / name)
        for name in (SOURCE_TEXT, TARGET_TEXT)
    )
    assert (len(source), len(target)) == (501, 501)
    assert target[-1] == "the young dog sees one zebra ."
    assert {"hundo", "juna", "zebra", "vidas"} < set(source[-1].split())
    networks = (folder / "out/model").glob("seq2seq*/subwords.model")
    assert [b"zebra" in network.read_bytes() for network in networks] == [True, True]
    assert fresh_steps(smt.run(experiment, threads=1)) == []


def test_networks_get_tagged_and_weighted_pairs_and_monolingual_text(experiment):
    folder = experiment.parent
    for name, text in {
        "more.en": "The dog sees.",
        "more.eo": "La kato.",
        "one.fr": "Oui!",
    }.items():
        (folder / name).write_text(text)
    keys = """\
  monolingual: more.en
  monolingual_source: more.eo
  other_languages:
    - {languages: {source: fr, target: en}, train: {source: one.fr, target: more.en}}
    - {languages: {source: eo, target: fr}, train: {source: more.eo, target: one.fr}, weight: 3}
features: {seq2seq: {epochs: 1, width: 32, shallow_fusion: 0.1, mode: rescore}}
back_translation: {tag: true, weight: 0.5, rounds: 2}
self_training: true
"""
    edit(experiment, "tuning:", f"{keys}tuning:")
    smt.run(experiment, threads=1)
    files = (
        folder / "out/steps/back-translate" / name for name in (SOURCE_TEXT, TARGET_TEXT, "weights")
    )
    assert list(zip(*map(read_lines, files), strict=True))[500:] == [
        ("⟦back-translated⟧ la hundo vidas .", "the dog sees .", "0.5"),
        ("la kato .", "the cat .", "1.0"),
        ("Oui !", "the dog sees .", "1.0"),
        ("⟦to-fr⟧ la kato .", "Oui !", "3.0"),
    ]
    assert list((folder / "out/model").glob("seq2seq*/shallow-lm.safetensors"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("features: seq2seq\nself_training: true", "name it as data.monolingual_source"),
        ("features: {seq2seq: {deep_fusion: true}}", "name it as data.monolingual"),
        ("  monolingual: dev.en\npreset: best\nback_translation: {rounds: 2}", "rounds needs text"),
        ("  monolingual_source: none.eo", "no such file"),
        ("back_translation: {wieght: 2}", "weight"),
    ],
)
def test_network_text_that_is_missing_is_named(experiment, keys, message):
    edit(experiment, "tuning:", f"{keys}\ntuning:")
    with pytest.raises(UserError, match=message):
        smt.run(experiment)


@pytest.mark.parametrize(("spelling", "is_on"), [("1", True), ('"yes"', True), ("0", False)])
def test_back_translation_takes_any_spelling_of_a_boolean(experiment, spelling, is_on):
    keys = f"  monolingual: dev.en\nfeatures: seq2seq\nback_translation: {spelling}\n"
    edit(experiment, "tuning:", f"{keys}tuning:")
    assert bool(ExperimentFile(experiment).settings.back_translation) == is_on


@pytest.mark.parametrize("is_named", [False, True])
def test_a_presets_network_that_does_not_help_is_left_out(finished, monkeypatch, is_named):
    untrained = {"mode": "rescore", "epochs": 1, "width": 32, "learning_rate": 1e-9}
    monkeypatch.setitem(PRESETS, "balanced", Choices({"seq2seq": untrained}, {"beam": 7}))
    monkeypatch.setattr("smt.tuning.reranking.anchored._FEWEST_LINES", 10)
    edit(finished, "tuning:", "preset: balanced\n" + "features: seq2seq\n" * is_named + "tuning:")
    results, out = smt.run(finished, threads=1), finished.parent / "out"
    assert list(results["left_out"]) == ["seq2seq"] * (not is_named)
    assert ("seq2seq is left out" in (out / "report.html").read_text()) != is_named
    config = Model(out / "model").config
    assert ("seq2seq" in config.features, config.search.beam) == (is_named, 7 if is_named else 60)


@pytest.mark.parametrize(
    ("keys", "message"),
    [("preset: best", "needs text"), ("  monolingual: dev.en", "add seq2seq")],
)
def test_back_translation_without_a_use_is_refused(experiment, keys, message):
    edit(experiment, "tuning:", f"{keys}\nback_translation: true\ntuning:")
    with pytest.raises(UserError, match=f"line 7: .*{message}"):
        smt.run(experiment)
