"""Guesses from a transliteration model that is mined from the corpus (Durrani et al. 2014).

Each letter is rewritten as it was in the widest of its contexts that the mined pairs have.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from smt.unknown_words.tables import Guess, Rows, Tables

_CONTEXTS = ((2, 2), (1, 2), (1, 1), (0, 1), (1, 0), (0, 0))  # Letters before and after.
_FEWEST_EXAMPLES = 2


def _contexts(word: str, position: int) -> list[str]:
    marked, at = f"<<{word}>>", position + 2
    return [f"{before}{marked[at - before : at + after + 1]}" for before, after in _CONTEXTS]


def learn(mined: Mapping[tuple[str, str], list[str]]) -> Rows:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, _), outputs in mined.items():
        for position, output in enumerate(outputs):
            for context in _contexts(word, position):
                counts[context][output] += 1
    return {
        context: {output: count / (outputs.total() + 1) for output, count in outputs.items()}
        for context, outputs in counts.items()
        if outputs.total() >= _FEWEST_EXAMPLES
    }


def guess(word: str, tables: Tables) -> Guess | None:
    """The guess is a spelling, not yet tokens. A word with an unknown letter gets none."""
    outputs = []
    for position in range(len(word)):
        rules = filter(None, map(tables.spellings.__getitem__, _contexts(word, position)))
        if not (rule := next(rules, None)):
            return None
        outputs.append(rule[0])
    letters, probabilities = zip(*outputs, strict=True)
    text = "".join(letters)
    return Guess(text, math.prod(probabilities) ** (1 / len(word))) if text else None
