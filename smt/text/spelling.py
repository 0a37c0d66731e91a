"""A model's tokens as ordinary text, for networks that were trained on ordinary text.

The text depends on the tokens alone, so it is the same in training and in translation. It has the
case and spacing of a plain sentence. A placeholder, an address or a piece of code becomes a short
name such as X1, which a network can copy, and a pair of tags becomes a pair of square brackets.
"""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from decoder.files.settings import Settings
from decoder.files.yaml_file import YamlFile
from decoder.model.config import ModelTokenizer
from smt.text import classes
from smt.text.draft import Draft
from smt.text.habits.spacing import without_signs
from smt.text.processing import SideProcessor, TextProcessor

_DESCRIPTION_FILE, _TEXT_FOLDER = "speller.yaml", "text"
# For each class that gets a name, a text that the tokeniser reads as that class.
_EXAMPLES = {
    classes.PLACEHOLDER: "{a}",
    classes.CODE: "`a`",
    classes.ADDRESS: "<https://example.org>",
    classes.LONE_TAG: "<br/>",
}
_BRACKETS = {classes.OPENING_TAG: "[", classes.CLOSING_TAG: "]"}
_TAG_EXAMPLES = str.maketrans({"[": "<span>", "]": "</span>"})
_NAME = re.compile(r"X\d+")
# Text that came tokenised has taught the model no habits, so these rules of thumb stand in.
_NEEDLESS_SPACE = re.compile(r" (?=[.,;:!?)\]]|['’]\w)|(?<=[(\[]) |(?<=\w['’]) ")
_TOKEN = re.compile(r"\w+(?:[-.,'’]\w+)*|\S")


class _Description(Settings):
    format: int = 1
    tokenizer: ModelTokenizer


_READERS = {1: _Description.parse}


class Speller:
    """Spells the tokens of one model. Without arguments, it serves text that came tokenised."""

    def __init__(self, tokenizer: ModelTokenizer = "none", folder: Path = Path()) -> None:
        self._tokenizer, self._folder = tokenizer, folder
        self._text = TextProcessor.open(tokenizer, folder)
        # A translation follows the case of its source, and this source is an ordinary sentence.
        self._ordinary = self._text.source.segment("Aa")

    @classmethod
    def open(cls, folder: Path) -> Self:
        description = YamlFile(folder / _DESCRIPTION_FILE).parse(_READERS)
        return cls(description.tokenizer, folder / _TEXT_FOLDER)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        _Description(tokenizer=self._tokenizer).save(folder / _DESCRIPTION_FILE)
        if self._tokenizer not in ("none", "characters"):
            others = shutil.ignore_patterns("smt-*")
            shutil.copytree(self._folder, folder / _TEXT_FOLDER, ignore=others)

    def source_text(self, source: Sequence[str]) -> str:
        return self._spelt(self._text.source, source, _names(source))

    def target_text(self, source: Sequence[str], target: Sequence[str]) -> str:
        """The text of the tokens `target`, which translate `source` or start its translation."""
        return self._spelt(self._text.target, target, _names(source))

    def target_tokens(self, source: Sequence[str], text: str) -> list[str]:
        """The tokens of a translation of `source`.

        Tokens cannot tell two placeholders apart. So if the text has changed their order, their
        names stay words, and the translation then fails to keep the placeholders.
        """
        if self._tokenizer == "none":
            has_capitals = any(word != word.lower() for word in source)
            return _TOKEN.findall(text if has_capitals else text.lower())
        if classes.OPENING_TAG in source and "[" not in source:
            text = text.translate(_TAG_EXAMPLES)
        names, seen = _names(source), Counter[str]()
        class_of = {name: form for (form, _), name in names.items()}

        def example(match: re.Match[str]) -> str:
            form = class_of.get(match[0], "")
            seen[form] += 1
            return _EXAMPLES[form] if names.get((form, seen[form])) == match[0] else match[0]

        return self._text.target.split(_NAME.sub(example, text))

    def invents_names(self, source: Sequence[str], target: Sequence[str]) -> bool:
        """Whether a translation has a name such as X3 that stands for nothing in its source."""
        given, written = (
            Counter(_NAME.findall(text.upper()))
            for text in (self.source_text(source), self.target_text(source, target))
        )
        return not written <= given

    def _spelt(
        self, side: SideProcessor, tokens: Sequence[str], names: dict[tuple[str, int], str]
    ) -> str:
        if self._tokenizer == "none":
            text = _NEEDLESS_SPACE.sub("", " ".join(tokens))
            return text[:1].upper() + text[1:]
        plain, seen = list[str](), Counter[str]()
        for token in tokens:
            form = _class_of(token)
            if form in _EXAMPLES:
                seen[form] += 1
                plain += side.split_term(names.get((form, seen[form]), "X"))
            else:
                plain += side.split_term(_BRACKETS[form]) if form in _BRACKETS else [token]
        return side.write(Draft(plain), self._ordinary).text


def _class_of(token: str) -> str:
    form = without_signs(token)
    return classes.PLACEHOLDER if form == classes.MOVED_PLACEHOLDER else form


def _names(source: Sequence[str]) -> dict[tuple[str, int], str]:
    """The name of each protected token, by its class and its number among those of the class."""
    names, seen = dict[tuple[str, int], str](), Counter[str]()
    for form in filter(_EXAMPLES.__contains__, source):
        seen[form] += 1
        names[form, seen[form]] = f"X{len(names) + 1}"
    return names
