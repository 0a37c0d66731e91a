"""Word accuracy and character error rate, which are the measures of spelling normalisation."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from decoder.base.ragged import Array
from smt.text.respelling.pairing import by_old_word

_RESAMPLES = 1000
_OUTER_MARKS = regex.compile(r"^\p{P}+|(?<!\p{P})\p{P}++$")


def _right_words(hypothesis: str, reference: str) -> tuple[int, int]:
    words, wanted = hypothesis.split(), reference.split()
    size = max(len(wanted), bool(words))
    return max(size - Levenshtein.distance(words, wanted), 0), size


def _wrong_characters(hypothesis: str, reference: str) -> tuple[int, int]:
    hypothesis, reference = " ".join(hypothesis.split()), " ".join(reference.split())
    return Levenshtein.distance(hypothesis, reference), len(reference)


@dataclass(frozen=True)
class Measure:
    """A percentage: the sum of each line's first statistic over the sum of its second."""

    title: str
    unit: str  # What the second statistic counts.
    of_line: Callable[[str, str], tuple[int, int]]

    def statistics(self, hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Array:
        """A line is compared with the closest of its references."""

        def of_closest(hypothesis: str, *choices: str) -> tuple[int, int]:
            closest = min(choices, key=lambda choice: Levenshtein.distance(hypothesis, choice))
            return self.of_line(hypothesis, closest)

        return np.array(list(map(of_closest, hypotheses, *references)), int).reshape(-1, 2)

    def by_acquaintance(
        self,
        hypotheses: Sequence[str],
        references: Sequence[Sequence[str]],
        sources: Sequence[str],
        seen: Container[str],
    ) -> dict[str, Array]:
        """The statistics of the source words that are among those `seen`, and of the others."""
        olds = [line.split() for line in sources]
        words, *wanted = (
            [text for old, line in zip(olds, lines, strict=True) for text in _units(old, line)]
            for lines in (hypotheses, *references)
        )
        is_seen = np.array([_bare(word) in seen for old in olds for word in old], bool)
        statistics = self.statistics(words, wanted)
        return {"seen": statistics[is_seen], "unseen": statistics[~is_seen]}


MEASURES = {
    "accuracy": Measure("Accuracy", "words", _right_words),
    "cer": Measure("CER", "characters", _wrong_characters),
}


def _units(old: list[str], line: str) -> list[str]:
    return by_old_word(old, line.split())


def _bare(word: str) -> str:
    return (_OUTER_MARKS.sub("", word) or word).lower()


def words_of(lines: Iterable[str]) -> set[str]:
    """The words that count as seen: in lower case, and without the punctuation around them."""
    return set(map(_bare, {word for line in lines for word in line.split()}))


def percentage(statistics: Array) -> float:
    counted, total = statistics.sum(axis=0)
    return float(100 * counted / max(total, 1))


def p_value(statistics: Array, baseline: Array) -> float:
    """The paired bootstrap over lines (Koehn 2004), for a difference in either direction."""
    random, lines = np.random.default_rng(1), len(statistics)
    samples = (random.integers(lines, size=lines) for _ in range(_RESAMPLES))
    gains = np.array(
        [percentage(statistics[rows]) - percentage(baseline[rows]) for rows in samples]
    )
    gain = percentage(statistics) - percentage(baseline)
    return float(np.count_nonzero(np.abs(gains - gain) >= abs(gain)) + 1) / (_RESAMPLES + 1)
