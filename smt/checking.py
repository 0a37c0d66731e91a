"""Verifying every file of a model, a sub-model, a saved aligner or a prepared corpus."""

import logging
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from decoder.base.errors import UserError
from decoder.base.runtime import Runtime
from decoder.features.loading import load_feature
from decoder.features.stored_scores import open_scores
from decoder.files import manifest
from decoder.files.fingerprint import fingerprint
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.files.yaml_file import YamlFile
from decoder.model.config import CONFIG_FILE, NGRAM_TYPE, READERS, ModelConfig
from decoder.model.config_file import is_as_written
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel
from decoder.model.ownership import PREVIOUS_FILE
from decoder.model.parts import check_part, remedy_for
from decoder.model.phrase_table import PhraseTable
from smt.alignment import word_aligner
from smt.corpus import preparing
from smt.submodels import adding
from smt.submodels.description import DESCRIPTION_FILE, describe
from smt.translating.memory.learnt.journal import Journal
from smt.translating.translator import Translator

logger = logging.getLogger(__name__)

# Before there were manifests, most parts were named after a hash of their files. Eight decimal
# digits are more likely a date that the user chose.
_HASHED_NAME = re.compile(r".+-(?!\d{8})([0-9a-f]{8})")
_STORED_SUFFIXES = (".npy", ".json", ".yaml", ".safetensors", ".spm", ".model", ".binary")
_RUNTIME = Runtime(device="cpu")


def check(model: StrPath) -> None:
    """Read every file, and raise a `UserError` that names a file of each damaged part.

    `model` may also be the folder of a sub-model, a saved aligner or a prepared corpus.
    """
    folder = Path(model)
    with unchanged(folder):
        if (folder / CONFIG_FILE).exists():
            unsealed = _check_model(Model(folder))
        else:
            unsealed = [] if _check_single_folder(folder) else [folder]
    if unsealed:
        logger.warning(
            "No checksums are stored for %s; only the structure was checked there",
            ", ".join(map(str, unsealed)),
        )


def _check_model(model: Model) -> list[Path]:
    """Returns the parts that have no checksums."""
    folder = model.folder
    unsealed: list[str] = []

    def check_checksums(path: str) -> None:
        if not check_part(model.config, folder, path, thorough=True):
            unsealed.append(path)

    _check_each(partial(check_checksums, path) for path in sorted(model.paths))
    if (folder / PREVIOUS_FILE).exists():
        _check_parts_before_tuning(model)
    # The structure comes before the hashes, because it can show which file of a part is at fault.
    _check_structure(model)
    if is_as_written(folder / CONFIG_FILE) is False:
        logger.warning(
            "%s is valid, but has changed; unless you edited the file, restore it from a copy",
            folder / CONFIG_FILE,
        )
    return [
        folder / path for path in unsealed if not _check_hashed_name(model.config, folder, path)
    ]


def _check_parts_before_tuning(model: Model) -> None:
    """A damaged part that has since been replaced does the model no harm, so it only warns."""
    file = model.folder / PREVIOUS_FILE
    previous = YamlFile(file).parse(READERS)
    for path in sorted(set(previous.paths) - set(model.paths)):
        try:
            check_part(previous, model.folder, path, thorough=True)
        except manifest.DamageError:
            logger.warning(
                "%s is damaged. The model no longer uses it, but %s cannot undo the tuning",
                model.folder / path,
                file,
            )


def _check_hashed_name(config: ModelConfig, folder: Path, path: str) -> bool:
    """Compare a part with the hash in its name. Returns whether the name has such a hash."""
    named = _HASHED_NAME.fullmatch(path)
    # Pruning used to write new scores under the old name.
    if not named or any(entry.scores == path for entry in config.features.values()):
        return False
    files = sorted(filter(Path.is_file, (folder / path).rglob("*")))
    without_notes = [
        file for file in files if file.suffix in _STORED_SUFFIXES and file.name[0] != "."
    ]
    if not any(fingerprint(*some).startswith(named[1]) for some in (without_notes, files)):
        raise manifest.DamageError(
            f"{folder / path} no longer has the hash in its name, so one of "
            f"{', '.join(file.name for file in without_notes)} was altered or added; "
            f"{remedy_for(config, folder, path)}"
        )
    return True


def _check_each(checks: Iterable[Callable[[], None]]) -> None:
    """Run all the checks, so that one error can list all the damage."""
    errors = []
    for run in checks:
        try:
            run()
        except UserError as error:
            errors.append(error)
    if len(errors) > 1:
        raise manifest.DamageError(
            "\n  ".join([f"{len(errors)} parts are damaged:", *map(str, errors)])
        )
    if errors:
        raise errors[0]


def _check_structure(model: Model) -> None:
    table = PhraseTable.open(model.table_folder)
    table.verify()
    for name, entry in model.config.features.items():
        if entry.type == NGRAM_TYPE:
            NgramModel.open(model.folder_of(name)).verify()
        if entry.scores:
            open_scores(model, name, table).verify()
        if entry.is_stored:
            load_feature(model, name, _RUNTIME)
    Journal(model.folder).verify()
    # A translator opens every other part.
    Translator(model.folder, threads=1, device="cpu")


def _check_single_folder(folder: Path) -> bool:
    """Returns whether the folder has checksums."""
    is_sealed = manifest.check(folder, thorough=True) is not None
    if (folder / DESCRIPTION_FILE).is_file():
        adding.load_submodel(describe(folder), folder, _RUNTIME)
    elif (folder / word_aligner.DESCRIPTION_FILE).is_file():
        word_aligner.WordAligner(folder, threads=1, device="cpu").align(["a"], ["a"])
    elif not (is_sealed or (folder / preparing.DESCRIPTION_FILE).is_file()):
        Model(folder)  # This raises the error for a folder that is no model.
    return is_sealed
