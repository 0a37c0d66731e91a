"""The experiment file's keys for the text that only networks learn from."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, TypeAdapter

from decoder.files.settings import Settings
from decoder.model.config import Languages
from smt.corpus.formats.pairs import CorpusFiles

Weight = Annotated[float, Field(gt=0, le=100)]


class SyntheticSettings(Settings):
    tag: bool = False
    weight: Weight = 1.0


class BackTranslationSettings(SyntheticSettings):
    rounds: int = Field(default=1, ge=1, le=10)


class OtherLanguages(Settings):
    languages: Languages
    train: CorpusFiles
    weight: Weight = 1.0


def _switch_as_keys(value: Any) -> Any:
    if value is None or isinstance(value, dict | Settings):
        return value
    # Release 0.1 read `back_translation` as a boolean, which may also be spelt 1 or "yes".
    return {} if TypeAdapter(bool).validate_python(value) else None


# `true` stands for the default settings, and `false` for none.
SelfTraining = Annotated[SyntheticSettings | None, BeforeValidator(_switch_as_keys)]
BackTranslation = Annotated[BackTranslationSettings | None, BeforeValidator(_switch_as_keys)]
