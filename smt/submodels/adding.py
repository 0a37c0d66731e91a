"""Joining a sub-model to a model."""

import shutil
from pathlib import Path

from decoder.base.errors import UserError
from decoder.base.plugins import load_plugin
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.features.checked_calls import check_protocol
from decoder.features.kenlm_model import BINARY_FILE, is_kenlm_binary, load_kenlm
from decoder.features.protocols import Feature, PairFeature
from decoder.features.stored_scores import save_scores, score_table
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.files.manifest import MANIFEST_FILE, RESTORE, DamageError, Manifest, check
from decoder.files.scratch import scratch_folder
from decoder.model.config import NGRAM_TYPE, PREORDERING_TYPE, FeatureEntry, Mode
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel
from decoder.model.parts import check_part
from decoder.model.phrase_table import PhraseTable
from smt.corpus import preparing
from smt.display.progress_bars import tracked
from smt.submodels.description import DESCRIPTION_FILE, SubModel, describe
from smt.text.processing import TextProcessor

LM_NAME = "lm"
_LM_WEIGHT = 0.1


def add(
    model: StrPath,
    path: StrPath,
    *,
    name: str | None = None,
    mode: Mode | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
) -> None:
    """Join a sub-model, an ARPA file, a KenLM binary or a prepared corpus's text processing."""
    opened, path = Model(model), Path(path)
    if (path / preparing.DESCRIPTION_FILE).is_file():
        _check_text_processing(path)
        preparing.attach(opened, path)
    elif path.is_dir():
        join(opened, path, name, mode, Runtime(thread_count(threads), device))
    else:
        with scratch_folder(opened.folder) as scratch:
            store_lm(path, scratch, encoding)
            join(opened, scratch, name, mode)


def _check_text_processing(prepared: Path) -> None:
    """The corpus may have been edited, but the files that join the model must be whole."""
    manifest = Manifest.read(prepared)
    for name, record in manifest.files.items() if manifest else ():
        is_used = name == preparing.DESCRIPTION_FILE or name.startswith(f"{preparing.TEXT_FOLDER}/")
        if is_used and (fault := record.fault_of(prepared / name)):
            raise DamageError(f"{prepared / name} {fault}; delete it, and run 'smt prepare' again")
    TextProcessor.open(preparing.describe(prepared).tokenizer, prepared / preparing.TEXT_FOLDER)


def store_lm(path: Path, folder: Path, encoding: str = "utf-8") -> None:
    """Make `folder` a sub-model that holds an ARPA file or a KenLM binary."""
    if not is_kenlm_binary(path):
        NgramModel.from_arpa(path, encoding).save(folder)
        return describe_ngrams(folder)
    load_kenlm(path)
    shutil.copyfile(path, folder / BINARY_FILE)
    return SubModel(type="kenlm", name=LM_NAME, weights=[_LM_WEIGHT]).save(
        folder / DESCRIPTION_FILE
    )


def describe_ngrams(folder: Path) -> None:
    """Write the description that turns the folder of a compiled LM into a sub-model."""
    SubModel(type=NGRAM_TYPE, name=LM_NAME, weights=[_LM_WEIGHT]).save(folder / DESCRIPTION_FILE)


def join(
    model: Model,
    folder: Path,
    name: str | None = None,
    mode: Mode | None = None,
    runtime: Runtime | None = None,
) -> None:
    """Add the sub-model in `folder`. Unless it is whole and loads, the model stays as it is."""
    with unchanged(folder):
        on_purpose = f"if you edited the file on purpose, delete {folder / MANIFEST_FILE}"
        check(folder, thorough=True, remedy=f"{RESTORE}; {on_purpose}")
        submodel = describe(folder).changed(name=name, mode=mode)
        if submodel.type == NGRAM_TYPE and submodel.mode == "rescore":
            raise UserError("an n-gram LM is always scored in search; leave out the mode")
        if submodel.preordered and not model.name_of(PREORDERING_TYPE):
            raise UserError(
                f"{folder} was trained on preordered text, and {model.folder} does not preorder; "
                f"train it again with --model {model.folder}"
            )
        feature = load_submodel(submodel, folder, runtime or Runtime())
    entry = FeatureEntry(
        type=submodel.type,
        weights=submodel.weights,
        mode=submodel.mode,
        options=submodel.options,
        preordered=submodel.preordered,
    )
    name = submodel.name or submodel.type
    if not isinstance(feature, PairFeature) or submodel.mode == "rescore":
        return model.add_feature(name, entry, folder)
    with model.in_turn(), scratch_folder(model.folder) as scratch:
        if table_path := model.config.features[str(model.name_of("phrase_table"))].path:
            check_part(model.config, model.folder, table_path, thorough=True)
        table = PhraseTable.open(model.table_folder)
        scores = score_table(feature, table, (runtime or Runtime()).threads)
        save_scores(
            scratch, tracked("Scoring the phrase table", scores, len(table.stretches())), table
        )
        return model.add_feature(name, entry, folder, scratch)


def load_submodel(submodel: SubModel, folder: Path, runtime: Runtime) -> Feature | None:
    """Open the sub-model as a decoder will. An n-gram LM is not a plugin, and gives None."""
    feature: Feature | None = None
    if submodel.type == NGRAM_TYPE:
        NgramModel.open(folder).verify()
    else:
        feature = load_plugin("feature", submodel.type)(folder, submodel.options or {}, runtime)
        check_protocol(feature)
    expected = feature.score_count if feature is not None else 1
    if len(submodel.weights) != expected:
        raise UserError(
            f"{folder / DESCRIPTION_FILE}: '{submodel.type}' needs {expected} weights, "
            f"not {len(submodel.weights)}"
        )
    return feature
