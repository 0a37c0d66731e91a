"""Scoring phrase pairs with a trained BRAE."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from decoder import Array, Ragged, Runtime, Text
from neural_features.common.placement import Workers, runs_on_gpu
from neural_features.common.stored import StoredNetwork
from neural_features.phrase_vectors.encoding import PhraseEncoder, tanh_layer
from neural_features.phrase_vectors.phrases import unit_length


class Feature:
    score_count = 2

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        self._stored = StoredNetwork.open(folder, options)
        weights, workers = self._stored.weights, Workers(runtime.threads)

        def encoder(side: str) -> Callable[[Ragged], Array]:
            if not runs_on_gpu(runtime):
                return PhraseEncoder(weights, f"{side}.autoencoder", workers)
            from neural_features.phrase_vectors.autoencoder import encoder_on_gpu

            return encoder_on_gpu(weights, f"{side}.autoencoder", runtime)

        self._source, self._target = encoder("source"), encoder("target")
        self._maps = tanh_layer(weights, "source.map"), tanh_layer(weights, "target.map")

    def embed(self, source: Text) -> Array:
        return self._source(self._stored.source_ids.encode(source))

    def score_pairs(self, source: Text, target: Text) -> Array:
        f, e = self.embed(source), self._target(self._stored.target_ids.encode(target))
        to_target, to_source = self._maps
        products = unit_length(to_target(f)) * e, unit_length(to_source(e)) * f
        return np.stack([product.sum(1) - 1 for product in products], 1)
