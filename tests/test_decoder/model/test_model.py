import shutil
import subprocess
import sys

import pytest

import smt
from decoder import Decoder, UserError
from decoder.files.atomic import write_text, writing, writing_folder
from decoder.model.folder import Model

SENTENCE = "la kato ruĝa la muso vidas ."


def test_a_model_can_be_moved(model, tmp_path):
    before = smt.Translator(model).translate([SENTENCE])
    moved = shutil.move(model, tmp_path / "elsewhere")
    assert smt.Translator(moved).translate([SENTENCE]) == before == ["the red cat sees the mouse ."]


@pytest.mark.slow
def test_a_feature_replaces_the_one_of_its_name(toy, model):
    old_files = Model(model).folder_of("lm")
    smt.train_lm(toy / "train.en", order=2, model=model)
    smt.add(model, toy / "lm.arpa", name="second")
    assert list(Model(model).weights)[-2:] == ["lm", "second"]
    assert not old_files.exists()
    with pytest.raises(UserError, match="standard feature"):
        smt.add(model, toy / "lm.arpa", name="distortion")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 2", "format: 99", "version 99.*upgrade"),
        ("beam:", "bean:", r"line \d+: unknown key 'search.bean'; did you mean 'beam'"),
        ("type: ngram", "type: os.system", r"line \d+: no feature named 'os.system'"),
        ("[-0.2]", "[-0.2, 1]", "'word_penalty' needs 1 weights"),
        ("[-0.2]", "[.nan]", "finite"),
    ],
)
def test_a_mistaken_model_file_is_refused(model, old, new, message):
    path = model / "model.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        Decoder(model)


def test_a_table_that_is_cut_short_is_refused(model):
    path = model / "phrases/entries.npy"
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UserError, match=r"entries\.npy is cut short"):
        Decoder(model)


def test_an_interrupted_write_leaves_the_old_contents(tmp_path, model):
    write_text(tmp_path / "file", "old")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "file") as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), writing_folder(model, "model.yaml"):
        raise KeyboardInterrupt
    assert (tmp_path / "file").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "model"]
    assert "cat" in Decoder(model).decode([["kato"]])[0][0].words


def test_a_folder_of_other_things_is_never_replaced(toy, tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(UserError, match="holds something else"):
        smt.extract(toy / "train.eo", toy / "train.en", toy / "links", tmp_path)
    assert (tmp_path / "thesis.tex").exists()


def test_replacing_a_model_drops_its_tables_and_keeps_other_files(toy, model):
    (model / "notes.txt").write_text("mine")
    smt.extract(toy / "train.eo", toy / "train.en", toy / "links", model)
    assert sorted(path.name for path in model.iterdir()) == ["model.yaml", "notes.txt", "phrases"]


@pytest.mark.slow
def test_a_system_without_networks_never_imports_torch(toy):
    program = (
        f"import smt, sys; smt.Translator({str(toy / 'model')!r}).translate(['la']); "
        "smt.run; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
