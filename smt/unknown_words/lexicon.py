"""What each whole source word was linked to, whether the model's tokens are words or subwords."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

from smt.corpus.parallel_text import AlignedCorpus
from smt.text.classes import CLASSES
from smt.text.raw.subwords import WORD_START

_LONGEST_TRANSLATION = 3  # In words.
_LEAST_FUNCTION_SHARE, _LEAST_FUNCTION_COUNT = 0.0015, 100


def word_spans(tokens: Sequence[str], in_pieces: bool) -> list[tuple[int, int]]:
    """The first token of each word, and the token after its last."""
    starts = [
        i
        for i, token in enumerate(tokens)
        if not (in_pieces and i) or token.startswith(WORD_START) or token in CLASSES
    ]
    return list(pairwise([*starts, len(tokens)]))


def spelling(tokens: Sequence[str]) -> str:
    return "".join(tokens).replace(WORD_START, "").replace(" ", "")


class Sighting(NamedTuple):
    """The first occurrence of a source word."""

    is_first_word: bool
    target: str  # The spelling of the whole target sentence, without spaces.


@dataclass
class Lexicon:
    """A target word is its tokens joined by spaces, and a translation is a tuple of such words."""

    counts: Counter[str] = field(default_factory=Counter)
    target_counts: Counter[str] = field(default_factory=Counter)
    translations: dict[str, Counter[tuple[str, ...]]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    rare: dict[str, Sighting] = field(default_factory=dict)  # The words that occur once.

    @classmethod
    def of(cls, corpus: AlignedCorpus, in_pieces: bool) -> Self:
        lexicon = cls()
        for part in corpus.parts():
            rows = part.links.source.tolist(), part.links.target.tolist()
            for pair in zip(part.source.sentences(), part.target.sentences(), *rows, strict=True):
                lexicon._count(*pair, in_pieces)
        return lexicon

    def head(self, translation: tuple[str, ...]) -> str:
        """The rarest word, which is the likeliest to translate the stem of the source word."""
        return min(translation, key=self.target_counts.__getitem__)

    def function_words(self) -> set[str]:
        least = max(_LEAST_FUNCTION_SHARE * self.target_counts.total(), _LEAST_FUNCTION_COUNT)
        return {word for word, count in self.target_counts.items() if count >= least}

    def _count(
        self,
        source: list[str],
        target: list[str],
        source_ends: list[int],
        target_ends: list[int],
        in_pieces: bool,
    ) -> None:
        spans = word_spans(source, in_pieces), word_spans(target, in_pieces)
        source_word, target_word = (
            [word for word, (start, stop) in enumerate(side) for _ in range(start, stop)]
            for side in spans
        )
        linked: dict[int, set[int]] = defaultdict(set)
        for i, j in zip(source_ends, target_ends, strict=True):
            linked[source_word[i]].add(target_word[j])
        words, whole = [" ".join(target[slice(*span)]) for span in spans[1]], spelling(target)
        self.target_counts.update(words)
        for position, span in enumerate(spans[0]):
            word = spelling(source[slice(*span)])
            self.counts[word] += 1
            if self.counts[word] == 1:
                self.rare[word] = Sighting(position == 0, whole)
            else:
                self.rare.pop(word, None)
            translation = tuple(words[j] for j in sorted(linked[position]) if _is_word(words[j]))
            if 0 < len(translation) <= _LONGEST_TRANSLATION:
                self.translations[word][translation] += 1


def _is_word(text: str) -> bool:
    return text not in CLASSES and any(map(str.isalpha, text))
