"""A model folder: `model.yaml` and the files that it names."""

import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from decoder.base.errors import UserError
from decoder.files.lines import StrPath
from decoder.files.locks import taking_turn, unchanged
from decoder.files.replacing import replace_folder
from decoder.files.scratch import claimed, scratch_folder
from decoder.files.yaml_file import YamlFile
from decoder.model.changing import copy_parts, stage_part, switch
from decoder.model.config import CONFIG_FILE as CONFIG_FILE
from decoder.model.config import (
    PREORDERING_TYPE,
    READERS,
    STANDARD_TYPES,
    FeatureEntry,
    Mode,
    ModelConfig,
)
from decoder.model.config_file import write_config
from decoder.model.ownership import has_release_name, outgoing_model
from decoder.model.parts import check_parts, sealed

logger = logging.getLogger(__name__)

# The pairs that the model has learnt. `model.yaml` does not name this file.
JOURNAL_FILE = "learnt.jsonl"


class Model:
    """To open the parts too, hold `unchanged(folder)` from before the model is constructed."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        with unchanged(self.folder):
            self.config = self._read()

    def _read(self) -> ModelConfig:
        path = self.folder / CONFIG_FILE
        if not path.is_file():
            inner = self.folder / "model"
            remedy = f"did you mean {inner}?" if inner.is_dir() else "make one with 'smt run'"
            raise UserError(f"{self.folder} is not a model folder: no {CONFIG_FILE}; {remedy}")
        config = YamlFile(path).parse(READERS)
        types = [entry.type for entry in config.features.values()]
        if "phrase_table" not in types or any(types.count(kind) > 1 for kind in STANDARD_TYPES):
            raise UserError(
                f"{path}: a model needs a phrase_table, "
                f"and at most one each of {', '.join(STANDARD_TYPES)}"
            )
        return config

    def place_of(self, feature: str) -> str:
        return YamlFile(self.folder / CONFIG_FILE).place(["features", feature])

    def folder_of(self, feature: str) -> Path:
        return self.folder / (self.config.features[feature].path or "")

    @property
    def table_folder(self) -> Path:
        return self.folder_of(str(self.name_of("phrase_table")))

    def name_of(self, standard_type: str) -> str | None:
        entries = self.config.features.items()
        return next((name for name, entry in entries if entry.type == standard_type), None)

    @property
    def weights(self) -> dict[str, list[float]]:
        return {name: entry.weights for name, entry in self.config.features.items()}

    @property
    def search_weights(self) -> dict[str, list[float]]:
        entries = self.config.features.items()
        return {name: entry.search_weights or entry.weights for name, entry in entries}

    @property
    def paths(self) -> list[str]:
        return self.config.paths

    @property
    def combiner_mode(self) -> Mode:
        return "rescore" if self.config.combiner == "linear" else self.config.combiner.mode

    def set_weights(
        self,
        weights: Mapping[str, Sequence[float]],
        combiner: Path | None = None,
        mode: Mode = "rescore",
        search_weights: Mapping[str, list[float]] | None = None,
        calibration: Path | None = None,
    ) -> None:
        """Store tuned weights, and keep the previous configuration as `before-tuning.yaml`.

        `combiner` is the folder of a trained neural combiner. Without it, the model is linear.
        `calibration` is the folder of the confidences that fit these weights.
        """
        given = {"combiner": combiner, "calibration": calibration}
        parts = {name: files for name, files in given.items() if files}

        def retuned(config: ModelConfig, *new_paths: str) -> ModelConfig:
            paths = dict(zip(parts, new_paths, strict=True))
            features = {
                name: entry.changed(weights=weights.get(name)).model_copy(
                    update={"search_weights": (search_weights or {}).get(name)}
                )
                for name, entry in config.features.items()
            }
            chosen = {"mode": mode, "path": paths["combiner"]} if combiner else "linear"
            return config.changed(
                features=features, combiner=chosen, calibration=paths.get("calibration")
            )

        self._change(retuned, parts, keep_previous=True)

    def add_feature(
        self, name: str, entry: FeatureEntry, files: Path, scores: Path | None = None
    ) -> None:
        """Copy a feature's folder and stored scores in, replacing any feature of the same name.

        If the model has this very feature already, its files are repaired and its tuning is kept.
        """
        ModelConfig.parse({"features": {name: entry}})

        def added(config: ModelConfig, path: str, scores_path: str | None = None) -> ModelConfig:
            present, new = config.features.get(name), entry.changed(path=path, scores=scores_path)
            if present and present.type in (*STANDARD_TYPES, PREORDERING_TYPE):
                raise UserError(
                    f"'{name}' is a standard feature of {self.folder}; use another --name"
                )
            if present and _is_same_feature(present, new, files):
                new = new.changed(weights=present.weights, search_weights=present.search_weights)
                return config.changed(features={**config.features, name: new})
            if config.combiner != "linear":
                logger.warning(
                    "The neural combiner does not know '%s', so the model is linear now; "
                    "tune it again with --combiner neural",
                    name,
                )
            return config.changed(features={**config.features, name: new}, combiner="linear")

        self._change(added, {name: files, **({f"{name}-scores": scores} if scores else {})})

    def update_with_files(
        self, name: str, files: Path, change: Callable[[ModelConfig, str], ModelConfig]
    ) -> None:
        """Copy `files` into a new subfolder, then apply `change`, which is given that path."""
        self._change(change, {name: files})

    def update(self, change: Callable[[ModelConfig], ModelConfig]) -> None:
        self._change(change, {})

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Keep other commands from changing the model, and catch up with what they have done."""
        with taking_turn(self.folder):
            self.config = self._read()
            yield

    def _change(
        self,
        change: Callable[..., ModelConfig],
        new_parts: Mapping[str, Path],
        *,
        keep_previous: bool = False,
    ) -> None:
        """`change` is given the configuration, and then the path that each new part will have."""
        with self.in_turn(), scratch_folder(self.folder) as stage:
            paths = [stage_part(name, files, stage) for name, files in new_parts.items()]
            config = change(self._read(), *paths)
            self.config = switch(self.folder, config, stage, paths, keep_previous=keep_previous)

    @contextmanager
    def copying_to(self, folder: StrPath, *, was_model: bool = False) -> Iterator["Model"]:
        """Yield a copy of the model to change. The copy appears at `folder` on success."""
        with writing_model(folder, was_model=was_model) as draft:
            with unchanged(self.folder):
                copy = self.copy_into(draft)
            yield copy

    def copy_into(self, draft: Path) -> "Model":
        """Fill an empty folder with a copy of the model. The tables are linked, not copied."""
        config = self._read()
        check_parts(config, self.folder)
        write_config(sealed(copy_parts(config, self.folder, draft), draft), draft / CONFIG_FILE)
        if (self.folder / JOURNAL_FILE).is_file():
            shutil.copyfile(self.folder / JOURNAL_FILE, draft / JOURNAL_FILE)
        return Model(draft)


