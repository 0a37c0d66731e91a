"""Adding up the counts that the parts of a corpus give."""

import numpy as np

from decoder.base.ragged import Array


def summed(keys: list[Array], counts: list[Array]) -> tuple[Array, Array]:
    """The distinct keys in order, and the sum of each key's counts."""
    joined = np.concatenate(keys)
    order = np.argsort(joined, kind="stable")  # This merges sorted runs in linear time.
    ordered = joined[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])
    return ordered[starts], np.add.reduceat(np.concatenate(counts)[order], starts)
