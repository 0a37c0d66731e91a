"""Scoring finished derivations from scratch, with a feature of any kind."""

from typing import Any

import numpy as np

from decoder.base.ragged import Array
from decoder.features.batch import Batch, Derivations
from decoder.features.checked_calls import (
    checked_extension,
    checked_scores,
    option_scores,
    tree_scores,
)
from decoder.features.protocols import (
    Feature,
    JoinFeature,
    PairFeature,
    PhraseFeature,
    SentenceFeature,
    StatefulFeature,
)
from decoder.search.nbest import NBestLists

_STEPS_BETWEEN_KEEPS = 3


def replay(feature: Feature, batch: Batch, derivations: Derivations) -> Array:
    if isinstance(feature, PairFeature | PhraseFeature):
        scores = option_scores(feature, batch)
        return derivations.options.with_values(scores[derivations.options.values]).sums()
    if isinstance(feature, SentenceFeature):
        scores = feature.score_derivations(batch, derivations)
        return checked_scores(feature, scores, len(derivations))
    if isinstance(feature, JoinFeature):
        return tree_scores(feature, batch, derivations)
    if hasattr(feature, "score_finished"):
        return checked_scores(feature, feature.score_finished(batch, derivations), len(derivations))
    return replay_steps(feature, batch, derivations)


def rescore_contenders(
    lists: NBestLists, feature: Any, columns: slice, weights: Array, places: int
) -> None:
    """Replace the feature's scores in `lists`, letting it give up on hopeless derivations.

    Afterwards only the best `places` derivations of each list are sure to have their true scores.
    """
    without_feature = lists.totals - (lists.features[:, columns] * weights).sum(axis=1)
    scores = feature.score_contenders(
        lists.batch, lists.derivations, without_feature, weights, places
    )
    lists.features[:, columns] = checked_scores(feature, scores, len(without_feature))
    lists.totals[:] = without_feature + (lists.features[:, columns] * weights).sum(axis=1)


def replay_steps(feature: StatefulFeature, batch: Batch, derivations: Derivations) -> Array:
    """Advance all derivations a phrase at a time. A prefix that several share is scored once."""
    steps, lengths = derivations.options, derivations.options.lengths
    totals = np.zeros((len(derivations), feature.score_count))
    handles = np.asarray(feature.start(batch), np.int64)[derivations.sentence]
    prefixes = derivations.sentence.astype(np.int64)
    for depth in range(lengths.max(initial=0)):
        active = np.flatnonzero(lengths > depth)
        options = steps.values[steps.offsets[active] + depth]
        _, first, shared = np.unique(
            prefixes[active] * len(batch.options) + options, return_index=True, return_inverse=True
        )
        is_final = lengths[active[first]] == depth + 1
        extension = checked_extension(feature, handles[active[first]], options[first], is_final)
        totals[active] += extension.scores[shared]
        handles[active], prefixes[active] = extension.handles[shared], shared
        if hasattr(feature, "keep") and (depth + 1) % _STEPS_BETWEEN_KEEPS == 0:
            feature.keep(np.unique(extension.handles))
    return totals
