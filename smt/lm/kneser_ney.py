"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), with the conventions of lmplz.

p(w|h) = (a(hw) - D(a(hw))) / S(h) + b(h) p(w|h'), where a is the adjusted count, S(h) the sum of
a over the continuations of h, b(h) the sum of their discounts over S(h), and h' is h without its
first word.
"""

import logging
from typing import NamedTuple

import numpy as np

from decoder.ngram import ESCAPED_MARKERS
from decoder.ragged import Array, Ragged, offsets_of
from decoder.vocabulary import Text
from smt.lm.arpa import Ngrams

logger = logging.getLogger(__name__)

_MARKERS = ("<unk>", "<s>", "</s>")
_START, _END = 1, 2
_DEFAULT_DISCOUNTS = (0, 0.5, 1, 1.5)


class _Counted(NamedTuple):
    context: Array  # The row, in the order below, of the n-gram without its last word.
    suffix: Array  # The same without its first word.
    word: Array
    raw_count: Array
    starts_sentence: Array


def estimate(text: Text, order: int) -> tuple[list[str], list[Ngrams]]:
    spelt = [ESCAPED_MARKERS.get(word, word) for word in text.words]
    ids = {word: at for at, word in enumerate(dict.fromkeys([*_MARKERS, *spelt]))}
    sentences = Text(spelt, text.ids).renumbered(ids, 0)
    levels = _count(_with_markers(sentences), len(ids), order)

    orders: list[Ngrams] = []
    defaulted = []
    # Unigrams interpolate with the uniform distribution over all words but <s>.
    lower = np.array([1 / (len(ids) - 1)])
    for n, level in enumerate(levels, 1):
        adjusted = level.raw_count
        if n < order:
            left_extensions = np.bincount(levels[n].suffix, minlength=len(level.word))
            adjusted = np.where(level.starts_sentence, level.raw_count, left_extensions)
        if n == 1:
            adjusted[_START] = 0
        discounts = _discounts(adjusted)
        if discounts is None:
            defaulted.append(str(n))
        discount = np.array(discounts or _DEFAULT_DISCOUNTS)[np.minimum(adjusted, 3)]
        total = np.bincount(level.context, adjusted, len(lower))
        reserved = np.bincount(level.context, discount, len(lower))
        backoff = np.divide(reserved, total, out=np.ones(len(lower)), where=total > 0)
        lower = (adjusted - discount) / total[level.context] + backoff[level.context] * lower[
            level.suffix
        ]
        log_probability = np.minimum(np.log10(lower), 0).astype(np.float32)
        if n == 1:
            log_probability[_START] = 0
        else:
            orders[-1].backoff[:] = np.log10(backoff)
        orders.append(
            Ngrams(level.context, level.word, log_probability, np.zeros_like(log_probability))
        )
    if defaulted:
        logger.warning(
            "The LM text is too small or too repetitive to estimate discounts at order %s; "
            "using 0.5, 1 and 1.5 there",
            ", ".join(defaulted),
        )
    return list(ids), orders


def _with_markers(sentences: Ragged) -> Ragged:
    offsets = offsets_of(sentences.lengths + 2)
    tokens = np.full(offsets[-1], _END, np.int32)
    tokens[offsets[:-1]] = _START
    tokens[np.arange(len(sentences.values)) + 2 * sentences.rows + 1] = sentences.values
    return Ragged(tokens, offsets)


def _count(sentences: Ragged, word_count: int, order: int) -> list[_Counted]:
    tokens, positions = sentences.values, sentences.positions
    words, empty = np.arange(word_count, dtype=np.int32), np.zeros(word_count, np.int32)
    levels = [
        _Counted(empty, empty, words, np.bincount(tokens, minlength=word_count), words == _START)
    ]
    row_ending_at = tokens.copy()
    for n in range(2, order + 1):
        ends = np.flatnonzero(positions >= n - 1)
        keys = row_ending_at[ends - 1].astype(np.int64) * word_count + tokens[ends]
        _, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
        example = np.empty(len(counts), np.int64)
        example[rows] = ends
        levels.append(
            _Counted(
                row_ending_at[example - 1],
                row_ending_at[example],
                tokens[example],
                counts,
                positions[example] == n - 1,
            )
        )
        row_ending_at[ends] = rows
    return levels


def _discounts(adjusted: Array) -> list[float] | None:
    """D(0) to D(3), or None where the counts of counts cannot give them."""
    t = np.bincount(np.minimum(adjusted, 5), minlength=6)
    if not t[1:4].all():
        return None
    y = t[1] / (t[1] + 2 * t[2])
    discounts = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
    return [0, *discounts] if min(discounts) > 0 else None
