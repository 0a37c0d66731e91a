"""How a model turns lines into tokens and tokens into lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from decoder.lines import split_words
from decoder.model import Model

SOURCE_FILE, TARGET_FILE = "source.json", "target.json"


class SideProcessor(Protocol):
    def split(self, line: str) -> list[str]: ...

    def join(self, tokens: Sequence[str], source_line: str) -> str: ...


class Verbatim:
    """Text that is already tokenised."""

    def split(self, line: str) -> list[str]:
        return split_words(line)

    def join(self, tokens: Sequence[str], source_line: str) -> str:
        return " ".join(tokens)


@dataclass(frozen=True)
class TextProcessor:
    source: SideProcessor
    target: SideProcessor

    @classmethod
    def open(cls, folder: Path) -> Self:
        from smt.text.raw import RawText

        return cls(RawText.open(folder / SOURCE_FILE), RawText.open(folder / TARGET_FILE))

    @classmethod
    def of_model(cls, model: Model) -> Self:
        text = model.config.text
        if text.tokenizer == "none":
            return cls(Verbatim(), Verbatim())
        return cls.open(model.folder / (text.path or "text"))
