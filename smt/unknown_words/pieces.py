"""Guesses from subword phrases: the translations of a word's stem and of its affixes.

A piece translates as a target word if many of the known words with that piece are linked to the
target word. Counting each known word once keeps a frequent word from speaking for its pieces.

    p(e | piece) = Σ_{f has piece} p(e | f) / (1 + |{f has piece}|)
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from smt.unknown_words.tables import Guess, Rows, Tables

_STEM_LENGTHS, _AFFIX_LENGTHS = range(4, 8), range(1, 5)
_LEAST_PROBABILITY, _FEWEST_WORDS = 0.3, 2
_TRUSTED_LENGTH = 7  # A shorter stem may be in the word by chance.


def _stems(word: str) -> Iterator[tuple[int, int]]:
    return ((i, i + n) for n in _STEM_LENGTHS for i in range(len(word) - n + 1))


def _affixes(before: str, after: str) -> list[str]:
    """The pieces that start the text before a stem, and those that end the text after it."""
    prefixes = [f"<{before[:n]}" for n in _AFFIX_LENGTHS if n <= len(before)]
    return prefixes + [f"{after[-n:]}>" for n in _AFFIX_LENGTHS if n <= len(after)]


def learn(linked: Mapping[str, Mapping[str, float]], function_words: Container[str]) -> Rows:
    """`linked` gives each source word's probability of being linked to each target word.

    Affixes translate as function words, and stems as other words.
    """
    words_with: dict[str, list[str]] = defaultdict(list)
    for word in linked:
        outer = _affixes(word[: -_STEM_LENGTHS[0]], word[_STEM_LENGTHS[0] :])
        for piece in {*(word[start:stop] for start, stop in _stems(word)), *outer}:
            words_with[piece].append(word)
    rows = {}
    for piece, words in words_with.items():
        if len(words) < _FEWEST_WORDS:
            continue
        is_affix, totals = piece[0] == "<" or piece[-1] == ">", defaultdict[str, float](float)
        for word in words:
            for target, probability in linked[word].items():
                if (target in function_words) == is_affix:
                    totals[target] += probability
        total, target = max(zip(totals.values(), totals, strict=True), default=(0.0, ""))
        if (probability := total / (1 + len(words))) >= _LEAST_PROBABILITY:
            rows[piece] = {target: probability}
    return rows


def guesses(word: str, tables: Tables) -> list[Guess]:
    table, spans = tables.pieces, list(_stems(word))
    entries = table.entries([word[start:stop] for start, stop in spans])
    stems = [
        (probability * (stop - start) / _TRUSTED_LENGTH, text, start, stop)
        for (start, stop), found in zip(spans, entries, strict=True)
        if found.start < found.stop
        for text, probability in table[word[start:stop]]
    ]
    if not stems:
        return []
    trust, stem, start, stop = max(stems)
    affixes = [
        (probability, text)
        for affix in _affixes(word[:start], word[stop:])
        for text, probability in table[affix]
        if text != stem
    ]
    texts = [stem]
    if affixes:  # The LM knows on which side of the stem the target language has such a word.
        texts += f"{max(affixes)[1]} {stem}", f"{stem} {max(affixes)[1]}"
    return [Guess(text, math.sqrt(trust)) for text in texts]
