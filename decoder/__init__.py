"""Translating with a model folder, and the API of feature plugins.

The names below and `decoder.testing.check_feature` are public; the modules behind them are not.
"""

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations, Options
from decoder.features.protocols import (
    Extension,
    JoinFeature,
    Leaves,
    PairFeature,
    PhraseFeature,
    SentenceFeature,
    StatefulFeature,
    Suggester,
    Suggestions,
)
from decoder.features.trees import Joins, Trees
from decoder.files.settings import Settings
from decoder.search.decoder import Decoder
from decoder.search.nbest import Hypothesis, Phrase

__all__ = [
    "Array",
    "Batch",
    "Decoder",
    "Derivations",
    "Extension",
    "Hypothesis",
    "JoinFeature",
    "Joins",
    "Leaves",
    "Options",
    "PairFeature",
    "Phrase",
    "PhraseFeature",
    "Ragged",
    "Runtime",
    "SentenceFeature",
    "Settings",
    "StatefulFeature",
    "Suggester",
    "Suggestions",
    "Text",
    "Trees",
    "UserError",
]
