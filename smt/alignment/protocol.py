"""What an aligner plugin provides. Its entry-point group is `hybrid_smt.aligners`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from decoder.ragged import Ragged
from decoder.runtime import Runtime
from decoder.settings import Settings
from decoder.vocabulary import Text
from smt.links import Links


@dataclass(frozen=True, eq=False)
class Predictions:
    forward: Ragged  # For each target word, a source position or -1.
    reverse: Ragged  # For each source word, a target position or -1.
    posterior: Links | None = None  # The links that the aligner itself finds likely, sorted.


class Aligner(Protocol):
    """Built with no arguments. `options` is an instance of the class's own `Options`.

    An optional attribute, `symmetrisation`, replaces the default of grow-diag-final-and.
    """

    Options: ClassVar[type[Settings]]

    def train(
        self, source: Text, target: Text, options: Any, folder: Path, runtime: Runtime
    ) -> None:
        """Write a model into the empty `folder`."""
        ...

    def align(
        self, source: Text, target: Text, options: Any, folder: Path, runtime: Runtime
    ) -> Predictions:
        """Apply the model in `folder` to any text."""
        ...
