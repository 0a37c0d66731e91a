"""Candidate spellings from a phrase-based system of characters, with the evidence for each.

The system follows Scherrer and Ljubešić (2016). The evidence adds joint n-gram models of the edits
(Bisani and Ney 2008), and what the tables and the word list say about the whole word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.model.ngram import NgramModel
from decoder.search.decoder import Decoder
from decoder.search.nbest import NBestLists
from smt.normalising.unseen.word_counts import WordCounts, hashes_of
from smt.text.version_1.markup import is_markup

# These control characters stand before and after each word, so that edits can depend on the edges.
START, END = "\x02", "\x03"
LONGEST_WORD = 40
CANDIDATES = 20
_SEARCH_SCALE, _EVIDENCE_WEIGHTS = 1.5, (0.3, 0.3, 1.5, 1.5, -1, 0.2, 0.2, 0.5, 0.5, 0, 0)

# The folders of a proposer.
CHARACTERS, FORWARD_EDITS, BACKWARD_EDITS = "characters", "edits-forward", "edits-backward"
LISTED, TOKENS, SPELLINGS = "listed", "tokens", "spellings"


def is_respelt(word: str) -> bool:
    """Whether an unseen token gets candidates. Numbers, marks, codes and addresses are copied."""
    is_a_word = any(map(str.isalpha, word)) and not any(map(str.isdecimal, word))
    return is_a_word and len(word) <= LONGEST_WORD and " " not in word and not is_markup(word)


def bounded(word: str) -> str:
    return f"{START}{word}{END}"


@dataclass(frozen=True, eq=False)
class Candidates:
    """A row for each candidate, sorted by word. A word may have no candidate."""

    words: Sequence[str]
    word: Array  # By row: the index in `words`.
    spellings: list[str]
    # By row: for each character of the bounded word, that character followed by what it becomes.
    edits: Text
    scores: Array  # By row: the columns that `Proposer` describes.


class Proposer:
    """The columns of the scores are those of the character system, and then these:

    the joint model's log probability from the left and from the right; whether the candidate is in
    the word list, in the tables, or in both; the logarithms of its counts in the word list and in
    the tables, and of the number of its old spellings; whether it is the old word itself; and
    whether it is in the word list or in the tables, times the logarithm of its length.
    """

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._decoder = Decoder(folder / CHARACTERS, threads=runtime.threads)
        self._forward = NgramModel.open(folder / FORWARD_EDITS)
        self._backward = NgramModel.open(folder / BACKWARD_EDITS)
        self._counts = [WordCounts.open(folder / name) for name in (LISTED, TOKENS, SPELLINGS)]

    @property
    def starting_weights(self) -> Array:
        """Weights for the columns of the scores that do fairly well on any language."""
        return np.append(_SEARCH_SCALE * self._decoder.features.weights, _EVIDENCE_WEIGHTS)

    def propose(self, words: Sequence[str]) -> Iterator[Candidates]:
        """The candidates of one batch of the words after another."""
        done = 0
        for lists in self._decoder.batches([list(bounded(word)) for word in words], CANDIDATES):
            yield self._candidates(words[done : done + len(lists.batch.source)], lists)
            done += len(lists.batch.source)

    def _candidates(self, words: Sequence[str], lists: NBestLists) -> Candidates:
        spelt = list(map("".join, lists.target().sentences()))
        rows = [row for row, text in enumerate(spelt) if _is_a_word(text)]
        lists, spelt = lists.take(np.array(rows, int)), [spelt[row] for row in rows]
        word, spellings = lists.derivations.sentence, [text[1:-1] for text in spelt]
        edits = _edits_of(lists)
        sequences = edits.sentences()
        hashes = hashes_of(spellings)
        listed, tokens, old_spellings = (counts.look_up(hashes) for counts in self._counts)
        length = np.log(np.array(list(map(len, words)))[word])
        evidence: list[ArrayLike] = [
            [self._forward.score(sequence).sum() for sequence in sequences],
            [self._backward.score(sequence[::-1]).sum() for sequence in sequences],
            listed > 0,
            tokens > 0,
            (listed > 0) & (tokens > 0),
            *np.log(np.maximum([listed, tokens, old_spellings], 1)),
            [words[i] == spelling for i, spelling in zip(word.tolist(), spellings, strict=True)],
            (listed > 0) * length,
            (tokens > 0) * length,
        ]
        scores = np.column_stack([lists.features, *evidence]).astype(np.float32)
        return Candidates(words, word, spellings, edits, scores)


def _is_a_word(text: str) -> bool:
    inner = text[1:-1]
    is_bounded = text[:1] + text[-1:] == START + END and START not in inner and END not in inner
    return is_bounded and "" not in inner.split(" ")


def _edits_of(lists: NBestLists) -> Text:
    """The search is monotone, so a derivation's edits are those of its phrases in turn."""
    options = lists.batch.options
    by_option = Text.of(
        map(
            _edits_of_a_phrase,
            lists.batch.source_phrases().sentences(),
            options.target.sentences(),
            options.source_links.tolist(),
            options.target_links.tolist(),
        )
    )
    steps = lists.derivations.options
    phrases = by_option.ids.take(steps.values)
    return Text(by_option.words, Ragged(phrases.values, phrases.offsets[steps.offsets]))


def _edits_of_a_phrase(
    old: list[str], modern: list[str], old_ends: list[int], modern_ends: list[int]
) -> list[str]:
    """A modern character comes from the first old character that it is linked to."""
    edits, origins = list(old), dict(sorted(zip(modern_ends, old_ends, strict=True), reverse=True))
    for position, character in enumerate(modern):
        edits[origins.get(position, 0)] += character
    return edits
