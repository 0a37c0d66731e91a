"""An aligner that is trained, saved and applied to text in memory."""

import logging
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from decoder.base.errors import UserError
from decoder.base.plugins import load_plugin
from decoder.base.ragged import Ragged, offsets_of
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.base.vocabulary import Text
from decoder.files.atomic import check_replaceable, writing_folder
from decoder.files.lines import StrPath, split_words
from decoder.files.manifest import check
from decoder.files.replacing import copy_checked
from decoder.files.scratch import scratch_folder
from decoder.files.settings import Settings
from decoder.files.yaml_file import YamlFile
from smt.alignment.alignments import Alignments
from smt.alignment.protocol import Aligner
from smt.alignment.symmetrise import Symmetrisation
from smt.corpus.parallel_text import MAX_TRAINING_WORDS, only_usable
from smt.sharding.off_heap import mapped_take
from smt.submodels.jobs import TrainingJob, checkpoints_beside

logger = logging.getLogger(__name__)

DESCRIPTION_FILE, _VERSION = "aligner.yaml", 1

# Lines of tokenised text, or lists of words.
Sentences = Text | Iterable[str | Sequence[str]]


class AlignerSettings(Settings):
    method: str = "hmm"
    symmetrisation: Symmetrisation | None = None
    threshold: float = Field(default=0.5, ge=0.01, le=1)
    options: dict[str, Any] = {}  # noqa: RUF012

    def checked(self, options: Mapping[str, Any] | None = None) -> tuple[Aligner, Settings]:
        """Load the aligner plugin and parse its options, which `options` may override."""
        aligner: Aligner = load_plugin("aligner", self.method)()
        return aligner, aligner.Options.parse({**self.options, **(options or {})})


class _SavedAligner(AlignerSettings):
    format: int = _VERSION


_READERS = {1: _SavedAligner.parse}


class WordAligner:
    """Opens a saved aligner. Arguments left at None keep the value that it was saved with."""

    def __init__(
        self,
        folder: StrPath,
        *,
        symmetrisation: Symmetrisation | None = None,
        threshold: float | None = None,
        options: Mapping[str, Any] | None = None,
        threads: int | None = None,
        device: Device = "auto",
    ) -> None:
        self._folder = Path(folder)
        check(self._folder)
        if not (self._folder / DESCRIPTION_FILE).is_file():
            raise UserError(
                f"{folder} is not a saved aligner; make one with 'smt align --save-model'"
            )
        saved = YamlFile(self._folder / DESCRIPTION_FILE).parse(_READERS)
        self._settings = saved.changed(symmetrisation=symmetrisation, threshold=threshold)
        self._aligner, self._options = saved.checked(options)
        self._runtime = Runtime(thread_count(threads), device)

    @classmethod
    def train(
        cls,
        source: Sentences,
        target: Sentences,
        *,
        method: str | None = None,
        symmetrisation: Symmetrisation | None = None,
        threshold: float | None = None,
        options: Mapping[str, Any] | None = None,
        threads: int | None = None,
        device: Device = "auto",
        seed: int = 1,
    ) -> Self:
        settings = AlignerSettings().changed(
            method=method, symmetrisation=symmetrisation, threshold=threshold, options=options
        )
        runtime = Runtime(thread_count(threads), device, seed)
        with ExitStack() as stack:
            folder = stack.enter_context(scratch_folder()) / "aligner"
            train_aligner(*_texts(source, target), settings, folder, folder, runtime)
            trained = cls(folder, threads=threads, device=device)
            weakref.finalize(trained, stack.pop_all().close)
        return trained

    def save(self, folder: StrPath) -> None:
        with writing_folder(folder, DESCRIPTION_FILE) as draft:
            copy_checked(self._folder, draft)
            self._settings.changed(options=self._options.model_dump()).save(
                draft / DESCRIPTION_FILE
            )

    def align(self, source: Sentences, target: Sentences) -> Alignments:
        texts = _texts(source, target)
        predictions = self._aligner.align(
            *blank_unfit(*texts), self._options, self._folder, self._runtime
        )
        default: Symmetrisation = getattr(self._aligner, "symmetrisation", "grow-diag-final-and")
        settings = self._settings
        return Alignments(
            *texts, predictions, settings.symmetrisation or default, settings.threshold
        )


def train_aligner(
    source: Text,
    target: Text,
    settings: AlignerSettings,
    folder: Path,
    resume_beside: Path,
    runtime: Runtime,
) -> None:
    aligner, options = settings.checked()
    check_replaceable(folder, DESCRIPTION_FILE)
    data = *only_usable(source, target), None
    saved = _SavedAligner(**dict(settings)).changed(options=options.model_dump(mode="json"))
    resuming = checkpoints_beside(resume_beside, data, saved.method, saved.options, runtime.seed)
    with resuming as checkpoints, writing_folder(folder, DESCRIPTION_FILE) as draft:
        aligner.train(TrainingJob(*data, draft, checkpoints, runtime), options)
        saved.save(draft / DESCRIPTION_FILE)


def _texts(source: Sentences, target: Sentences) -> tuple[Text, Text]:
    def words(sentence: str | Sequence[str]) -> Sequence[str]:
        return split_words(sentence) if isinstance(sentence, str) else sentence

    if isinstance(source, str) or isinstance(target, str):
        raise TypeError("expected a list of sentences, not one string")
    sources, targets = (
        side if isinstance(side, Text) else Text.of(map(words, side)) for side in (source, target)
    )
    if len(sources) != len(targets):
        raise UserError(
            f"there are {len(sources):,} source sentences and {len(targets):,} target sentences; "
            "they must match one to one"
        )
    return sources, targets


def blank_unfit(source: Text, target: Text) -> tuple[Text, Text]:
    """Empty both sides of each pair that is too long, or already has an empty side."""
    lengths = np.stack([source.ids.lengths, target.ids.lengths])
    if overlong := np.count_nonzero(lengths.max(0) > MAX_TRAINING_WORDS):
        logger.warning("Pairs over %d words get no links: %d", MAX_TRAINING_WORDS, overlong)
    fits = (lengths.max(0) <= MAX_TRAINING_WORDS) & (lengths.min(0) > 0)

    def blanked(text: Text) -> Text:
        kept = mapped_take(text.ids, np.flatnonzero(fits)).values
        return Text(text.words, Ragged(kept, offsets_of(text.ids.lengths * fits)))

    return (source, target) if fits.all() else (blanked(source), blanked(target))
