"""Finding the lines of a tuning set whose reference is far too long or too short for its source.

No system can translate such a line, but its reference still counts in the length of the set. Tuning
would make up the difference by padding or cutting the translations of all other lines.
"""

import logging
from collections.abc import Sequence

import numpy as np

logger = logging.getLogger(__name__)

# In a mismatched line, one side is this many times too long, and too long by this many characters.
_LEAST_FACTOR, _LEAST_EXCESS = 3, 30
# Mismatches that make up less of the set's text than this are harmless, and stay in the set.
_HARMLESS_SHARE = 0.01
# If more of the lines look mismatched, the lengths of the two sides are simply unrelated.
_LARGEST_SHARE = 0.25


def matched_lines(sides: Sequence[Sequence[str]]) -> list[int]:
    """The numbers, from 0, of the lines to tune on. `sides` are the source and each reference."""
    lengths = np.array([[len("".join(line.split())) for line in side] for side in sides], float)
    source, references = lengths[0], lengths[1:]
    everything, has_text = list(range(len(source))), (lengths > 0).all(axis=0)
    if not has_text.any():
        return everything
    expected = source * np.median(references[:, has_text] / source[has_text])
    shorter, longer = np.minimum(expected, references), np.maximum(expected, references)
    excess = (longer - shorter).min(axis=0)
    is_off = (longer > _LEAST_FACTOR * shorter).all(axis=0) & (excess >= _LEAST_EXCESS)
    if excess[is_off].sum() < _HARMLESS_SHARE * expected.sum() or is_off.mean() > _LARGEST_SHARE:
        return everything
    logger.warning(
        "Tuning leaves out %s of the %s lines, whose reference is far too long or too short to "
        "translate the source; the first is line %s",
        *(f"{number:,}" for number in (is_off.sum(), len(source), is_off.argmax() + 1)),
    )
    matched: list[int] = np.flatnonzero(~is_off).tolist()
    return matched
