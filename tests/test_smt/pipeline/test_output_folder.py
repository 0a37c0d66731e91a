"""Running an experiment again replaces only what an earlier run wrote."""

import shutil

import pytest
from support.folders import add_users_files, as_first_release_run, contents
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder import UserError
from decoder.model.folder import Model
from decoder.model.parts import check_parts

pytestmark = pytest.mark.slow

QUICK = EXPERIMENT.replace("rounds: 2, nbest: 20", "rounds: 1, nbest: 5") + "tokenizer: none\n"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-run")
    write_toy_corpus(folder)
    (folder / "experiment.yaml").write_text(QUICK)
    smt.run(folder / "experiment.yaml", threads=1)
    return folder


@pytest.fixture
def out(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "copy") / "out"


def run(out, more=""):
    (out.parent / "experiment.yaml").write_text(QUICK + more)
    return smt.run(out.parent / "experiment.yaml", threads=1)


def append(path, text="# mine\n"):
    path.write_text(path.read_text() + text)


def assert_refused(out, message, more=""):
    before = contents(out)
    with pytest.raises(UserError, match=message):
        run(out, more)
    assert contents(out) == before


CHANGES = {
    "train": lambda out: smt.train_lm(out.parent / "dev.en", model=out / "model", name="second"),
    "tune": lambda out: Model(out / "model").set_weights({"lm": [0.3]}),
    "hand": lambda out: append(out / "model/model.yaml"),
}


@pytest.mark.parametrize("is_first_release", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_model_is_never_replaced(out, change, is_first_release):
    if is_first_release:
        as_first_release_run(out)
    CHANGES[change](out)
    assert_refused(out, "model is not as 'smt run' left it.*move that folder away")


def test_the_advice_to_move_a_changed_model_away_works(out):
    before = contents(out / "model")
    CHANGES["train"](out)
    shutil.move(out / "model", out / "mine")
    assert all(step["reused"] for step in run(out)["steps"].values())
    assert contents(out / "model") == before
    assert "second" in Model(out / "mine").weights


@pytest.mark.parametrize("name", ["test.out", "results.json", "report.html"])
def test_an_edited_result_is_never_replaced(out, name):
    append(out / name)
    assert_refused(out, f"{name} has been changed")


def test_the_users_files_stay_where_they_are(out):
    shutil.copytree(out / "model", out / "baseline")
    names = ["baseline/NOTES.txt", "model/phrases/NOTES.txt", "model/learnt.jsonl", "steps/lm/a"]
    mine, baseline = add_users_files(out, names), contents(out / "baseline")
    journal = (out / "model/learnt.jsonl").stat()
    assert not run(out, "lm: {order: 2}")["steps"]["lm"]["reused"]
    assert mine.items() <= contents(out).items()
    assert contents(out / "baseline") == baseline
    assert (out / "model/learnt.jsonl").stat().st_ino == journal.st_ino
    assert len(list(out.glob("model/lm-*"))) == 1


def test_a_baseline_that_is_no_longer_made_goes_unless_the_user_has_touched_it(out, test_plugins):
    run(out, "features: [spans]")
    notes = add_users_files(out, ["baseline/NOTES.txt"])
    before = contents(out / "baseline")
    run(out)
    assert contents(out / "baseline") == before
    (out / next(iter(notes))).unlink()
    run(out)
    assert not (out / "baseline").exists()


@pytest.mark.parametrize(
    "name", ["steps/prepare/a.txt", "steps/align.json", "model/model.yaml", "report.html"]
)
def test_a_folder_of_the_users_is_refused_whatever_its_entries_are_called(out, name):
    shutil.rmtree(out)
    add_users_files(out, [name])
    assert_refused(out, "is not from 'smt run'")


@pytest.mark.parametrize("name", ["test.out", "steps/prepare/test.reference1"])
def test_an_output_is_refused_as_an_input(out, name):
    (out.parent / "test.en").unlink()
    (out.parent / "test.en").symlink_to(out / name)
    assert_refused(out, "named twice|is an input")


def test_an_edited_file_of_a_step_is_kept_and_made_again(out):
    links = out / "steps/align/links.txt"
    original = links.read_text()
    edited = original.replace("0-0", "0-1", 1)
    links.write_text(edited)
    run(out)
    assert (links.read_text(), (out / "steps/align.old/links.txt").read_text()) == (
        original,
        edited,
    )


def test_running_again_repairs_a_table_that_the_model_shares_with_the_steps(out):
    shutil.rmtree(out / "steps")
    run(out)
    before = contents(out / "model")
    (out / "model/phrases/entries.npy").write_bytes(b"damaged")
    (out / "model/model.yaml").unlink()
    run(out)
    assert contents(out / "model") == before


def test_an_output_of_the_first_release_is_run_again_and_kept(out):
    as_first_release_run(out)
    mine = add_users_files(out, ["model/NOTES.txt"])
    append(out / "report.html")
    before = contents(out)
    run(out, "lm: {order: 2}")
    check_parts(Model(out / "model").config, out / "model", thorough=True)
    assert mine.items() <= contents(out).items()
    assert (out / "steps/results.old/report.html").read_bytes() == before["report.html"]
    assert (out / "model.old/model.yaml").read_bytes() == before["model/model.yaml"]
    assert smt.Translator(out / "model.old").translate(["kato"]) == ["cat"]
