"""What decoding needs of a network on a device. All arguments and results are numpy arrays."""

from typing import NamedTuple, Protocol

from decoder import Array, Ragged
from neural_features.common.packed_layers import PackedLayers
from neural_features.seq2seq.options import Shape
from neural_features.seq2seq.subwords import Subwords


class Step(NamedTuple):
    """One more input for each of some prefixes."""

    slots: slice  # The slots to fill.
    subwords: Array
    # For each prefix, its slot and then the slots that it reads, the latest first, padded with -1.
    paths: Array
    places: Array  # For each prefix, the numbers of its source's subwords, padded with -1.


class Body(Protocol):
    """An architecture on a CPU. `architectures/body.py` describes its members."""

    memory_width: int
    state_width: int
    reads_all_states: bool

    def __init__(self, layers: PackedLayers, shape: Shape) -> None: ...
    def encode(self, x: Array, sentences: Ragged, memory: Array) -> None: ...
    def step(self, x: Array, memory: Array, states: Array, step: Step) -> Array: ...


class Slots(Protocol):
    """An encoded batch of sentences, and a slot for each prefix whose state has been computed.

    A slot holds the decoder's state, the vector that predicts the next subword, and log Z.
    """

    def reserve(self, filled: int, needed: int) -> None: ...

    def fill(self, step: Step, count: int, first_class: int) -> tuple[Array, Array]:
        """Return the `count` best classes from `first_class` on: their log p, and their numbers."""
        ...

    def scores(self, slots: Array, classes: Array) -> Array:
        """The log probability of each class after its slot."""
        ...

    def predictions(self, slots: Array) -> Array:
        """The log probability of every class after each slot."""
        ...

    def keep(self, old_slots: Array) -> None:
        """Move these slots to the front, in this order."""
        ...


class Runner(Protocol):
    """A network in one of its directions."""

    subwords: Subwords
    reverse: bool
    reads_all_states: bool  # Whether a step reads all earlier states, or only the previous state.
    rows_at_once: int  # The most prefixes of a step, if their sentences are short.

    def encode(self, sentences: Ragged) -> Slots:
        """The sentences close with END."""
        ...
