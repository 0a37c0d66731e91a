"""The ties between `model.yaml` and the folders that it names, which are the model's parts.

The last key of `model.yaml`, `parts`, gives the identity of each part's manifest. A part of another
model has another identity, even though the part is whole.
"""

from collections.abc import Collection
from pathlib import Path

from decoder.files.manifest import MANIFEST_FILE, DamageError, Manifest, seal
from decoder.model.config import (
    CONFIG_FILE,
    MEMORY_TYPE,
    PREORDERING_TYPE,
    TIED_VERSION,
    ModelConfig,
)

_BUILT_WITH_THE_MODEL = ("phrase_table", MEMORY_TYPE, PREORDERING_TYPE)


def tied(config: ModelConfig, folder: Path, rewritten: Collection[str] = ()) -> ModelConfig:
    """The configuration with the identities of the parts that are new or were `rewritten`.

    Every other part keeps the identity that is on record, so that damage to it is still noticed.
    """
    identities = {}
    for path in config.paths:
        if config.parts and path in config.parts and path not in rewritten:
            identities[path] = config.parts[path]
        elif manifest := Manifest.read(folder / path):
            identities[path] = manifest.identity
    return config.changed(format=TIED_VERSION, parts=identities)


def sealed(config: ModelConfig, draft: Path) -> ModelConfig:
    """Seal the parts of a new model that have no manifest yet, and tie all the parts."""
    for path in config.paths:
        if not (draft / path / MANIFEST_FILE).exists():
            seal(draft / path)
    return tied(config, draft, rewritten=config.paths)


def check_parts(config: ModelConfig, folder: Path, *, thorough: bool = False) -> None:
    for path in config.paths:
        check_part(config, folder, path, thorough=thorough)


def check_part(
    config: ModelConfig, folder: Path, path: str, *, thorough: bool = False
) -> Manifest | None:
    """Raise `DamageError` unless the part is whole and is the part that `model.yaml` expects."""
    part, remedy = folder / path, remedy_for(config, folder, path)
    if not part.is_dir():
        raise DamageError(f"{part} is missing, though {folder / CONFIG_FILE} names it; {remedy}")
    expected, manifest = (config.parts or {}).get(path), Manifest.read(part, remedy)
    if expected and not manifest:
        raise DamageError(f"{part / MANIFEST_FILE} is missing; {remedy}")
    if expected and manifest and manifest.identity != expected:
        raise DamageError(
            f"{part / MANIFEST_FILE} and {folder / CONFIG_FILE} belong to different models; "
            f"{remedy}; if you replaced the folder on purpose, delete '{path}' under 'parts'"
        )
    if manifest:
        manifest.check(part, thorough=thorough, remedy=remedy)
    return manifest


def remedy_for(config: ModelConfig, folder: Path, path: str) -> str:
    restore = "restore the model from a copy"
    for name, entry in config.features.items():
        if path == entry.scores:
            network = folder / str(entry.path)
            return f"{restore}, or run 'smt add {folder} {network} --name {name}'"
        if path == entry.path and entry.type not in _BUILT_WITH_THE_MODEL:
            return f"{restore}, or train or add '{name}' again with --name {name}"
    if path == config.text.path:
        return f"{restore}, or add the prepared corpus again with 'smt add'"
    if path == config.calibration:
        return (
            f"{restore}, or delete the key 'calibration' in {CONFIG_FILE} and run 'smt calibrate'"
        )
    if config.combiner != "linear" and path == config.combiner.path:
        return f"{restore}, or write 'combiner: linear' in {CONFIG_FILE} and tune again"
    return f"{restore}, or build the model again"
