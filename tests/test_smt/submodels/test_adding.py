"""Adding a part verifies it first, repairs a damaged part, and deletes nothing of the user's."""

import shutil

import pytest
from support.folders import add_users_files, as_first_release, contents, strip_manifests
from support.random_system import add_plugin

import smt
from decoder import UserError
from decoder.model.folder import Model
from decoder.model.parts import check_parts

pytestmark = pytest.mark.slow


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def assert_whole(model):
    check_parts(Model(model).config, model, thorough=True)
    assert "cat" in smt.Translator(model, threads=1).translate(["kato"])[0].split()


@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_damaged_sub_model_is_refused_and_nothing_changes(model, tmp_path, has_manifest):
    part = shutil.copytree(Model(model).folder_of("lm"), tmp_path / "part")
    if not has_manifest:
        strip_manifests(part)
    cut(part / "next_states.npy")
    before = contents(model)
    with pytest.raises(UserError, match=r"part/next_states\.npy"):
        smt.add(model, part)
    assert contents(model) == before


@pytest.mark.parametrize("has_manifest", [True, False])
def test_damaged_text_processing_is_refused(toy, model, tmp_path, has_manifest):
    smt.prepare([toy / "dev.eo", toy / "dev.en"], tmp_path / "prepared")
    if not has_manifest:
        strip_manifests(tmp_path / "prepared")
    cut(tmp_path / "prepared/text/target.json")
    before = contents(model)
    with pytest.raises(UserError, match=r"text/target\.json"):
        smt.add(model, tmp_path / "prepared")
    assert contents(model) == before


@pytest.mark.parametrize("is_first_release", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda part: (part / "format.json").unlink(),
        lambda part: cut(part / "format.json"),
        lambda part: cut(part / "next_states.npy"),
        shutil.rmtree,
    ],
)
def test_training_again_repairs_a_part_and_keeps_its_weight(toy, model, damage, is_first_release):
    Model(model).set_weights({"lm": [0.3]})
    if is_first_release:
        as_first_release(model)
    damage(Model(model).folder_of("lm"))
    with pytest.raises(UserError):
        smt.Translator(model)
    smt.train_lm(toy / "train.en", model=model, threads=1)
    assert_whole(model)
    assert Model(model).weights["lm"] == [0.3]


def test_the_advised_command_repairs_stored_scores(model, test_plugins):
    add_plugin(model.parent, "pairs")
    opened = Model(model)
    cut(model / opened.config.features["pairs"].scores / "scores.npy")
    with pytest.raises(UserError):
        smt.Translator(model)
    smt.add(model, opened.folder_of("pairs"), name="pairs")
    assert_whole(model)


def test_a_replaced_part_leaves_the_users_files(toy, model):
    part = Model(model).folder_of("lm")
    notes = add_users_files(part, ["NOTES.txt"])
    smt.train_lm(toy / "dev.en", model=model, threads=1)
    assert contents(part) == notes


def test_a_part_of_the_first_release_is_deleted_only_if_it_is_unchanged(toy, model, tmp_path):
    as_first_release(model)
    touched, name = shutil.copytree(model, tmp_path / "touched"), Model(model).folder_of("lm").name
    add_users_files(touched / name, ["NOTES.txt"])
    before = contents(touched / name)
    for folder in (model, touched):
        smt.train_lm(toy / "dev.en", model=folder, threads=1)
    assert not (model / name).exists()
    assert contents(touched / name) == before


def test_a_part_that_the_user_placed_is_never_deleted(toy, model):
    part, config = Model(model).folder_of("lm"), model / "model.yaml"
    config.write_text(config.read_text().replace(part.name, "my-model"))
    before = contents(part.rename(model / "my-model"))
    smt.train_lm(toy / "dev.en", model=model, threads=1)
    assert contents(model / "my-model") == before


def test_a_part_of_a_model_is_no_output_for_training(toy, model, test_plugins):
    with pytest.raises(UserError, match="is a part of the model"):
        smt.train("spans", target=toy / "dev.en", output=Model(model).folder_of("lm"))
