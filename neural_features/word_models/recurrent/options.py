"""The settings of the recurrent networks. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from neural_features.training.options import DirectionOptions, PrecisionOptions, PredictorOptions


class RecurrentOptions(PredictorOptions, DirectionOptions, PrecisionOptions):
    cell: Literal["lstm", "gru"] = Field(default="lstm", description="lstm or gru.")
    hidden: int = Field(
        default=256, ge=1, description="The width of the state and of a target word's vector."
    )
    layers: int = Field(default=1, ge=1, le=8, description="Recurrent layers.")
    proposals: int = Field(default=1, ge=1, description="The most candidates, in beams.")
    learning_rate: float = Field(
        default=0.008, gt=0, description="The peak rate; it falls linearly to 0."
    )
