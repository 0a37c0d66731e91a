"""The options of the encoder-decoder. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from decoder import Settings
from neural_features.seq2seq.methods.options import MethodOptions
from neural_features.training.options import DirectionOptions, PrecisionOptions, TrainingOptions

# Attention takes time and memory by the square of a sentence's length.
MAX_WORDS = 500
EXPANSION = 2  # A transformer's ReLU networks are this many times as wide as its vectors.
KERNEL = 3  # The subwords that a convolution sees.
KEY_WIDTH = 64  # Of the alignment head.
LONGER_FOR_BOTH_DIRECTIONS = 2  # Such a network gets this many times the epochs by default.
_DEPTHS = {"transformer": (3, 2), "rnn": (1, 1), "convolutional": (4, 3)}


class Shape(Settings):
    """The options that are needed to rebuild a stored network."""

    architecture: Literal["transformer", "rnn", "convolutional"] = Field(
        default="transformer", description="transformer, rnn (GRUs) or convolutional."
    )
    width: int = Field(
        default=192,
        ge=32,
        multiple_of=32,
        description="The width of all vectors; a multiple of 32.",
    )
    encoder_layers: int | None = Field(
        default=None, ge=1, description="By default 3; 1 for rnn, and 4 for convolutional."
    )
    decoder_layers: int | None = Field(
        default=None, ge=1, description="By default 2; 1 for rnn, and 3 for convolutional."
    )
    both_directions: bool = Field(default=False, description="Also learn to predict the source.")
    score_source: bool = Field(
        default=True, description="With both_directions, give the source's probability as a score."
    )

    @property
    def scored_directions(self) -> int:
        return 1 + (self.both_directions and self.score_source)

    @property
    def depths(self) -> tuple[int, int]:
        """The layers of the encoder and of the decoder."""
        encoder, decoder = _DEPTHS[self.architecture]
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


class Options(MethodOptions, TrainingOptions, SearchOptions, DirectionOptions, Shape):
    recipe: Literal["plain", "taught"] = Field(
        default="plain",
        description="plain, or taught: add the methods that suit the corpus's size.",
    )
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
