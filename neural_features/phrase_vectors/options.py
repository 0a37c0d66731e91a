"""Options of the models over phrases. Importing this does not import torch."""

from pydantic import Field

from neural_features.options import VocabularyOptions


class VectorOptions(VocabularyOptions):
    embedding: int = Field(default=64, ge=1, description="The width of a word vector.")


class AutoencoderOptions(VectorOptions):
    reconstruction: float = Field(
        default=0.15, gt=0, lt=1, description="The reconstruction error's share of the loss."
    )
