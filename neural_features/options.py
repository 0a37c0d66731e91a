"""Options of the shared training loop. Importing this does not import torch."""

from pydantic import Field

from decoder import Settings


class TrainingOptions(Settings):
    epochs: int = Field(default=8, ge=1, description="The most passes over the data.")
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
