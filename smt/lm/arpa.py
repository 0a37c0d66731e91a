"""Writing ARPA files."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from decoder.base.pools import in_order
from decoder.base.vocabulary import Vocabulary
from decoder.model.ngram import NgramModel
from smt.lm import _native
from smt.sharding.disk_arrays import even_runs

_BLOCK_NGRAMS = 100_000


def arpa_blocks(
    model: NgramModel, spellings: Sequence[str] | None = None, threads: int = 1
) -> Iterator[bytes]:
    """The ARPA file of a verified model, a block of bytes at a time."""
    vocabulary = Vocabulary.of(spellings) if spellings else model.vocabulary
    writer = _native.ArpaWriter(model.compact_layout(), vocabulary)
    by_first_word = writer.counts().reshape(model.order, -1)
    counts = by_first_word.sum(axis=1).tolist()
    announced = "".join(f"ngram {order}={count}\n" for order, count in enumerate(counts, 1))
    yield f"\\data\\\n{announced}".encode()
    with ThreadPoolExecutor(threads) as pool:
        for order, count in enumerate(counts, 1):
            yield f"\n\\{order}-grams:\n".encode()
            runs = even_runs(by_first_word[order - 1], count // _BLOCK_NGRAMS + 1)
            yield from in_order(pool, partial(_lines, writer, order), runs, ahead=threads)
    yield b"\n\\end\\\n"


def _lines(writer: _native.ArpaWriter, order: int, words: tuple[int, int]) -> bytes:
    return writer.lines(order, *words)
