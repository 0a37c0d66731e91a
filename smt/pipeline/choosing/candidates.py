"""The tokenisers that an experiment's key `choose_tokenizer` names."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

# Whole words, or so many subwords.
Candidate = Literal["words"] | int

_USUAL = ["words", 1500, 3000, 6000]
_MOST_SUBWORDS = 1_000_000


def _as_list(value: Any) -> Any:
    if isinstance(value, bool):
        return _USUAL if value else []

    def is_valid(item: Any) -> bool:
        return item == "words" or (type(item) is int and 1 <= item <= _MOST_SUBWORDS)

    if not (isinstance(value, list) and all(map(is_valid, value))):
        raise ValueError("should be true, or a list such as [words, 1500, 3000]")
    return list(dict.fromkeys(value))


Candidates = Annotated[list[Candidate], BeforeValidator(_as_list)]


def label_of(candidate: Candidate) -> str:
    return "words" if candidate == "words" else f"subwords-{candidate}"


def settings_of(candidate: Candidate) -> dict[str, Any]:
    if candidate == "words":
        return {"tokenizer": "words"}
    return {"tokenizer": "sentencepiece", "subwords": candidate}
