"""The experiment file."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from decoder.config import STANDARD_TYPES, FeatureName, Languages, Mode, SearchSettings, Tokenizer
from decoder.errors import UserError
from decoder.plugins import PluginKind, load_plugin
from decoder.settings import Location, Settings, YamlFile
from decoder.stored_arrays import check_version
from smt.alignment.word_aligner import AlignerSettings
from smt.corpus import MAX_TRAINING_WORDS
from smt.extraction.extracting import PhraseSettings
from smt.lm.training import LmSettings
from smt.submodels import LM_NAME
from smt.text.preparing import DEFAULT_MAX_WORDS
from smt.tuning.settings import TuningSettings

_VERSION = 1

_Paths = Annotated[
    list[str], BeforeValidator(lambda v: [v] if isinstance(v, str | int) else v or [])
]


class TrainFiles(Settings):
    source: str
    target: str


class TestFiles(Settings):
    source: str
    target: _Paths = Field(min_length=1)


class Data(Settings):
    train: TrainFiles
    dev: TestFiles | None = None
    test: TestFiles | None = None
    monolingual: _Paths = Field(default_factory=list)
    encoding: str = "utf-8"
    max_words: int = Field(default=DEFAULT_MAX_WORDS, ge=1, le=MAX_TRAINING_WORDS)

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("unknown encoding; try utf-8, cp1252 or utf-16") from None


class AlignmentSettings(AlignerSettings):
    fast_align_bin: str | None = None


class FeatureRequest(Settings):
    """`type` and `mode`, set apart from the options that the trainer declares."""

    type: str
    mode: Mode | None = None
    options: dict[str, Any]


def _as_mapping(features: Any) -> Any:
    """A name or a list of names, each perhaps with options, stands for a mapping."""
    if isinstance(features, str):
        features = [features]
    if isinstance(features, list):
        items = [item if isinstance(item, dict) else {str(item): None} for item in features]
        return {name: options for item in items for name, options in item.items()}
    return features or {}


class Experiment(Settings):
    format: int = _VERSION
    languages: Languages
    tokenizer: Tokenizer = "words"
    data: Data
    alignment: AlignmentSettings = AlignmentSettings()
    phrases: PhraseSettings = PhraseSettings()
    lm: LmSettings = LmSettings()
    features: Annotated[dict[FeatureName, dict[str, Any] | None], BeforeValidator(_as_mapping)] = (
        Field(default_factory=dict)
    )
    search: SearchSettings = SearchSettings()
    tuning: TuningSettings = TuningSettings()
    seed: int = Field(default=1, ge=0)
    output: str = Field(min_length=1)


class ExperimentFile:
    """An experiment whose plugins, options and data files have all been checked."""

    def __init__(self, path: Path) -> None:
        self._file = file = YamlFile(path)
        if isinstance(file.values, dict):
            check_version(path, file.values.get("format", _VERSION), _VERSION)
        self.settings = Experiment.parse(file.values, file.place)
        self.alignment = self._alignment(self.settings.alignment)
        self.features = {
            name: self._request(name, dict(options or {}))
            for name, options in self.settings.features.items()
        }
        self._check_files()

    def _alignment(self, alignment: AlignmentSettings) -> AlignmentSettings:
        if alignment.fast_align_bin:
            program = str(self.resolve(alignment.fast_align_bin))
            method = None if "method" in alignment.model_fields_set else "fast_align"
            alignment = alignment.changed(fast_align_bin=program, method=method)
        options = self._plugin_options(
            "aligner",
            alignment.method,
            alignment.options,
            ["alignment", "method"],
            ["alignment", "options"],
        )
        return alignment.changed(options=options)

    def resolve(self, path: str) -> Path:
        return self._file.path.parent / Path(path).expanduser()

    def _under(self, prefix: Location) -> Callable[[Location], str]:
        return lambda location: self._file.place([*prefix, *location])

    def _plugin_options(
        self, kind: PluginKind, name: str, options: Any, name_at: Location, options_at: Location
    ) -> dict[str, Any]:
        try:
            plugin = load_plugin(kind, name)
        except UserError as error:
            raise UserError(f"{self._file.place(name_at)}: {error}") from None
        chosen: Settings = plugin.Options.parse(options, self._under(options_at))
        return chosen.model_dump(mode="json")

    def _request(self, name: str, options: dict[str, Any]) -> FeatureRequest:
        at = ["features", name]
        if name in (*STANDARD_TYPES, LM_NAME):
            raise UserError(f"{self._file.place(at)}: '{name}' is in every system; leave it out")
        kind, mode = str(options.pop("type", name)), options.pop("mode", None)
        options = self._plugin_options("trainer", kind, options, at, at)
        return FeatureRequest.parse(
            {"type": kind, "mode": mode, "options": options}, self._under(at)
        )

    def _check_files(self) -> None:
        data = self.settings.data
        named: list[tuple[Location, str]] = [(["monolingual"], path) for path in data.monolingual]
        for part, files in (("train", data.train), ("dev", data.dev), ("test", data.test)):
            for side, paths in files or ():
                named += [
                    ([part, side], path) for path in ([paths] if isinstance(paths, str) else paths)
                ]
        for location, path in named:
            if not self.resolve(path).exists():
                raise UserError(
                    f"{self._file.place(['data', *location])}: {self.resolve(path)}: no such file; "
                    "paths are relative to the experiment file"
                )
