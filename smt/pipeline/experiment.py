"""The experiment file."""

import codecs
from collections.abc import Callable, Collection, Sequence
from copy import copy
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from decoder.base.errors import UserError
from decoder.base.plugins import PluginKind, load_plugin
from decoder.files.settings import Location, Settings
from decoder.files.yaml_file import YamlFile
from decoder.model.config import (
    MEMORY_TYPE,
    PREORDERING_TYPE,
    STANDARD_TYPES,
    FeatureName,
    Languages,
    Mode,
    Patterns,
    Protection,
    SearchSettings,
    Tokenizer,
)
from smt.alignment.word_aligner import AlignerSettings
from smt.corpus.formats.pairs import CorpusFiles, Paths
from smt.corpus.parallel_text import MAX_TRAINING_WORDS
from smt.corpus.preparing import DEFAULT_SUBWORDS, LetterSettings, Preparation
from smt.extraction.extracting import PhraseSettings
from smt.lm.training import LmSettings
from smt.pipeline.choosing.candidates import Candidates
from smt.pipeline.network_text.settings import BackTranslation, OtherLanguages, SelfTraining
from smt.pipeline.presets import Preset, features_of
from smt.pipeline.systems.domains import TrainingFiles, check_distinct
from smt.sharding.resources import Size, bytes_of
from smt.submodels.adding import LM_NAME
from smt.submodels.further_files import further_files
from smt.submodels.meaning.guarding import MeaningSettings
from smt.text.subword_counts import SubwordCounts
from smt.tuning.settings import TuningSettings

_VERSION = 1

_Corpora = Annotated[
    list[TrainingFiles], BeforeValidator(lambda v: v if isinstance(v, list) else [v])
]


class Data(Settings):
    train: Annotated[_Corpora, AfterValidator(check_distinct)] = Field(min_length=1)
    dev: CorpusFiles | None = None
    test: CorpusFiles | None = None
    monolingual: Paths = Field(default_factory=list)
    monolingual_source: Paths = Field(default_factory=list)
    other_languages: list[OtherLanguages] = Field(default_factory=list)
    encoding: str = "utf-8"
    max_words: int | None = Field(default=None, ge=1, le=MAX_TRAINING_WORDS)

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("unknown encoding; try utf-8, cp1252 or utf-16") from None

    @property
    def network_paths(self) -> list[str]:
        """The files that only networks learn from."""
        others = (path for other in self.other_languages for path in other.train.paths)
        return [*self.monolingual_source, *others]


class AlignmentSettings(AlignerSettings):
    fast_align_bin: str | None = None


class FeatureRequest(Settings):
    """An item of `features`. `options` holds its keys other than `type` and `mode`."""

    type: str
    mode: Mode | None = None
    options: dict[str, Any]

    @property
    def needs(self) -> set[str]:
        return set(load_plugin("trainer", self.type).needs)

    @property
    def takes_back_translations(self) -> bool:
        return self.needs == {"source", "target"}

    @property
    def further_files(self) -> Collection[str]:
        trainer = load_plugin("trainer", self.type)()
        return further_files(trainer, trainer.Options.parse(self.options))


def _as_mapping(features: Any) -> Any:
    """Accept `features` also as one name, or as a list of names that may have options."""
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
    subwords: SubwordCounts = DEFAULT_SUBWORDS
    choose_tokenizer: Candidates = Field(default_factory=list)
    unknown_words: Literal["copy", "guess"] = "copy"
    protect: Protection | None = None
    patterns: Patterns | None = None
    letters: LetterSettings | None = None
    data: Data
    alignment: AlignmentSettings = AlignmentSettings()
    preordering: bool = False
    phrases: PhraseSettings = PhraseSettings()
    lm: LmSettings = LmSettings()
    meaning: MeaningSettings = MeaningSettings()
    preset: Preset = "fast"
    features: Annotated[dict[FeatureName, dict[str, Any] | None], BeforeValidator(_as_mapping)] = (
        Field(default_factory=dict)
    )
    translation_memory: Annotated[
        bool, BeforeValidator(lambda value: value in ({}, None) or value)
    ] = True
    back_translation: BackTranslation = None
    self_training: SelfTraining = None
    search: SearchSettings = SearchSettings()
    tuning: TuningSettings = TuningSettings()
    seed: int = Field(default=1, ge=0)
    memory: Size | None = None
    temp_dir: str | None = None
    cluster: str | None = None
    output: str = Field(min_length=1)

    @field_validator("memory")
    @classmethod
    def _in_bytes(cls, memory: Size | None) -> int | None:
        try:
            return None if memory is None else bytes_of(memory)
        except UserError as error:
            raise ValueError(str(error)) from None

    @property
    def preparation(self) -> Preparation:
        return Preparation(
            languages=self.languages,
            tokenizer=self.tokenizer,
            subwords=self.subwords,
            patterns=self.patterns,
            letters=self.letters,
            max_words=self.data.max_words,
        )

    @property
    def search_settings(self) -> SearchSettings:
        """A system of characters does not reorder, unless the file sets a distortion limit."""
        if (
            self.tokenizer == "characters"
            and "distortion_limit" not in self.search.model_fields_set
        ):
            return self.search.changed(distortion_limit=0)
        return self.search


