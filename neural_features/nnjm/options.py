"""The joint model's settings, and the files of a trained one."""

from pydantic import Field

from neural_features.options import TrainingOptions

FORMAT_VERSION = 1
WEIGHTS_FILE = "network.safetensors"
SOURCE_WORDS_FILE, TARGET_WORDS_FILE = "source-words.json", "target-words.json"


class NnjmOptions(TrainingOptions):
    window: int = Field(
        default=4, ge=0, le=16, description="Source words on each side of the affiliated one."
    )
    history: int = Field(
        default=3, ge=1, le=16, description="Target words before the predicted one."
    )
    embedding: int = Field(default=96, ge=1, description="The width of a word vector.")
    hidden: int = Field(
        default=256, ge=16, multiple_of=16, description="The width of a hidden layer."
    )
    layers: int = Field(
        default=1, ge=1, le=2, description="Hidden layers; two decode much more slowly."
    )
    dropout: float = Field(
        default=0.2, ge=0, lt=1, description="On word vectors and hidden layers."
    )
    vocabulary: int = Field(default=32_000, ge=1, description="The most words of each language.")
    min_count: int = Field(default=2, ge=1, description="Rarer words are unknown to the network.")
    samples: int = Field(
        default=1024, ge=8, description="Words over which a step sums the softmax."
    )
    normalisation: float = Field(default=0.1, ge=0, description="The weight of log² Z in the loss.")
