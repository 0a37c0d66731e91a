"""The phrase pairs that forced decoding vouches for."""

import numpy as np

from decoder import Array, Ragged

_LONGEST = 7


def reliable_spans(sentence: Array, steps: Ragged) -> tuple[Array, Array]:
    """The sentence and the four bounds of each step, and of each run of steps that forms a pair.

    Forced decoding prefers short phrases; the runs are the long ones that agree with it.
    """
    spans, derivation = steps.values, steps.rows
    first, bounds, covered = np.arange(len(spans)), spans, spans[:, 1] - spans[:, 0]
    found = [(first, bounds)]
    for more in range(1, _LONGEST):
        going_on = first + more < steps.offsets[derivation[first] + 1]
        first, bounds, covered = first[going_on], bounds[going_on], covered[going_on]
        added = spans[first + more]
        bounds[:, ::2] = np.minimum(bounds[:, ::2], added[:, ::2])
        bounds[:, 1::2] = np.maximum(bounds[:, 1::2], added[:, 1::2])
        covered += added[:, 1] - added[:, 0]
        lengths = bounds[:, 1::2] - bounds[:, ::2]
        is_pair = (lengths[:, 0] == covered) & (lengths.max(axis=1) <= _LONGEST)
        found.append((first[is_pair], bounds[is_pair]))
    firsts, all_bounds = map(np.concatenate, zip(*found, strict=True))
    return sentence[derivation[firsts]], all_bounds
