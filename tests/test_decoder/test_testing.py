import numpy as np
import pytest
from support.plugins import (
    FEATURES,
    JOIN_FEATURES,
    Bigrams,
    Brackets,
    DeepBrackets,
    LongMemory,
    Plugin,
    Spans,
)

from decoder.testing import check_feature

WORDS = ["a", "b"], ["x", "y"]


@pytest.mark.parametrize("feature", (FEATURES | JOIN_FEATURES).values())
def test_sound_plugins_pass(feature):
    check_feature(feature(), *WORDS)


class ClaimsExactKeys(LongMemory):
    exact_keys = True


class ClaimsExactJoins(DeepBrackets):
    exact_keys = True


class HasABrokenStandIn(Bigrams):
    def for_chart(self):
        return ClaimsExactJoins()


class HasAWrongStandIn(Bigrams):
    def for_chart(self):
        return Spans()


class SpoilsItsParts(Brackets):
    def join(self, joins):
        extension = super().join(joins)
        for handle in joins.first:
            self.texts[handle] = ()
        return extension


class GivesUpAtOnce(Bigrams):
    def score_contenders(self, batch, derivations, totals, weights, places):
        return np.zeros((len(derivations), 1))


class SeesItsBatch(Spans):
    def score_options(self, batch):
        return super().score_options(batch) + len(batch.source)


class Unseeded(Spans):
    def score_options(self, batch):
        return np.random.default_rng().random((len(batch.options), 1))


class Flat(Spans):
    def score_options(self, batch):
        return super().score_options(batch)[:, 0]


class Infinite(Bigrams):
    def estimate(self, options):
        return np.full((len(options), 1), -np.inf)


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (ClaimsExactKeys, "equal keys"),
        (ClaimsExactJoins, "equal keys"),
        (HasABrokenStandIn, "ClaimsExactJoins: states with equal keys"),
        (HasAWrongStandIn, "must return a join feature"),
        (SpoilsItsParts, "SpoilsItsParts"),
        (GivesUpAtOnce, "changes the best"),
        (SeesItsBatch, "rest of the batch"),
        (Unseeded, "between calls"),
        (Flat, "shape"),
        (Infinite, "not finite"),
        (Plugin, "not a feature"),
    ],
)
def test_broken_plugins_fail(feature, message):
    with pytest.raises((AssertionError, ValueError, TypeError), match=message):
        check_feature(feature(), *WORDS)