_READERS = {1: Experiment.parse}


class ExperimentFile:
    """An experiment whose plugins, options and data files have all been checked."""

    def __init__(self, path: Path) -> None:
        self._file = file = YamlFile(path)
        self.settings = file.parse(_READERS, default_version=1)
        self.alignment = self._alignment(self.settings.alignment)
        self.features = {
            name: self._request(name, options)
            for name, options in features_of(self.settings.preset, self.settings.features).items()
        }
        self._check_files()
        self._check_tokenizer()
        self._check_network_text()

    @property
    def has_network_text(self) -> bool:
        """Whether any network learns from more than the training pairs."""
        settings, requests = self.settings, self.features.values()
        asked = {name for request in requests for name in request.further_files} - {"weights"}
        uses = settings.back_translation, settings.self_training, settings.data.other_languages
        return any((*uses, asked))

    def changed(self, **settings: Any) -> Self:
        """The same experiment with other text processing, on which no check depends."""
        other = copy(self)
        other.settings = self.settings.model_copy(update=settings)
        return other

    def _check_tokenizer(self) -> None:
        settings = self.settings
        if settings.choose_tokenizer and settings.model_fields_set & {"tokenizer", "subwords"}:
            raise UserError(
                f"{self._file.place(['choose_tokenizer'])}: this chooses the tokeniser, "
                "so leave out 'tokenizer' and 'subwords'"
            )
        if settings.unknown_words == "guess" and settings.tokenizer == "characters":
            raise UserError(
                f"{self._file.place(['unknown_words'])}: a system of characters has no words to "
                "guess; leave this out"
            )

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
        self,
        kind: PluginKind,
        name: str,
        options: Any,
        name_location: Location,
        options_location: Location,
    ) -> dict[str, Any]:
        try:
            plugin = load_plugin(kind, name)
        except UserError as error:
            raise UserError(f"{self._file.place(name_location)}: {error}") from None
        chosen: Settings = plugin.Options.parse(options, self._under(options_location))
        values = chosen.model_dump(mode="json")
        for key, field in type(chosen).model_fields.items():
            is_path = field.json_schema_extra == {"format": "path"}
            if is_path and values[key] and (path := self.resolve(values[key])).exists():
                values[key] = str(path.resolve())
        return values

    def _request(self, name: str, options: dict[str, Any]) -> FeatureRequest:
        location = ["features", name]
        if name in (*STANDARD_TYPES, MEMORY_TYPE, LM_NAME):
            raise UserError(
                f"{self._file.place(location)}: '{name}' is in every system; leave it out"
            )
        if name == PREORDERING_TYPE:
            raise UserError(
                f"{self._file.place(location)}: write 'preordering: true' outside 'features'"
            )
        kind, mode = str(options.pop("type", name)), options.pop("mode", None)
        options = self._plugin_options("trainer", kind, options, location, location)
        return FeatureRequest.parse(
            {"type": kind, "mode": mode, "options": options}, self._under(location)
        )

    def _check_network_text(self) -> None:
        settings, data = self.settings, self.settings.data

        def refuse(location: Location, reason: str) -> NoReturn:
            raise UserError(f"{self._file.place(location)}: {reason}")

        def check_use(location: Location, text: Sequence[object], key: str) -> None:
            if not text:
                refuse(location, f"{location[-1]} needs text; name it as data.{key}")
            if not any(request.takes_back_translations for request in self.features.values()):
                refuse(location, "no feature learns from such pairs; add seq2seq")

        if back := settings.back_translation:
            check_use(["back_translation"], data.monolingual, "monolingual")
        if back and back.rounds > 1:
            check_use(["back_translation", "rounds"], data.monolingual_source, "monolingual_source")
        if settings.self_training:
            check_use(["self_training"], data.monolingual_source, "monolingual_source")
        if data.other_languages:
            check_use(["data", "other_languages"], data.other_languages, "other_languages")
        texts = {
            "monolingual_target": data.monolingual,
            "monolingual_source": data.monolingual_source,
        }
        for name, request in self.features.items():
            asked = texts.keys() & set(request.further_files)
            if asked and not any(texts[side] for side in asked):
                refuse(["features", name], "these options need text; name it as data.monolingual")

    def _check_files(self) -> None:
        data = self.settings.data
        named: list[tuple[Location, str]] = [(["monolingual"], path) for path in data.monolingual]
        named += [(["monolingual_source"], path) for path in data.monolingual_source]
        for index, other in enumerate(data.other_languages):
            named += [(["other_languages", index], path) for path in other.train.paths]
        for index, files in enumerate(data.train):
            if len(files.target) > 1:
                raise UserError(
                    f"{self._file.place(['data', 'train', index])}: train has one target for each "
                    "source; give several corpora as a list under 'train'"
                )
            named += [(["train", index], path) for path in files.paths]
        for part, given in (("dev", data.dev), ("test", data.test)):
            named += [([part], path) for path in (given.paths if given else ())]
        for location, path in named:
            if not self.resolve(path).exists():
                raise UserError(
                    f"{self._file.place(['data', *location])}: {self.resolve(path)}: no such file; "
                    "paths are relative to the experiment file"
                )
