"""What an aligner plugin provides. Its entry-point group is `hybrid_smt.aligners`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.files.settings import Settings
from smt.corpus.links import Links
from smt.submodels.jobs import TrainingJob


@dataclass(frozen=True, eq=False)
class Predictions:
    forward: Ragged  # For each target word, a source position or -1.
    reverse: Ragged  # For each source word, a target position or -1.
    candidates: Links | None = None  # Plausible links, sorted by source and then target position.
    probabilities: Array | None = None  # The probability of each candidate.
    scores: Array | None = None  # For each pair, from 0 to 1, in place of the score of its links.


class Aligner(Protocol):
    """An aligner is built with no arguments. `options` is an instance of its `Options` class.

    An optional attribute, `symmetrisation`, replaces the default of grow-diag-final-and.
    """

    Options: ClassVar[type[Settings]]

    def train(self, job: TrainingJob, options: Any) -> None:
        """Write a model of `job.source` and `job.target` into `job.folder`."""
        ...

    def align(
        self, source: Text, target: Text, options: Any, folder: Path, runtime: Runtime
    ) -> Predictions:
        """Apply the model in `folder` to any text."""
        ...
