"""Translating with a model folder, and the API of feature plugins.

The names below and `decoder.testing.check_feature` are public; the modules behind them are not.
"""

from decoder.errors import UserError
from decoder.features import (
    Batch,
    Derivations,
    Extension,
    Options,
    PairFeature,
    PhraseFeature,
    SentenceFeature,
    StatefulFeature,
    Suggester,
    Suggestions,
)
from decoder.nbest import Hypothesis, Phrase
from decoder.ragged import Array, Ragged
from decoder.runtime import Runtime
from decoder.search import Decoder
from decoder.settings import Settings
from decoder.vocabulary import Text

__all__ = [
    "Array",
    "Batch",
    "Decoder",
    "Derivations",
    "Extension",
    "Hypothesis",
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
    "UserError",
]
