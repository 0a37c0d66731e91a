"""Options of the recursive network. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from neural_features.phrase_vectors.options import ListOptions


class RecursiveOptions(ListOptions):
    variant: Literal["type-dependent", "r2nn"] = Field(
        default="r2nn",
        description="type-dependent, where a join sees only its two parts, or r2nn, where it also "
        "reads the words at its bounds.",
    )
    embedding: int = Field(default=32, ge=1, description="The width of a word vector.")
    hidden: int = Field(default=64, ge=1, description="The width of a node's vector.")
    dropout: float = Field(default=0.1, ge=0, lt=1, description="The dropout rate on word vectors.")
    margin: float = Field(
        default=5, gt=0, description="The margin for a difference of 100 BLEU points."
    )
    nbest: int = Field(default=20, ge=2, description="Decoded translations of a sentence.")
    derivations: int = Field(default=1, ge=0, description="Forced derivations of a sentence pair.")
    learning_rate: float = Field(default=0.005, gt=0, description="The peak rate.")
