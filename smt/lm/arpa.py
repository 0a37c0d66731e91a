"""Writing ARPA files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from decoder.ngram import NgramModel
from decoder.ragged import Array
from decoder.vocabulary import Vocabulary
from smt.lm import _native

_BLOCK_NGRAMS = 100_000


class Ngrams(NamedTuple):
    """The n-grams of one order."""

    context: Array  # A row of the order below.
    word: Array
    log_probability: Array
    backoff: Array


def arpa_blocks(words: Sequence[str], orders: list[Ngrams]) -> Iterator[bytes]:
    counts = "".join(f"ngram {n}={len(ngrams.word)}\n" for n, ngrams in enumerate(orders, 1))
    yield f"\\data\\\n{counts}".encode()
    vocabulary = Vocabulary.of(words)
    for n, ngrams in enumerate(orders, 1):
        yield f"\n\\{n}-grams:\n".encode()
        for begin in range(0, len(ngrams.word), _BLOCK_NGRAMS):
            end = begin + _BLOCK_NGRAMS
            yield _native.format_ngrams(vocabulary, orders[:n], begin, end, n < len(orders))
    yield b"\n\\end\\\n"


def ngrams_of(model: NgramModel) -> list[Ngrams]:
    """Undo the compilation of a model."""
    listed = np.concatenate([model.unigrams, model.transitions[model.transitions[:, 0] != 0]])
    state, word, log_probability, following = listed[np.lexsort((listed[:, 1], listed[:, 0]))].T
    backoff_of_state = model.states[:, 2].view(np.float32)
    row_of_state = np.zeros(len(model.states), np.int32)
    first_states = [0, *model.states_up_to_order]
    orders = []
    for n in range(1, model.order + 1):
        rows = slice(*np.searchsorted(state, first_states[n - 1 : n + 1]))
        is_state = following[rows] >= first_states[n]
        row_of_state[following[rows][is_state]] = np.flatnonzero(is_state)
        orders.append(
            Ngrams(
                row_of_state[state[rows]],
                word[rows].astype(np.int32),
                log_probability[rows].copy().view(np.float32),
                np.where(is_state, backoff_of_state[following[rows]], np.float32(0)),
            )
        )
    return orders
