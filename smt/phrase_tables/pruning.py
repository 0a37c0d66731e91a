"""Making a model with only the better part of its phrase table."""

import logging
import math
from typing import NamedTuple

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import thread_count
from decoder.features.preordering import parser_of
from decoder.files.lines import StrPath
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable
from smt.extraction.scoring import good_turing
from smt.phrase_tables.rewriting import rewrite_table, rewriting
from smt.phrase_tables.scored import ScoredTable
from smt.phrase_tables.significance import significance

logger = logging.getLogger(__name__)

COUNT, SIGNIFICANCE, TOP_K = "count", "significance", "top-k"
_DEFAULT_TOP = 20


class _Amount(NamedTuple):
    keep: float | None
    threshold: float | None
    top: int | None


def prune(
    model: StrPath,
    output: StrPath,
    *,
    by: str,
    keep: float | None = None,
    threshold: float | None = None,
    top: int | None = None,
    source: StrPath | None = None,
    target: StrPath | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> None:
    """`by` is "count", "significance", "top-k", or a feature with stored scores."""
    opened = Model(model)
    _check_criterion(opened, by, source, target)
    _check_amount(by, keep, threshold, top)
    with rewriting(model, output, inputs=[source, target]) as (scored, copy):
        corpus = (source, target, encoding) if source and target else None
        kept = _chosen(scored, by, _Amount(keep, threshold, top), corpus, thread_count(threads))
        is_kept = np.zeros(len(scored.table), bool)
        is_kept[kept] = True
        rewrite_table(scored, is_kept, copy, rounded=False)
    logger.info(
        "Kept %s of %s phrase pairs (%.1f%%)",
        f"{len(kept):,}",
        f"{len(scored.table):,}",
        100 * len(kept) / len(scored.table),
    )


def _chosen(
    scored: ScoredTable,
    by: str,
    amount: _Amount,
    corpus: tuple[StrPath, StrPath, str] | None,
    threads: int,
) -> Array:
    """The entries to keep. `corpus` is the source, the target and their encoding."""
    keep, threshold, top = amount
    table = scored.table
    rank = _ranks(table, scored.weighted(slice(None)))
    source_lengths = table.source_lengths()
    if by == COUNT:
        merit = _expected_counts(table, source_lengths)
    elif by == TOP_K:
        merit, threshold = -rank.astype(np.float32), 1 - (top or _DEFAULT_TOP)
    elif corpus:
        merit, usual_threshold = significance(table, parser_of(scored.model), *corpus, threads)
        threshold = usual_threshold if threshold is None else threshold
    else:
        merit = scored.stored[by][:].mean(axis=1)
    # Each source word keeps its best translation, so that no word becomes unknown.
    merit[(source_lengths == 1) & (rank == 0)] = np.inf
    if keep is None:
        assert threshold is not None
        kept = np.flatnonzero(merit >= threshold)
    else:
        count = max(math.ceil(keep * len(table)), np.count_nonzero(merit == np.inf))
        kept = np.sort(np.lexsort((rank, source_lengths, -merit))[:count])
    if not len(kept):
        raise UserError("no phrase pair would be left; lower the threshold")
    return kept


def _check_criterion(model: Model, by: str, source: StrPath | None, target: StrPath | None) -> None:
    stored = [name for name, entry in model.config.features.items() if entry.scores]
    choices = [COUNT, SIGNIFICANCE, TOP_K, *stored]
    if by not in choices:
        raise UserError(
            f"{model.folder} has no stored scores named '{by}'; prune by "
            f"{' or '.join(choices)}, or first add them with 'smt train brae --model'"
        )
    if by == SIGNIFICANCE and not (source and target):
        raise UserError("significance is counted in the training text; give --source and --target")
    if by != SIGNIFICANCE and (source or target):
        raise UserError("only significance takes --source and --target")


def _check_amount(by: str, keep: float | None, threshold: float | None, top: int | None) -> None:
    if by == TOP_K:
        flag, other_flag, unwanted = "--top", "--threshold", threshold
    else:
        flag, other_flag, unwanted = "--threshold", "--top", top
    given = sum(value is not None for value in (keep, threshold, top))
    if unwanted is not None:
        raise UserError(f"pruning by {by} takes --keep or {flag}, not {other_flag}")
    if given > 1 or (not given and by not in (SIGNIFICANCE, TOP_K)):
        raise UserError(f"give either --keep or {flag}")
    if keep is not None and not 0 < keep <= 1:
        raise UserError(f"--keep is a share above 0 and at most 1, such as 0.3, not {keep:g}")
    if top is not None and top < 1:
        raise UserError(f"--top must be at least 1, not {top}")


def _expected_counts(table: PhraseTable, source_lengths: Array) -> Array:
    """How often each pair can be expected in a new text of the same size.

    Each source length is smoothed apart, since a long pair that was seen once hardly ever recurs.
    """
    counts = np.rint(table.entry_counts().pair).astype(np.int64)
    if not counts.any():
        raise UserError("the phrase table has no counts; prune it in another way")
    expected = np.empty(len(table), np.float32)
    for length in np.flatnonzero(np.bincount(source_lengths)):
        of_length = source_lengths == length
        expected[of_length] = good_turing(counts[of_length])
    return expected


def _ranks(table: PhraseTable, scores: Array) -> Array:
    """The rank of each entry among the translations of its source phrase, from 0."""
    by_source = table.grouped_by_source(scores)
    ranks = np.empty(len(scores), np.int32)
    ranks[np.lexsort((-scores, by_source.rows))] = by_source.positions
    return ranks
