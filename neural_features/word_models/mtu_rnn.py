"""A recurrent model over minimum translation units (Hu et al. 2014).

p(e, f) = Π_k p(u_k | h_k), where h_k = cell(h_{k-1}, u_{k-1}) and the units u follow the target.

Most units are too rare to learn as wholes. The paper's answer is a second model, over the bags of
the units' words. Here one model reads a frequent unit as a whole, and a rare unit word by word.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from decoder import Array, Batch, Derivations, Ragged, Runtime, SentenceFeature, Text
from neural_features.common.contexts import word_examples
from neural_features.common.orientation import AnyFeature, Orientation
from neural_features.common.stored import StoredNetwork
from neural_features.common.units import BETWEEN_SIDES, sides_of, units_of, units_of_options
from neural_features.common.word_ids import UNKNOWN, WordIds
from neural_features.word_models.recurrent.feature import RecurrentFeature, slots_for
from neural_features.word_models.recurrent.options import RecurrentOptions
from smt import SubModel, TrainingJob

# This mark tells a word of a rare unit from a unit of only that word.
_PART = 2 * BETWEEN_SIDES


class Trainer:
    """A recurrent model of minimum translation units: each from all the units before it."""

    needs = ("source", "target", "links")

    class Options(RecurrentOptions):
        proposals: int = Field(default=3, ge=1, description="The most candidates, in beams.")
        unit_count: int = Field(default=10, ge=1, description="A rarer unit is read word by word.")

    def train(self, job: TrainingJob, options: Options) -> SubModel:
        from neural_features.word_models.predictors import train_predictor
        from neural_features.word_models.recurrent.network import RecurrentLm

        assert job.source and job.links
        units = units_of(job.source, job.target, job.links)
        least_count = max(options.unit_count, options.min_count)
        whole = WordIds.most_frequent(units, options.vocabulary // 2, least_count)
        return train_predictor(
            "mtu_rnn",
            replace(job, source=None, target=_tokens(units, whole), links=None),
            options,
            partial(word_examples, window=None, history=1),
            lambda _, counts: RecurrentLm(counts, options),
            by_sentence=True,
        )


def _tokens(units: Text, whole: WordIds) -> Text:
    """The units that `whole` knows, and the source and then the target words of the others."""
    each = np.arange(len(units.words) + 1)
    ids = whole.encode(Text(units.words, Ragged(each[:-1], each))).values.tolist()
    by_unit = Text.of(
        _parts(unit) if unit_id == UNKNOWN else [unit]
        for unit, unit_id in zip(units.words, ids, strict=True)
    )
    tokens = by_unit.ids.take(units.ids.values)
    return Text(by_unit.words, Ragged(tokens.values, tokens.offsets[units.ids.offsets]))


def _parts(unit: str) -> list[str]:
    source, target = sides_of(unit)
    return [word + _PART for word in source] + [_PART + word for word in target]


def _in_units(batch: Batch, whole: WordIds) -> Batch:
    """The batch as a language model of units must see it."""
    tokens, options = _tokens(units_of_options(batch), whole), batch.options
    no_links = Ragged(np.empty(0, np.int32), np.zeros(len(options) + 1, np.int64))
    options = replace(options, target=tokens, source_links=no_links, target_links=no_links)
    return replace(batch, options=options)


class _InSearch(RecurrentFeature):
    def start(self, batch: Batch) -> Array:
        return super().start(_in_units(batch, self._target_ids))


class _RightToLeft:
    def __init__(self, mirrored: SentenceFeature, whole: WordIds) -> None:
        self._mirrored, self._whole, self.score_count = mirrored, whole, mirrored.score_count

    def score_derivations(self, batch: Batch, derivations: Derivations) -> Array:
        return self._mirrored.score_derivations(_in_units(batch, self._whole), derivations)


def load(folder: Path, options: Mapping[str, Any], runtime: Runtime) -> AnyFeature:
    stored, orientation = StoredNetwork.open(folder, options), Orientation.of(options)
    slots = slots_for(folder, stored, options, runtime)
    if not orientation.mirrored:
        return _InSearch(stored, slots).with_proposals(options)
    mirrored = orientation.apply(RecurrentFeature(stored, slots))
    assert isinstance(mirrored, SentenceFeature)
    return _RightToLeft(mirrored, stored.target_ids)
