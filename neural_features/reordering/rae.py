"""The neural reordering model (Li et al. 2013, 2014).

    h = tanh(W [f'; f; e'; e] + b)

f' and e' are the vectors that recursive autoencoders give the previous phrase pair, and f and e are
the vectors of the current pair. Two outputs are computed from h. A softmax gives p(orientation). A
linear layer gives the merit of the move, a score that is trained for expected BLEU.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from decoder import Array, Runtime
from neural_features.common.stored import StoredNetwork
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.phrase_vectors.options import SHARPNESS
from neural_features.phrase_vectors.phrases import unit_length
from neural_features.reordering import _native
from neural_features.reordering.feature import STARTING_WEIGHTS, ReorderingFeature
from neural_features.reordering.joins.rae import PREFIX, RaeJoins
from neural_features.reordering.options import RaeOptions
from smt import SubModel, TrainingJob


class Trainer:
    """Predicts each phrase pair's orientation from its vectors and those of the previous pair."""

    needs = ("source", "target", "links")
    Options = RaeOptions

    def train(self, job: TrainingJob, options: RaeOptions) -> SubModel:
        from neural_features.reordering.rae_network import train_rae

        corpus = Corpus(job, options)
        weights = [*STARTING_WEIGHTS, 0.8 / SHARPNESS]
        return corpus.save_sub_model("rae_reordering", train_rae(corpus, options), weights)


class Feature(ReorderingFeature):
    score_count = ReorderingFeature.score_count + 1

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        stored = StoredNetwork.open(folder, options)
        weights = stored.weights
        source, target = np.hsplit(weights["first.weight"], 2)
        half_bias = weights["first.bias"] / 2

        def layer(name: str) -> _native.Layer:
            by_input = np.ascontiguousarray(weights[f"{name}.weight"].T)
            return _native.Layer(weights=by_input, bias=weights[f"{name}.bias"])

        def phrase_encoder(side: str, first: Array) -> _native.PhraseEncoder:
            # One layer gives a phrase's products as the previous phrase and as the current phrase.
            # Each side's previous phrase carries half of the bias, so a transition adds it once.
            both_roles = _native.Layer(
                weights=np.ascontiguousarray(np.vstack(np.hsplit(first, 2)).T),
                bias=np.append(half_bias, np.zeros_like(half_bias)),
            )
            return _native.PhraseEncoder(
                words=unit_length(weights[f"{side}.words"]),
                encoder=layer(f"{side}.encoder"),
                decoder=layer(f"{side}.decoder"),
                first=both_roles,
            )

        classifier = _native.Classifier(
            source=phrase_encoder("source", source),
            target=phrase_encoder("target", target),
            output_weight=weights["output.weight"],
            output_bias=weights["output.bias"],
            threads=runtime.threads,
        )
        super().__init__(stored, classifier)
        self._threads = runtime.threads

    def for_chart(self) -> RaeJoins | None:
        """The first release trained no weights for joins."""
        has_joins = any(name.startswith(PREFIX) for name in self.stored.weights)
        return RaeJoins(self.stored, self.classifier, self._threads) if has_joins else None
