"""Batch MIRA as Cherry and Foster (2012) state it, with sacrebleu scoring the pseudo-document."""

import numpy as np
from sacrebleu.metrics import BLEU


def mean_weights(weights, order, largest_step, decay, metric, features, offsets, statistics):
    def gain(totals):
        totals = totals.tolist()
        if isinstance(metric, BLEU):
            # sacrebleu wants whole lengths, and only their ratio counts.
            lengths = (round(1e9 * length) for length in totals[:2])
            bleu = BLEU.compute_bleu(totals[2:6], totals[6:], *lengths, "exp")
            return bleu.score / 100 * totals[1]
        return metric._compute_f_score(totals) / 100 * totals[1] / 4

    background, visited = np.ones(statistics.shape[1]), []
    for sentence in order:
        rows = range(offsets[sentence], offsets[sentence + 1])
        gains = {row: gain(background + statistics[row]) for row in rows}
        hope = max(rows, key=lambda row: features[row] @ weights + gains[row])
        fear = max(rows, key=lambda row: features[row] @ weights - gains[row])
        difference = features[hope] - features[fear]
        loss = gains[hope] - gains[fear] - weights @ difference
        if loss > 0:
            weights = weights + min(largest_step, loss / (difference @ difference)) * difference
        background = decay * (background + statistics[hope])
        visited.append(weights)
    return np.mean(visited, axis=0)
