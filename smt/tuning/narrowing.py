"""The narrow search that tuning and calibration use on a large set.

A beam of 10 finds the same translation as a beam of 60 for most sentences, in under a third of the
time. The translations that differ are about as good, so they teach the same weights.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from decoder.search.decoder import Decoder
from decoder.search.terms import Sentence

# The beam times the number of words. A set of up to 5,000 words keeps the default beam.
_MOST_HYPOTHESES = 300_000
LEAST_BEAM = 10


def narrow_beam(decoder: Decoder, sentences: Sequence[Sentence]) -> int | None:
    """None if the set is to be searched with the model's beam."""
    # Plugins only choose among what the search proposes, so a narrow search would hide their use.
    if decoder.features.plugins or decoder.features.combiner:
        return None
    words = sum(len(sentence.words) for sentence in sentences)
    beam = max(_MOST_HYPOTHESES // max(words, 1), LEAST_BEAM)
    return beam if beam < decoder.settings.beam else None


@contextmanager
def searching_with(decoder: Decoder, beam: int | None) -> Iterator[None]:
    settings, features = decoder.settings, decoder.features

    def use(beam: int | None) -> None:
        decoder.settings = settings.changed(beam=beam)
        decoder.set_tuned(features.weights, features.combiner, features.combiner_mode)

    use(beam)
    try:
        yield
    finally:
        use(None)
