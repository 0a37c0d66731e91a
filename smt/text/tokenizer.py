"""Splitting raw text into words and punctuation, in any script."""

import functools

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

# Languages whose apostrophe ends an elided word (l'eau) rather than starts a clitic (it's).
_ELIDING = {"ca", "co", "fr", "it", "lmo", "nap", "oc", "scn", "wa"}

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u200c\u200d\u00ad]--{UNSPACED}]"
_WORD = rf"{_LETTER}++(?:(?:[-.&]|(?<=\d)[,:/](?=\d)){_LETTER}++)*+"
_KEPT_WHOLE = (
    rf"(?:https?://|ftp://|www\.)[[^\s<>\"]--{UNSPACED}]*[\p{{Latin}}\d/=#_~-]",
    r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
    r"%(?:\(\w{1,64}\)|\d\$)?[sdif](?![a-z])",
    r"\{\{?[\w.:]{0,64}\}\}?",
    r"</?\w{1,32}/?>",
    r"&#?\w{1,16};",
    r"(?:\p{L}\.){2,}+(?!\p{L})",
    r"(?<!\S)[-+−#@]" + _WORD,
)


@functools.cache
def _pattern(eliding: bool) -> regex.Pattern:
    # A full stop before a lower-case word ends an abbreviation, not a sentence.
    word = rf"{_WORD}(?:\.(?= \p{{Ll}}))?"
    if eliding:
        words = [rf"{_WORD}['’](?=\p{{L}})", word]
    else:
        words = [rf"(?<={_LETTER})['’](?=\p{{L}}){word}", word]
    symbols = [r"(?:(?=\p{So})\X)++", r"\.{2,}|-{2,}|\|{2,}", r"(?!\s)\X"]
    return regex.compile("|".join([*_KEPT_WHOLE, *words, *symbols]), regex.VERSION1)


def tokenize(line: str, language: str | None) -> list[str]:
    """Scripts that are written without spaces give a token for each character."""
    eliding = regex.split("[-_]", (language or "").lower())[0] in _ELIDING
    tokens: list[str] = _pattern(eliding).findall(" ".join(line.split()))
    # A grapheme may run on into a space, as after an Arabic number sign.
    return " ".join(tokens).split()
