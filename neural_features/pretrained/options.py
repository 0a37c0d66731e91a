"""The options of the feature and of the aligner. Importing this does not import torch."""

from typing import Annotated, Literal

from pydantic import Field

from decoder import Settings
from neural_features.training.options import TrainingOptions

Precision = Annotated[
    Literal["auto", "float32", "bfloat16"],
    Field(description="float32 or bfloat16; auto takes bfloat16 where the hardware has it."),
]
# An experiment file reads such an option as a folder beside the file, if there is one.
NameOrFolder = Annotated[str, Field(min_length=1, json_schema_extra={"format": "path"})]


class FineTuningOptions(Settings):
    pairs: int = Field(default=20_000, ge=1, description="The most pairs to fine-tune on.")
    rank: int = Field(default=16, ge=1, le=1024, description="The rank of the adapters.")
    epochs: int = Field(default=1, ge=1, description="Passes over the pairs in fine-tuning.")
    batch_size: int = Field(default=512, ge=1, description="Subwords in a step.")
    learning_rate: float | None = Field(
        default=None, gt=0, description="The peak rate; by default it suits what is fine-tuned."
    )

    def for_the_loop(self, usual_rate: float) -> TrainingOptions:
        return TrainingOptions(
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate or usual_rate,
            weight_decay=0,
        )


class UseOptions(Settings):
    """The options that `model.yaml` keeps. They may be changed there."""

    prompt: str = Field(
        default="",
        description="What the network reads first. {source} marks the place of the source.",
    )
    source_language: str | None = Field(
        default=None, description="The source's code, for a network of many languages."
    )
    target_language: str | None = Field(default=None, description="The target's code.")
    suggestions: int = Field(
        default=4, ge=0, le=100, description="Free translations to add, and as many steered ones."
    )
    guidance: float = Field(
        default=0.5, ge=0, lt=1, description="How far the n-best list steers; 0: not at all."
    )
    precision: Precision = "auto"


class FeatureOptions(FineTuningOptions, UseOptions):
    model: NameOrFolder = Field(
        description="A Hugging Face encoder-decoder or causal LM: its name, or its folder."
    )
    fine_tune: Literal["none", "adapters", "whole"] = Field(
        default="none", description="What learns from the corpus: none, adapters or whole."
    )


class AlignerOptions(FineTuningOptions):
    encoder: NameOrFolder = Field(
        default="sentence-transformers/LaBSE",
        description="A multilingual Hugging Face encoder: its name, or its folder.",
    )
    layer: int | None = Field(
        default=None, ge=1, description="The layer whose vectors are compared; by default, halfway."
    )
    prior: float = Field(default=0.25, ge=0, le=10, description="The weight of the HMM's links.")
    pairs: int = Field(default=0, ge=0, description="The most pairs to fine-tune the encoder on.")
    precision: Precision = "auto"
