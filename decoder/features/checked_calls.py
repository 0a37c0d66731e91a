"""Calling a plugin, and checking its answer before native code reads it.

A wrong shape or a NaN would be hard to trace once it had entered the search.
"""

import numpy as np

from decoder.base.limits import LARGEST_SCORE
from decoder.base.ragged import Array
from decoder.features.batch import Batch, Derivations
from decoder.features.protocols import (
    Extension,
    Feature,
    JoinFeature,
    Leaves,
    PairFeature,
    PhraseFeature,
    StatefulFeature,
)
from decoder.features.trees import Joins, Trees


def check_protocol(feature: object) -> None:
    if not isinstance(feature, Feature):
        raise TypeError(
            f"{type(feature).__name__} is not a feature: it needs score_count, and then either "
            "score_pairs, score_options, score_derivations, all of start, extend and exact_keys, "
            "or all of leaves, join and exact_keys"
        )


def checked_scores(feature: Feature, scores: Array, count: int) -> Array:
    scores = np.asarray(scores, np.float32)
    name, expected = type(feature).__name__, (count, feature.score_count)
    if scores.shape != expected:
        raise ValueError(f"{name} returned scores of shape {scores.shape}, not {expected}")
    if not (np.abs(scores) <= LARGEST_SCORE).all():
        raise ValueError(f"{name} returned scores that are not finite, or beyond {LARGEST_SCORE:g}")
    return scores


def option_scores(feature: PairFeature | PhraseFeature, batch: Batch) -> Array:
    options = batch.options
    if isinstance(feature, PhraseFeature):
        return checked_scores(feature, feature.score_options(batch), len(options))
    scores = feature.score_pairs(batch.source_phrases(), options.target)
    return np.where(options.copied[:, None], 0, checked_scores(feature, scores, len(options)))


def checked_extension(
    feature: StatefulFeature, parents: Array, options: Array, is_final: Array
) -> Extension:
    return _checked_states(feature, feature.extend(parents, options, is_final), len(parents))


def checked_leaves(feature: JoinFeature, batch: Batch) -> Leaves:
    scores, handles = feature.leaves(batch)
    handles, count = np.asarray(handles), len(batch.options)
    if handles.shape != (count,) or (count and handles.dtype.kind not in "iu"):
        raise ValueError(f"{type(feature).__name__} must return an integer handle for each option")
    return Leaves(checked_scores(feature, scores, count), handles.astype(np.int64))


def checked_join(feature: JoinFeature, joins: Joins) -> Extension:
    return _checked_states(feature, feature.join(joins), len(joins))


def tree_scores(feature: JoinFeature, batch: Batch, derivations: Derivations) -> Array:
    """Build all trees from the leaves up. A subtree that several share is scored once."""
    trees, leaves = Trees.of(batch, derivations), checked_leaves(feature, batch)
    handles = np.append(leaves.handles, np.zeros(len(trees.joins), np.int64))
    scores = np.vstack([leaves.scores, np.zeros((len(trees.joins), feature.score_count))])
    for rows in trees.levels():
        extension = checked_join(feature, trees.joins.take(rows).renumbered(handles))
        nodes = len(batch.options) + rows
        scores[nodes], handles[nodes] = extension.scores, extension.handles
    return trees.nodes.with_values(scores[trees.nodes.values]).sums()


def _checked_states(feature: Feature, extension: Extension, count: int) -> Extension:
    scores, handles, keys = extension
    handles, keys = np.asarray(handles), np.asarray(keys)
    integers = all(array.dtype.kind in "iub" for array in (handles, keys))
    if not integers or handles.shape != (count,) or keys.ndim != 2 or len(keys) != count:
        raise ValueError(
            f"{type(feature).__name__} must return integer handles [n] and integer keys [n, width]"
        )
    return Extension(checked_scores(feature, scores, count), handles, keys)
