"""The file operations that change a model or copy it.

A change is written in full to a *stage*, a scratch folder inside the model, and synced to the disk.
Only renames follow, and the rename of `model.yaml` is the one that changes the model.
"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from decoder.files.locks import locked
from decoder.files.manifest import MANIFEST_FILE, Manifest, inventory
from decoder.files.replacing import (
    Outgoing,
    copy_checked,
    link_or_copy,
    names_in,
    replace_folder,
    sync,
    sync_tree,
)
from decoder.model.config import CONFIG_FILE, ModelConfig
from decoder.model.config_file import write_config
from decoder.model.ownership import PREVIOUS_FILE, paths_in, unused_files
from decoder.model.parts import tied


def stage_part(name: str, files: Path, stage: Path) -> str:
    """Copy the folder `files` to the stage and seal it. Return the path that the part will have."""
    draft = stage / name
    manifest = copy_checked(files, draft)
    manifest.save(draft)
    part = draft.rename(stage / f"{name}-{manifest.identity[:8]}")
    return part.name


def switch(
    folder: Path, config: ModelConfig, stage: Path, paths: Sequence[str], *, keep_previous: bool
) -> ModelConfig:
    """Make `config` and the staged `paths` the model, and delete the parts that fall out of use."""
    config = tied(tied(config, stage, rewritten=paths), folder)
    write_config(config, stage / CONFIG_FILE, earlier=folder / CONFIG_FILE)
    shutil.copymode(folder / CONFIG_FILE, stage / CONFIG_FILE)
    if keep_previous:
        shutil.copy(folder / CONFIG_FILE, stage / PREVIOUS_FILE)
    sync_tree(stage)
    once_used = paths_in(folder)
    with locked(folder):
        for path in paths:
            _place(stage / path, folder / path)
        if keep_previous:
            (stage / PREVIOUS_FILE).replace(folder / PREVIOUS_FILE)
        (stage / CONFIG_FILE).replace(folder / CONFIG_FILE)
    sync(folder)
    # No reader opens these files any more, and those that have mapped them keep them.
    for path in once_used - paths_in(folder):
        _delete(unused_files(folder, path), folder)
    return config


def _place(staged: Path, part: Path) -> None:
    """A part is named by its content, so a folder of that name is the same part, or was once."""
    found = inventory(part)
    if not found.intact or found.changed or found.missing or not _is_same_part(staged, part):
        replace_folder(staged, part, Outgoing(set(found.intact), set(found.changed)))


def _is_same_part(first: Path, second: Path) -> bool:
    return Manifest.read(first) == Manifest.read(second)


def _delete(files: list[Path], model: Path) -> None:
    """Delete the files, and the folders that are empty without them."""
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in file.relative_to(model).parents[:-1]:
                (model / parent).rmdir()


def copy_parts(config: ModelConfig, folder: Path, draft: Path) -> ModelConfig:
    """Link the parts of the model in `folder` into `draft`, and return the copy's configuration.

    A path that was set by hand may lead anywhere. In the copy, every part is a subfolder.
    """
    moved: dict[str | None, str] = {}
    for path in config.paths:
        part = (folder / path).resolve()
        name = path if Path(path).name == path != ".." else f"part{len(moved)}-{part.name}"
        moved[path] = name
        manifest = Manifest.read(part)
        (draft / name).mkdir()
        for file in [*manifest.files, MANIFEST_FILE] if manifest else _files_in(part):
            (draft / name / file).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy((part / file).resolve(), draft / name / file)
    features = {
        name: entry.changed(path=moved.get(entry.path), scores=moved.get(entry.scores))
        for name, entry in config.features.items()
    }
    combiner = config.combiner
    return config.changed(
        features=features,
        text=config.text.changed(path=moved.get(config.text.path)),
        calibration=moved.get(config.calibration),
        unknown_words=moved.get(config.unknown_words),
        combiner=None if combiner == "linear" else combiner.changed(path=moved[combiner.path]),
    )


def _files_in(folder: Path) -> list[str]:
    return [name for name in names_in(folder) if (folder / name).is_file()]
