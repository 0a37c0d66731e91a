"""`smt check`, and the changes to a folder that are not damage."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.damage import files_of, holding, unseal
from support.in_process import run_smt
from support.toy_corpus import toy_lines

import smt
from decoder import UserError
from decoder.model.folder import Model
from smt.translating.memory.learnt.journal import Journal

RELEASED = Path(__file__).parents[1] / "stored/format-1"


def test_the_command_lists_every_damaged_part(model):
    assert run_smt(model.parent, "check", "model") == "model is whole\n"
    (states,) = model.glob("lm-*/states.npy")
    states.unlink()
    (model / "phrases/entries.npy").write_bytes(b"")
    assert run_smt(model.parent, "check", "model", fails=True) == "error: 2 parts are damaged:"
    with pytest.raises(UserError, match=r"states\.npy is missing.*\n.*entries\.npy is cut short"):
        smt.check(model)


def test_notes_and_edits_by_hand_are_not_damage(model, caplog):
    for folder in (model, model / "phrases"):
        (folder / "notes.txt").write_text("mine")
    path = model / "model.yaml"
    config, closing_comment = yaml.safe_load(path.read_text()), path.read_text().splitlines()[-1]
    del config["features"]["lm"], config["search"]
    config["features"]["distortion"]["weights"] = [0.5]
    path.write_text(f"# Without the LM.\n{yaml.safe_dump(config)}{closing_comment}\n")
    smt.check(model)
    assert "model.yaml is valid, but has changed" in caplog.text
    ((found,),) = smt.Translator(model).nbest(["kato"], 1)
    assert "cat" in found.words and "lm" not in found.features


def test_a_later_change_to_the_model_does_not_hide_damage(model):
    (model / "phrases/smt-manifest.json").unlink()
    Model(model).set_weights({"distortion": [0.5]})
    with pytest.raises(UserError, match=r"phrases/smt-manifest\.json is missing"):
        smt.check(model)


@pytest.mark.slow
@pytest.mark.parametrize("part", ["lm-*", "nnjm-*", "bilingual_embedding-s*", "text-*"])
def test_the_advised_repair_repairs(twins, whole, part, caplog):
    built, prepared, (folder,) = twins[0].parent, whole.parent / "prepared", whole.glob(part)
    smt.prepare([built / "eo", built / "en"], prepared, languages=("eo", "en"))
    max(files_of(folder), key=lambda path: path.stat().st_size).write_bytes(b"garbage")
    message = run_smt(whole.parent, "check", whole, fails=True)
    if "--name lm" in message:
        smt.train_lm(prepared / "target.txt", order=3, model=whole, name="lm")
    elif "--name nnjm" in message:
        smt.add(whole, built / "nnjm", name="nnjm")
    elif "prepared corpus" in message:
        smt.add(whole, prepared)
    else:
        run_smt(whole.parent, *message.split("'")[1].split()[1:])
    smt.check(whole)
    # The new LM has another order, so the damaged one is left for `before-tuning.yaml`.
    assert ("cannot undo the tuning" in caplog.text) == (part == "lm-*")


@pytest.mark.slow
def test_sub_models_aligners_and_prepared_corpora_are_checked(twins, tmp_path):
    smt.WordAligner.train(*toy_lines(20, seed=1), threads=1).save(tmp_path / "aligner")
    corpus = [twins[0].parent / language for language in ("eo", "en")]
    smt.prepare(corpus, tmp_path / "prepared", languages=("eo", "en"))
    for part in ("lm", "nnjm"):
        shutil.copytree(Model(twins[0]).folder_of(part), tmp_path / part)
    for folder in sorted(tmp_path.iterdir()):
        smt.check(folder)
        for path in files_of(folder):
            altered = path.read_bytes()[:-1] + b"\x01"
            with holding(path, altered), pytest.raises(UserError, match=str(path)):
                smt.check(folder)
    (tmp_path / "aligner/forward.jumps.npy").write_bytes(b"")
    with pytest.raises(UserError, match=r"forward\.jumps\.npy is cut short"):
        smt.WordAligner(tmp_path / "aligner")


@pytest.mark.slow
def test_every_byte_of_the_learnt_pairs_is_guarded(whole):
    journal = Journal(whole)
    text = journal.path.read_bytes()
    for place in range(len(text)):
        altered = text[:place] + bytes([text[place] ^ 1]) + text[place + 1 :]
        with holding(journal.path, altered), pytest.raises(UserError, match=str(journal.path)):
            journal.verify()
    with holding(journal.path, text[:-5]):  # A kill may leave this.
        journal.verify()


def test_a_folder_of_other_things_is_not_whole(tmp_path):
    with pytest.raises(UserError, match="is not a model folder"):
        smt.check(tmp_path)


@pytest.mark.parametrize("name", ["model", "nnjm", "aligners/hmm"])
def test_released_folders_pass_with_a_warning(name, caplog):
    smt.check(RELEASED / name)
    assert "only the structure was checked" in caplog.text


def test_a_released_part_is_compared_with_the_hash_in_its_name(tmp_path):
    model = shutil.copytree(RELEASED / "model", tmp_path / "model")
    (words,) = model.glob("nnjm-*/target-words.json")
    (words.parent / "notes.txt").write_text("mine")
    smt.check(model)
    words.write_bytes(words.read_bytes().replace(b'"cat"', b'"bat"'))
    with pytest.raises(UserError, match=r"no longer has the hash.*target-words\.json"):
        smt.check(model)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "file", "place", "value"),
    [
        (1, "phrases/targets.npy", 5, 10_000),
        (1, "phrases/targets.offsets.npy", 5, 0),
        (1, "phrases/first_source.npy", 5, 0),
        (1, "phrases/first_entry.npy", 5, 0),
        (1, "phrases/counts.npy", (5, 0), np.nan),
        (1, "lm-*/states.npy", (5, 3), 5),
        (1, "lm-*/transitions.npy", (-1, 3), 10**6),
        (2, "phrases/first_source.npy", 5, 0),
        (2, "phrases/link_patterns.npy", 0, 100),
        (2, "phrases/source_vocabulary.npy", 0, ord("z")),
        (2, "phrases/entries.npy", slice(-9, None), 0xFF),
        (2, "phrases/sources.npy", 0, 1),  # The first phrase shares a word with an earlier one.
        (2, "phrases/target_words.npy", 5, 10_000),
        (2, "phrases/reordering.npy", (-1, 1), np.nan),
        (2, "lm-*/states.npy", slice(50, 70), 0xFF),
        (2, "lm-*/next_states.npy", 5, 10**6),
        (2, "lm-*/unigrams.npy", (5, 0), 0),
    ],
)
def test_without_manifests_every_value_is_checked(models, tmp_path, version, file, place, value):
    model = models[version]
    unseal(model)
    (path,) = model.glob(file)
    array = np.load(path)
    array[place] = value
    np.save(path, array)
    with pytest.raises(UserError, match=str(path)):
        smt.check(model)
    with pytest.raises(UserError, match=str(path)):
        smt.export_moses(model, tmp_path / "moses")
    if "phrases" in file:
        with pytest.raises(UserError, match=str(path)):
            smt.prune(model, tmp_path / "small", by="top-k")
