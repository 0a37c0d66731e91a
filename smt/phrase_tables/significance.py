"""Whether a pair's two sides share more sentences than by chance (Johnson et al. 2007)."""

import math

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.lines import StrPath
from decoder.model.phrase_table import PhraseTable
from decoder.preordering.parser import Parser
from smt.corpus.parallel_text import read_usable
from smt.phrase_tables import _native
from smt.preordering.permuting import best_order, permuted_text

_EPSILON = 0.01


def significance(
    table: PhraseTable,
    parser: Parser | None,
    source: StrPath,
    target: StrPath,
    encoding: str,
    threads: int,
) -> tuple[Array, float]:
    """Return each entry's -ln p by Fisher's exact test, and the paper's threshold α + ε.

    α is the value of a pair whose two phrases occur only once, so the threshold just drops those
    pairs.
    """
    sources, targets = read_usable(source, target, encoding)
    if parser:
        sources = permuted_text(sources, best_order(parser, sources, threads))
    tested = _native.significance(
        table,
        source_text=_in_ids(sources, table.source_vocabulary),
        target_text=_in_ids(targets, table.target_vocabulary),
        threads=threads,
    )
    if 2 * np.count_nonzero(tested.shared_sentences) < len(table):
        raise UserError(
            f"most of the model's phrase pairs do not occur in {source} and {target}; "
            "give the tokenised text that it was extracted from, source first"
        )
    return tested.negative_log_p, math.log(len(sources)) + _EPSILON


def _in_ids(text: Text, vocabulary: Vocabulary) -> Ragged:
    return text.renumbered({word: number for number, word in enumerate(vocabulary.words())}, -1)
