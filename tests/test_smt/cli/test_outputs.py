"""An output that is an input, or that holds something of the user's, is refused."""

import shutil

import pytest
from support.folders import add_users_files, as_first_release, contents, strip_manifests
from support.in_process import run_smt

pytestmark = pytest.mark.slow

FILE_COMMANDS = [
    "draw train.eo train.en links -o {}",
    "align train.eo train.en -o {}",
    "align train.eo train.en --confidence {}",
    "align train.eo train.en --scores {}",
    "align train.eo train.en --dictionary {}",
    "train lm --target train.en -o {}",
]
# Each command, and a file of its output that a user may edit.
FOLDER_COMMANDS = {
    "prepare dev.eo dev.en -o out": "source.txt",
    "align dev.eo dev.en --save-model out": "aligner.yaml",
    "train spans --target dev.en -o out": "submodel.yaml",
    "extract train.eo train.en links -o out": "model.yaml",
    "prune model --by top-k -o out": "model.yaml",
    "export model -o out": "moses.ini",
}


@pytest.fixture
def folder(toy, tmp_path, test_plugins):
    return shutil.copytree(toy, tmp_path / "work")


def refusal(folder, command):
    before = contents(folder)
    message = run_smt(folder, *command.split(), fails=True)
    assert contents(folder) == before
    return message


def test_a_picture_never_replaces_its_links(folder):
    assert "links is named twice" in refusal(folder, FILE_COMMANDS[0].format("links"))


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_file_replaces_only_an_earlier_result(folder, command):
    (folder / "symbolic").symlink_to("train.en")
    (folder / "hard").hardlink_to(folder / "train.en")
    for name in ("train.en", "model/../train.en", "symbolic", "hard"):
        assert "named twice" in refusal(folder, command.format(name))
    for name in ("test.en", "model/model.yaml"):
        assert "holds something other than" in refusal(folder, command.format(name))


@pytest.mark.parametrize(
    "command",
    [
        "draw train.eo train.en links -o picture",
        "draw train.eo train.en links -o picture.svg",
        "align dev.eo dev.en -o a.gz --confidence b --scores c --dictionary d",
        "align dev.eo dev.en --dictionary d.csv",
        "train lm --target dev.en -o lm.gz",
    ],
)
def test_a_command_replaces_its_earlier_result(folder, command):
    before = contents(folder)
    run_smt(folder, *command.split())
    new = contents(folder).keys() - before.keys()
    inodes = {name: (folder / name).stat().st_ino for name in new}
    for name in new:
        (folder / f"{name}.link").hardlink_to(folder / name)
    run_smt(folder, *command.split())
    assert new
    assert all((folder / name).stat().st_ino != inodes[name] for name in new)


@pytest.mark.parametrize(("command", "editable"), FOLDER_COMMANDS.items())
def test_a_folder_keeps_the_users_files_and_edits(folder, command, editable):
    run_smt(folder, *command.split())
    add_users_files(folder / "out", ["NOTES.txt", "phrases/NOTES.txt", "text/my/NOTES.txt"])
    (folder / "out/empty").mkdir()
    (folder / "out/link").symlink_to("../model")
    before = contents(folder)
    run_smt(folder, *command.split())
    assert contents(folder) == before
    assert (folder / "out/empty").is_dir()
    assert (folder / "out/link").is_symlink()
    with (folder / "out" / editable).open("a") as file:
        file.write("# mine\n")
    assert f"out/{editable} has been" in refusal(folder, command)


@pytest.mark.parametrize("command", FOLDER_COMMANDS)
def test_a_folder_of_the_users_is_refused(folder, command):
    add_users_files(folder / "out", ["model.yaml", "phrases/entries.npy", "source.txt"])
    assert "holds something else" in refusal(folder, command)


def test_a_prepared_corpus_is_not_prepared_over_itself(folder):
    run_smt(folder, "prepare", "dev.eo", "dev.en", "-o", "out")
    assert "is an input" in refusal(folder, "prepare out/source.txt out/target.txt -o out")


def test_folders_of_the_first_release_are_replaced_without_loss(folder):
    run_smt(folder, "prepare", "dev.eo", "dev.en", "-o", "out")
    strip_manifests(folder / "out")
    (folder / "out/source.txt").write_text("corrected by hand\n")
    run_smt(folder, "prepare", "dev.eo", "dev.en", "-o", "out")
    assert contents(folder / "out.old") == {"source.txt": b"corrected by hand\n"}

    as_first_release(folder / "model")
    before = contents(folder / "model")
    run_smt(folder, "extract", "train.eo", "train.en", "links", "-o", "model")
    assert contents(folder / "model.old") == before
