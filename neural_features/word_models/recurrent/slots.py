"""What the search needs of a recurrent network on a device. Arguments are numpy arrays."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from decoder import Array


class SourceVectors(NamedTuple):
    """What a joint model knows of a batch's source."""

    sentences: Array  # A row for each sentence, which is added to the cells' inputs.
    windows: Array  # A row for each source word, which is added before a prediction.


class Slots(Protocol):
    """A slot holds the cells' memory after a prefix, and the vector that predicts the next word.

    A language model predicts from the last layer's output, and a joint model from a projection of
    that output.
    """

    def start(self, words: Array, source: SourceVectors | None, roots: int) -> None:
        """Clear the first `roots` slots. From now on, word i stands for `words[i]`."""
        ...

    def fill(self, first: int, parents: Array, words: Array, sentence: Array) -> None:
        """Fill the slots from `first` on, each by reading one word after a parent slot.

        The parents ascend.
        """
        ...

    def scores(self, slots: Array, words: Array, source_rows: Array) -> Array:
        """The unnormalised log probability of each word after its slot."""
        ...

    def keep(self, old_slots: Array) -> None:
        """Move these slots to the front, in this order."""
        ...


def layer_count(weights: Mapping[str, object]) -> int:
    return sum(name.startswith("cells.weight_hh") for name in weights)
