"""Fitting the ranker: first for the likelihood of the right spellings, and then for accuracy.

Expected accuracy is the sum over the words of p(right spelling | word). It is not convex, so its
steps start from the weights of the best likelihood.
"""

from dataclasses import replace

import numpy as np

from decoder.base.ragged import Array, Ragged
from smt.normalising.unseen.ranking import FEATURE_COUNT, Features, Ranker
from smt.tuning.optimisers.adam import Adam

_NEWTON_STEPS, _LIKELIHOOD_STEPS, _ACCURACY_STEPS = 10, 30, 15
_RATE, _EPSILON = 0.04, 0.05
# The weights of the squared distances from the starting weights, and of the features' from zero.
_SCORE_PENALTY, _FEATURE_PENALTY = 2.0, 15.0
_ACCURACY_SCALE = 3.0  # The gradient of accuracy is this much flatter than that of likelihood.


def fit_ranker(features: Features, counts: Array, starting_weights: Array) -> Ranker:
    """`counts` says how often each candidate was the right spelling of its word."""
    lists = Ragged(counts, features.lists)
    word, totals = lists.rows, lists.sums()
    shares, is_solvable = counts / np.maximum(totals, 1)[word], (totals > 0)[word]
    # Only the differences within a list matter. On a common scale, one rate suits all the scores.
    differences = features.scores - features.scores[features.lists[:-1]][word]
    scales = np.sqrt((differences**2).sum(axis=0) / max(len(differences), 1)) + 0.1
    of_scores = _fit_scores(differences, lists.with_values(shares), starting_weights) * scales
    # The steps work on the features that occur, which are far fewer than the hashes.
    used = np.union1d(features.of_sites, features.endings)
    features = replace(
        features,
        scores=differences / scales,
        of_sites=np.searchsorted(used, features.of_sites),
        endings=np.searchsorted(used, features.endings),
    )
    ranker, candidate_of_site = Ranker(of_scores, np.zeros(len(used))), features.sites.rows
    optimiser = Adam([ranker.of_scores, ranker.of_features], _EPSILON)
    for step in range(_LIKELIHOOD_STEPS + _ACCURACY_STEPS):
        probabilities = np.exp(ranker.log_probabilities(features))
        if step < _LIKELIHOOD_STEPS:
            by_candidate = (probabilities - shares) * is_solvable
        else:
            accuracy = lists.with_values(probabilities * shares).sums()
            by_candidate = _ACCURACY_SCALE * probabilities * (accuracy[word] - shares)
        by_site = np.bincount(
            features.sites.values, by_candidate[candidate_of_site], len(features.of_sites)
        )
        by_feature = _FEATURE_PENALTY * ranker.of_features
        for rows, slopes in ((features.of_sites, by_site), (features.endings, by_candidate)):
            by_feature += np.bincount(rows.ravel(), np.repeat(slopes, rows.shape[1]), len(used))
        by_score = np.einsum("n,nf->f", by_candidate, features.scores)
        by_score += _SCORE_PENALTY * (ranker.of_scores / scales - starting_weights) / scales
        optimiser.step([by_score, by_feature], _RATE)
    of_features = np.zeros(FEATURE_COUNT)
    of_features[used] = ranker.of_features
    return Ranker(ranker.of_scores / scales, of_features)


def _fit_scores(scores: Array, shares: Ragged, starting_weights: Array) -> Array:
    """Newton's method for the weights of the scores alone, which are few but strongly related."""
    word = shares.rows
    right = np.einsum("n,nf->f", shares.values, scores)
    is_solvable = shares.sums() > 0

    def loss_and_probabilities(weights: Array) -> tuple[float, Array]:
        totals = np.einsum("nf,f->n", scores, weights)
        sums = np.logaddexp.reduceat(totals, shares.offsets[:-1])
        penalty = _SCORE_PENALTY / 2 * ((weights - starting_weights) ** 2).sum()
        loss = sums[is_solvable].sum() - (right * weights).sum() + penalty
        return loss, np.exp(totals - sums[word]) * is_solvable[word]

    weights = starting_weights
    loss, probabilities = loss_and_probabilities(weights)
    for _ in range(_NEWTON_STEPS):
        weighted = scores * probabilities[:, None]
        means = shares.with_values(weighted).sums()
        gradient = means.sum(axis=0) - right + _SCORE_PENALTY * (weights - starting_weights)
        hessian = np.einsum("nf,ng->fg", weighted, scores) - np.einsum("nf,ng->fg", means, means)
        step = np.linalg.solve(hessian + _SCORE_PENALTY * np.eye(len(weights)), gradient)
        for share in 0.5 ** np.arange(8):
            new_loss, new_probabilities = loss_and_probabilities(weights - share * step)
            if new_loss < loss:
                weights, loss, probabilities = weights - share * step, new_loss, new_probabilities
                break
    return weights
