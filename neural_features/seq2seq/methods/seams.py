"""The places at which a method can join the encoder-decoder.

Methods of attention and of output work on the *alignment head*, a single attention that follows the
decoder. A method has no layers. It asks for *readouts*, which are learnt linear functions of the
decoder's state or of each source subword, and writes its equation in them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

import numpy as np

from decoder import Array, Ragged, Runtime, Text
from neural_features.seq2seq.methods.encoding import Direction
from neural_features.seq2seq.methods.maths import Maths, Values
from neural_features.seq2seq.methods.word_pairs import WordPairs
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.subwords import Subwords

if TYPE_CHECKING:
    from torch import Tensor

    from smt import TrainingJob

HISTORY = 4
Link = tuple[int, int]  # The positions of a source word and a target word.


class View(NamedTuple):
    """What the head sees, in a row for each subword that is predicted. The source is padded."""

    maths: Maths
    step: Array  # [rows]: how many subwords came before.
    parts: Array  # [rows, source]: the part of each source subword, and -1 for padding.
    covered: Values  # [rows, source]: the earlier steps' attention, before any bias.
    state: Values  # [rows, readouts]
    source: Values  # [rows, source, readouts]


class Reading(NamedTuple):
    """The head's attention over a training batch. Padding has an attention of 0."""

    pairs: Direction
    shares: "Tensor"  # [pairs, target, source]
    source: "Tensor"  # [pairs, source, readouts]
    # Runs the network on the same pairs in the other direction, and returns its `shares`.
    opposite_shares: Callable[[], "Tensor"]


class Epoch(NamedTuple):
    random: np.random.Generator
    done: float  # The share of the training that is over.
    # Translates with the network as it is now; in reverse, if the second argument is true.
    translate: Callable[[Text, bool], Text]


class Advice(Protocol):
    def evidence(
        self, maths: Maths, shares: Values, sentence: Array, history: Array, classes: int
    ) -> Values:
        """What an adviser knows, in a row for each subword that is predicted.

        `history` holds the HISTORY subwords before it, the latest last.
        """
        ...


class Method:
    needs_links: ClassVar[bool] = False
    needs_head: ClassVar[bool] = False
    teaches_links: ClassVar[bool] = False  # Whether the head's attention then gives word links.
    monolingual: ClassVar[Sequence[str]] = ()  # The fields of the job's further text that it reads.
    state_readouts: ClassVar[int] = 0
    source_readouts: ClassVar[int] = 0

    def __init__(self, options: Options, subwords: Subwords) -> None:
        self.options, self.subwords = options, subwords

    def prepare(self, job: "TrainingJob") -> None:
        """Called once, before training."""

    def learn(self, pairs: WordPairs) -> None:
        """Called with the training pairs, and after training again with the held-out ones too."""

    def save(self, folder: Path) -> None:
        """Write what decoding needs into the network's folder."""

    def load(self, folder: Path, runtime: Runtime) -> None:
        """Read what `save` wrote."""


class PairMaker(Method, ABC):
    needs_links = True

    @abstractmethod
    def pairs(self, epoch: Epoch) -> WordPairs:
        """New pairs for one epoch. Pairs without links are aligned as the real ones were."""

    def for_reverse(self, epoch: Epoch, forward: WordPairs) -> WordPairs:
        """The pairs that the reverse direction learns in place of `forward`. They are as many."""
        return forward


class Initialiser(Method, ABC):
    @abstractmethod
    def initial(self, weights: Mapping[str, Array]) -> dict[str, Array]:
        """Those of the network's random weights that should start elsewhere."""


class Companion(Method, ABC):
    @abstractmethod
    def of_training(self, job: "TrainingJob") -> Text:
        """A translation of each training sentence, made without seeing that pair."""

    @abstractmethod
    def of(self, source: Text) -> Text: ...


class AttentionBias(Method, ABC):
    needs_head = True

    @abstractmethod
    def bias(self, energies: Values, view: View) -> Values:
        """What to add to the energies, of which attention is the softmax."""


class AttentionLoss(Method, ABC):
    needs_head = True

    @abstractmethod
    def loss(self, reading: Reading) -> "Tensor": ...


class Adviser(Method, ABC):
    needs_head = True

    @abstractmethod
    def advice(self, given: Ragged, reverse: bool, reference: Ragged | None) -> Advice | None:
        """With a `reference`, the pairs are training pairs, and must not advise themselves."""

    @abstractmethod
    def advised(self, maths: Maths, scores: Values, evidence: Values, state: Values) -> Values:
        """New scores of all subwords. They need not be normalised."""


class OutputSampler(Method, ABC):
    @abstractmethod
    def sampled(
        self, weight: "Tensor", bias: "Tensor", labels: "Tensor"
    ) -> tuple["Tensor", "Tensor", "Tensor"]:
        """A smaller output layer to train a batch with, and the labels in it."""


class Editor(Method, ABC):
    needs_head = True

    @abstractmethod
    def edited(self, source: Sequence[str], target: list[str], links: list[Link]) -> list[str]:
        """A finished translation, corrected."""


class SequenceObjective(Method, ABC):
    """A loss over several translations of each sentence, with which training finishes."""

    first_parameters: ClassVar[Sequence[float]] = ()  # The starting values of any that it learns.

    @abstractmethod
    def features(self, source: list[str], reference: list[str], output: list[str]) -> list[float]:
        """What `loss` needs to know of a translation."""

    @abstractmethod
    def loss(self, log_p: "Tensor", features: "Tensor", parameters: "Tensor") -> "Tensor":
        """The loss of one sentence. There is a row for each of its translations."""
