"""The options of the encoder-decoder. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from decoder import Settings
from neural_features.training.options import DirectionOptions, PrecisionOptions, TrainingOptions

# Attention takes time and memory by the square of a sentence's length.
MAX_WORDS = 500
EXPANSION = 2  # A transformer's ReLU networks are this many times as wide as its vectors.


class Shape(Settings):
    """The options that are needed to rebuild a stored network."""

    architecture: Literal["transformer", "rnn"] = Field(
        default="transformer", description="transformer, or rnn: GRUs with additive attention."
    )
    width: int = Field(
        default=192,
        ge=32,
        multiple_of=32,
        description="The width of all vectors; a multiple of 32.",
    )
    encoder_layers: int | None = Field(
        default=None, ge=1, description="By default 3 in a transformer, and 1 in an rnn."
    )
    decoder_layers: int | None = Field(
        default=None, ge=1, description="By default 2 in a transformer, and 1 in an rnn."
    )
    both_directions: bool = Field(
        default=False, description="Also learn to predict the source, and score that too."
    )

    @property
    def depths(self) -> tuple[int, int]:
        """The layers of the encoder and of the decoder."""
        encoder, decoder = (3, 2) if self.architecture == "transformer" else (1, 1)
        return self.encoder_layers or encoder, self.decoder_layers or decoder


class SearchOptions(PrecisionOptions):
    suggestions: int = Field(
        default=5,
        ge=0,
        le=100,
        description="The network's translations to add to an n-best list.",
    )
    length_normalisation: float = Field(
        default=1.0,
        ge=0,
        le=2,
        description="A lone network ranks by log p / length ** this.",
    )


class Options(TrainingOptions, SearchOptions, DirectionOptions, Shape):
    predict: Literal["target", "source"] = Field(
        default="target",
        description="The side to predict: target, or source, which only rescores n-best lists.",
    )
    merges: int | None = Field(
        default=None, ge=0, description="Subwords beyond the characters; by default by corpus size."
    )
    epochs: int | None = Field(
        default=None, ge=1, description="The most passes; by default by corpus size, from 60 to 4."
    )
    batch_size: int = Field(
        default=4096, ge=1, description="Predicted subwords in a step; fewer on small corpora."
    )
    learning_rate: float = Field(
        default=0.005, gt=0, description="The peak rate; it falls linearly to 0."
    )
    patience: int = Field(
        default=10, ge=1, description="Stop after this many epochs without a new best."
    )
    dropout: float = Field(
        default=0.25, ge=0, lt=1, description="The dropout rate on word vectors and layers."
    )
    word_dropout: float = Field(
        default=0.1, ge=0, lt=1, description="The share of input subwords that are hidden."
    )
    label_smoothing: float = Field(
        default=0.1,
        ge=0,
        lt=1,
        description="The share of each label spread over all subwords.",
    )
    consistency: float = Field(
        default=0, ge=0, description="R-Drop's weight in the last 40% of the epochs."
    )
    average: int = Field(
        default=4, ge=1, description="Keep the mean of this many last epochs, if it is better."
    )
