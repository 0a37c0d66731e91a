"""The tokenisers that an experiment's key `choose_tokenizer` names."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from smt.text.subword_counts import CountsBySide, SubwordCounts

Candidate = Literal["words"] | SubwordCounts

_USUAL = ["words", 1500, 3000, 6000, {"source": 3000}]
_LIST = TypeAdapter(list[Candidate])


def _as_list(value: Any) -> Any:
    if isinstance(value, bool):
        value = _USUAL if value else []
    # Pydantic alone would read `true` in the list as one subword.
    forms = int, dict, CountsBySide
    if isinstance(value, list) and all(item == "words" or type(item) in forms for item in value):
        with suppress(ValidationError):
            return _LIST.validate_python(value)
    raise ValueError("should be true, or a list such as [words, 1500, {source: 3000}]")


Candidates = Annotated[list[Candidate], BeforeValidator(_as_list)]


def label_of(candidate: Candidate) -> str:
    if isinstance(candidate, str):
        return candidate
    if isinstance(candidate, int):
        return f"subwords-{candidate}"
    return f"subwords-{candidate.source or 'words'}-{candidate.target or 'words'}"


def settings_of(candidate: Candidate) -> dict[str, Any]:
    if candidate == "words":
        return {"tokenizer": "words"}
    return {"tokenizer": "sentencepiece", "subwords": candidate}
