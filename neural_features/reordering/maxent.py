"""The maximum-entropy reordering model (Xiong et al. 2006).

    p(o | previous pair, current pair) ∝ exp(Σ_k θ_ko)

The features k are the first and last words of the four phrases, singly and in pairs.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from decoder import Runtime
from neural_features.common.stored import StoredNetwork
from neural_features.phrase_vectors.corpus import Corpus
from neural_features.reordering.boundary_words import BoundaryClassifier
from neural_features.reordering.feature import STARTING_WEIGHTS, ReorderingFeature
from neural_features.reordering.joins.maxent import WEIGHTS, MaxentJoins
from neural_features.reordering.options import ReorderingOptions
from smt import SubModel, TrainingJob


class Trainer:
    """Predicts each phrase pair's orientation from its boundary words and the previous pair's."""

    needs = ("source", "target", "links")

    class Options(ReorderingOptions):
        learning_rate: float = Field(default=0.01, gt=0, description="The peak rate.")

    def train(self, job: TrainingJob, options: Options) -> SubModel:
        from neural_features.reordering.maxent_network import train_maxent

        corpus = Corpus(job, options)
        parameters = train_maxent(corpus, options)
        return corpus.save_sub_model("maxent_reordering", parameters, STARTING_WEIGHTS)


class Feature(ReorderingFeature):
    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        stored = StoredNetwork.open(folder, options)
        super().__init__(stored, BoundaryClassifier(stored.weights["weights"]))

    def for_chart(self) -> MaxentJoins | None:
        """The first release trained no weights for joins."""
        return MaxentJoins(self.stored) if WEIGHTS in self.stored.weights else None
