"""What `model.yaml` holds."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo, field_validator

from decoder.base.errors import UserError
from decoder.base.limits import LARGEST_WEIGHT
from decoder.files.settings import Location, Settings

CONFIG_FILE = "model.yaml"
# Version 2 adds the key `parts`. A configuration is of version 1 until `parts.py` ties it.
UNTIED_VERSION, TIED_VERSION = 1, 2

# Native code scores these features, in this order, and then any number of n-gram LMs. A model has
# each standard type at most once.
STANDARD_TYPES = (
    "phrase_table",
    "reordering",
    "distortion",
    "word_penalty",
    "phrase_penalty",
    "unknown_word",
)
NGRAM_TYPE = "ngram"
# `smt run` gives every model these two pair features, whose scores are stored.
NEGATION_TYPE, CONTENT_WORDS_TYPE = "negation", "content_words"
# Native code also scores agreement with a translation memory; see `decoder/search/hints.py`.
MEMORY_TYPE, MEMORY_SCORES = "translation_memory", 11
# This feature's parser puts each sentence into the order in which the phrase table knows its words.
PREORDERING_TYPE = "preordering"

FeatureName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]
Weight = Annotated[float, Field(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)]
Mode = Literal["search", "rescore"]
Algorithm = Literal["stack", "chart"]
Tokenizer = Literal["none", "words", "characters", "sentencepiece"]
# `preset: normaliser` has a tokeniser of its own, which no other experiment can choose.
ModelTokenizer = Literal[Tokenizer, "spellings"]
Protection = Literal["all", "markup", "none"]


class Languages(Settings):
    source: str
    target: str


def _valid_pattern(pattern: str) -> str:
    import regex

    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


# Regular expressions whose matches are protected as placeholders are.
Patterns = list[Annotated[str, AfterValidator(_valid_pattern)]]


class TextSettings(Settings):
    tokenizer: ModelTokenizer = "none"
    path: str | None = None
    protect: Protection | None = None
    patterns: Patterns | None = None

    @property
    def protection(self) -> Protection:
        """Which spans, such as numbers and tags, pass through untranslated.

        By default, text that is already tokenised has no such spans, as in Moses. A system of
        characters protects only markup, since a spelling normaliser may have to change digits.
        """
        by_tokenizer: dict[str, Protection] = {"none": "none", "characters": "markup"}
        return self.protect or by_tokenizer.get(self.tokenizer, "all")


class FeatureEntry(Settings):
    type: str
    weights: list[Weight] = Field(min_length=1)
    # If these are set, the search uses them, and `weights` only rank the n-best list that it finds.
    search_weights: list[Weight] | None = None
    path: str | None = None
    scores: str | None = None  # The folder of a pair feature's scores for the phrase table.
    mode: Mode | None = None
    options: dict[str, Any] | None = None
    preordered: bool | None = None  # Whether the feature reads the source in the parser's order.

    @field_validator("search_weights")
    @classmethod
    def _as_many_as_weights(
        cls, values: list[float] | None, earlier: ValidationInfo
    ) -> list[float] | None:
        if values is not None and len(values) != len(earlier.data.get("weights", values)):
            raise ValueError("should have as many values as 'weights'")
        return values

    @property
    def is_stored(self) -> bool:
        """Whether the search reads the feature's stored scores instead of calling the feature."""
        return bool(self.scores) and self.mode != "rescore"


class NeuralCombiner(Settings):
    type: Literal["neural"] = "neural"
    mode: Mode = "rescore"
    path: str


class SearchSettings(Settings):
    algorithm: Algorithm = Field(default="stack", description="Left to right, or bottom up.")
    beam: int = Field(
        default=60, ge=0, le=1_000_000, description="Hypotheses kept per stack or chart cell."
    )
    distortion_limit: int = Field(
        default=6, ge=-1, le=63, description="The longest jump; -1 means 63."
    )
    span_limit: int = Field(
        default=20, ge=1, le=100, description="The most words that a chart's inverted join covers."
    )
    table_limit: int = Field(default=20, ge=0, description="Translations tried per source phrase.")
    proposals: int = Field(
        default=3, ge=1, le=1000, description="Beams of candidates that plugins score."
    )
    rescore: int = Field(
        default=100, ge=1, description="The length of the list that is scored again."
    )


class ModelConfig(Settings):
    format: int = UNTIED_VERSION
    languages: Languages | None = None
    text: TextSettings = TextSettings()
    features: dict[FeatureName, FeatureEntry]
    combiner: Literal["linear"] | NeuralCombiner = "linear"
    search: SearchSettings = SearchSettings()
    calibration: str | None = None  # The folder that gives translations their confidences.
    unknown_words: str | None = None  # The folder from which their translations are guessed.
    # The identity of each part, by its path. This key stays last, so that a cut file lacks it.
    parts: dict[str, str] | None = None

    @property
    def paths(self) -> list[str]:
        """The folders that the configuration names, relative to the model's folder."""
        paths = [self.text.path, self.calibration, self.unknown_words]
        paths += (path for entry in self.features.values() for path in (entry.path, entry.scores))
        if self.combiner != "linear":
            paths.append(self.combiner.path)
        return sorted({path for path in paths if path})

    @field_validator("combiner", mode="wrap")
    @classmethod
    def _linear_or_neural(cls, value: Any, _: Any) -> Any:
        """Choose the type here, so that a mistake is reported for the type that the user meant.

        Pydantic would try both types of the union, and also report why the other type failed.
        """
        if isinstance(value, str) and value != "linear":
            raise ValueError("should be 'linear'; 'smt tune --combiner neural' adds a network")
        return value if value == "linear" else NeuralCombiner.model_validate(value)


def _read_version_2(values: Any, place: Callable[[Location], str]) -> ModelConfig:
    if isinstance(values, dict) and values.get("parts") is None:
        raise UserError(
            f"{place(['parts'])}: the file is cut short, since its last key, 'parts', is missing; "
            "restore the file from a copy"
        )
    return ModelConfig.parse(values, place)


READERS = {UNTIED_VERSION: ModelConfig.parse, TIED_VERSION: _read_version_2}
