"""The phrase pairs of an aligned corpus, with their counts and lexical weights."""

from typing import NamedTuple

import numpy as np

from decoder.phrase_table import ReorderingModel
from decoder.ragged import Array, Ragged, offsets_of
from smt.corpus import AlignedCorpus
from smt.extraction import _native


class CorpusSide(NamedTuple):
    """See `native/phrase_counter.h`."""

    text: Ragged
    link_positions: Ragged
    partners: Ragged
    lexical_factor: Array


class PhraseCounts(NamedTuple):
    sources: Ragged
    source_entries: Array  # How many entries each source has. The rest is by entry.
    targets: Ragged
    target_id: Array
    count_of_pair: Array
    inverse_lexical: Array
    direct_lexical: Array
    orientations: Array
    link_pattern: Array
    link_patterns: Ragged


def count_phrases(
    corpus: AlignedCorpus, max_length: int, reordering: ReorderingModel | None, threads: int
) -> PhraseCounts:
    source, target = corpus.source.ids, corpus.target.ids
    source_ends, target_ends = corpus.links.tokens(corpus.source, corpus.target)
    sources, entries, targets, ids, count, inverse, direct, orientations, pattern, patterns = (
        _native.count_phrases(
            _side(source, corpus.links.source, source_ends, target, target_ends),
            _side(target, corpus.links.target, target_ends, source, source_ends),
            max_length,
            reordering,
            threads,
        )
    )
    return PhraseCounts(
        Ragged(*sources),
        entries,
        Ragged(*targets),
        ids,
        count,
        inverse,
        direct,
        orientations.reshape(len(count), reordering.score_count if reordering else 0),
        pattern,
        Ragged(*patterns),
    )


def _side(
    text: Ragged, positions: Ragged, ends: Array, other: Ragged, other_ends: Array
) -> CorpusSide:
    links_of_token = np.bincount(ends, minlength=len(text.values))
    partners = other_ends[np.argsort(ends, kind="stable")].astype(np.int32)
    return CorpusSide(
        text,
        positions,
        Ragged(partners, offsets_of(links_of_token)),
        _lexical_factors(text.values, ends, links_of_token, other.values, other_ends),
    )


def _lexical_factors(
    words: Array, ends: Array, links_of_token: Array, given_words: Array, given_ends: Array
) -> Array:
    """For each token e, the mean of w(e|f) over its links, or w(e|NULL) if it has none.

    A phrase pair holds all the links of its words, so these factors do not depend on the phrase.
    """
    given = given_words[given_ends]
    _, pair, pair_counts = np.unique(
        given.astype(np.int64) << 32 | words[ends], return_inverse=True, return_counts=True
    )
    # An unaligned word counts once, as if linked to NULL.
    uses = np.maximum(np.bincount(given_ends, minlength=len(given_words)), 1)
    by_link = np.round(pair_counts[pair] / np.bincount(given_words, uses)[given], 7)
    factors: Array = np.bincount(ends, by_link, len(words)) / np.maximum(links_of_token, 1)
    unaligned = words[links_of_token == 0]
    factors[links_of_token == 0] = np.round(np.bincount(unaligned)[unaligned] / len(unaligned), 7)
    return factors
