"""How many subwords each language of a model gets."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, WrapValidator

from decoder.files.settings import Settings

_MOST = 1_000_000
_Count = Annotated[int, Field(ge=1, le=_MOST)]
_COUNT: TypeAdapter[int] = TypeAdapter(_Count)


class CountsBySide(Settings):
    """A side without a count keeps the words of its training text whole."""

    source: _Count | None = None
    target: _Count | None = None


def _by_its_form(value: Any, _: Any) -> Any:
    """Check only the form that was given, so that a mistake gets one message and not two."""
    if isinstance(value, dict | CountsBySide):
        return CountsBySide.model_validate(value)
    return _COUNT.validate_python(value)


SubwordCounts = Annotated[int | CountsBySide, WrapValidator(_by_its_form)]


def count_of(counts: SubwordCounts, side: str) -> int:
    return counts if isinstance(counts, int) else getattr(counts, side) or _MOST