def _is_same_feature(present: FeatureEntry, new: FeatureEntry, files: Path) -> bool:
    def kind(entry: FeatureEntry) -> object:
        return entry.type, entry.mode, entry.options, entry.preordered, len(entry.weights)

    return kind(present) == kind(new) and (
        present.path == new.path or has_release_name(present.path or "", files)
    )


@contextmanager
def writing_model(
    folder: StrPath, inputs: Iterable[StrPath | None] = (), *, was_model: bool = False
) -> Iterator[Path]:
    """An empty folder that replaces the model at `folder`, if there is one, on success.

    The user's files and the learnt pairs in `folder` stay. `outgoing_model` says what is refused.
    """
    folder = Path(folder)
    real = folder.resolve()
    with unchanged(folder):
        outgoing_model(folder, inputs, was_model=was_model)
    with claimed(real), scratch_folder(real.parent) as scratch:
        draft = scratch / "new"
        draft.mkdir()
        yield draft
        write_config(sealed(Model(draft).config, draft), draft / CONFIG_FILE)
        with taking_turn(real):
            outgoing = outgoing_model(folder, was_model=was_model)
            if _keep_longer_journal(folder / JOURNAL_FILE, draft / JOURNAL_FILE):
                outgoing.intact.add(JOURNAL_FILE)
            replace_folder(draft, real, outgoing)


def _keep_longer_journal(present: Path, copied: Path) -> bool:
    """Of two journals, keep the one that holds the other. Return whether that is `copied`."""
    if not (present.is_file() and copied.is_file()):
        return False
    present_pairs, copied_pairs = present.read_bytes(), copied.read_bytes()
    if present_pairs.startswith(copied_pairs):
        copied.unlink()
        return False
    if copied_pairs.startswith(present_pairs):
        return True
    raise UserError(
        f"{present} holds learnt pairs that the new model lacks; choose another output folder"
    )
