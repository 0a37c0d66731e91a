"""Composing accents, in time that is linear in the text."""

import re
import unicodedata

# Every combining mark is in this class, which is much quicker to search for than the marks are.
_LONG_RUN = re.compile(r"[^\w\s\x00-\u02ff]{32,}")
_MARK_RUN = re.compile(rb"[^\0]{2,}")


def composed(text: str) -> str:
    """The text in Unicode's NFC.

    `unicodedata` orders a run of combining marks by insertion sort, which takes minutes on a
    megabyte of them. Long runs are therefore put in order first.
    """
    if unicodedata.is_normalized("NFC", text):  # This stops at the first mark that is out of order.
        return text
    if len(text) > 256 and not unicodedata.is_normalized("NFD", text):
        text = _LONG_RUN.sub(_in_canonical_order, text)
    return unicodedata.normalize("NFC", text)


def _in_canonical_order(run: re.Match[str]) -> str:
    characters = [part for whole in run[0] for part in unicodedata.normalize("NFD", whole)]
    for marks in _MARK_RUN.finditer(bytes(map(unicodedata.combining, characters))):
        span = slice(*marks.span())
        characters[span] = sorted(characters[span], key=unicodedata.combining)
    return "".join(characters)
