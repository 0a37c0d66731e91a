"""Options that sub-models share. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from decoder import Settings


class TrainingOptions(Settings):
    epochs: int | None = Field(
        default=None, ge=1, description="The most passes; by default 8, and fewer on large corpora."
    )
    batch_size: int = Field(
        default=1024, ge=1, description="Examples in a step; fewer on small corpora."
    )
    learning_rate: float = Field(
        default=0.003, gt=0, description="The peak rate; it falls linearly to 0."
    )
    weight_decay: float = Field(default=0.1, ge=0, description="AdamW's decoupled weight decay.")
    patience: int = Field(
        default=3, ge=1, description="Stop after this many epochs without a new best."
    )


class VocabularyOptions(TrainingOptions):
    vocabulary: int = Field(default=50_000, ge=1, description="The most words of each language.")
    min_count: int = Field(default=2, ge=1, description="Rarer words are unknown to the network.")


class PredictorOptions(VocabularyOptions):
    """The options of every network that predicts words."""

    dropout: float = Field(
        default=0.2, ge=0, lt=1, description="The dropout rate on word vectors and hidden layers."
    )
    samples: int = Field(
        default=1024, ge=8, description="Words over which a step sums the softmax."
    )
    normalisation: float = Field(default=0.1, ge=0, description="The weight of log² Z in the loss.")


class DirectionOptions(Settings):
    direction: Literal["left-to-right", "right-to-left"] = Field(
        default="left-to-right",
        description="left-to-right or right-to-left; the latter only rescores n-best lists.",
    )


class PrecisionOptions(Settings):
    precision: Literal["int8", "float32"] = Field(
        default="int8", description="The arithmetic of decoding on a CPU: int8, or float32."
    )


class SourceOptions(Settings):
    window: int = Field(
        default=4, ge=0, le=16, description="Source words on each side of the affiliated one."
    )
    predict: Literal["target", "source"] = Field(
        default="target",
        description="The side to predict: target, or source, which only rescores n-best lists.",
    )
