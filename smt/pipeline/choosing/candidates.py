"""The tokenisers that an experiment's key `choose_tokenizer` names."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from smt.text.subword_counts import SubwordCounts

Candidate = Literal["words"] | SubwordCounts

_USUAL = ["words", 1500, 3000, 6000, {"source": 3000}]
_LIST = TypeAdapter(list[Candidate])


def _as_list(value: Any) -> Any:
    if isinstance(value, bool):
        value = _USUAL if value else []
    try:
        return _LIST.validate_python(value)
    except ValidationError:
        raise ValueError(
            "should be true, or a list such as [words, 1500, {source: 3000}]"
        ) from None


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
