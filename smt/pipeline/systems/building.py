"""Building an untuned system from a corpus: align, extract phrases, and estimate the LM.

The pipeline, back-translation and the jackknife all call `build_system`. They differ in where their
corpus is (a `TrainingCorpus`) and in whether finished steps are reused (a `StepRunner`).
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from decoder.base.runtime import Runtime
from decoder.model.folder import Model
from smt.alignment.aligning import align
from smt.alignment.word_aligner import AlignerSettings
from smt.corpus.parallel_text import AlignedCorpus
from smt.extraction.extracting import PhraseSettings, extract, write_untuned
from smt.lm.training import LmSettings, train_lm, write_lm
from smt.pipeline.steps import folders_in
from smt.sharding.resources import arguments_of
from smt.submodels.jobs import contents_of

ALIGN_STEP = "align"
# What steps write into their folders.
LINKS_FILE, MODEL_FOLDER = "links.txt", "model"


@dataclass(frozen=True)
class SystemSettings:
    alignment: AlignerSettings = field(default_factory=AlignerSettings)
    phrases: PhraseSettings = field(default_factory=PhraseSettings)
    lm: LmSettings = field(default_factory=LmSettings)


class FinishedStep(Protocol):
    @property
    def key(self) -> str:
        """Stands for the step's output among the inputs of later steps."""

    @property
    def folder(self) -> Path: ...


class StepRunner(Protocol):
    def run(self, name: str, inputs: list[object], work: Callable[[Path], object]) -> FinishedStep:
        """Have `work` fill an empty folder, or reuse a folder made from the same `inputs`."""


class TrainingCorpus(Protocol):
    @property
    def parallel_inputs(self) -> list[object]:
        """What the phrase table depends on, for a runner that reuses steps."""

    @property
    def lm_inputs(self) -> list[object]:
        """What the LM depends on, for a runner that reuses steps."""

    def aligned(self, settings: AlignerSettings, runtime: Runtime, steps: StepRunner) -> Self:
        """The corpus with word links. A corpus that already has links runs no step."""

    def extract_phrases(self, settings: PhraseSettings, runtime: Runtime, model: Path) -> None: ...

    def add_lm(self, settings: LmSettings, runtime: Runtime, model: Model) -> None: ...


def build_system(
    corpus: TrainingCorpus, settings: SystemSettings, runtime: Runtime, steps: StepRunner
) -> FinishedStep:
    """Return the last step. The system is the `MODEL_FOLDER` in that step's folder."""
    corpus = corpus.aligned(settings.alignment, runtime, steps)
    extracted = steps.run(
        "extract",
        [*corpus.parallel_inputs, dict(settings.phrases)],
        lambda folder: corpus.extract_phrases(settings.phrases, runtime, folder / MODEL_FOLDER),
    )

    def add_lm(folder: Path) -> None:
        # The LM joins a copy, which links to the table's files. The extraction step stays reusable.
        with Model(extracted.folder / MODEL_FOLDER).copying_to(folder / MODEL_FOLDER) as model:
            corpus.add_lm(settings.lm, runtime, model)

    return steps.run("lm", [extracted.key, *corpus.lm_inputs, dict(settings.lm)], add_lm)


def build_in_scratch(
    corpus: TrainingCorpus, settings: SystemSettings, runtime: Runtime, scratch: Path
) -> Path:
    """Build a system that is used only once, and return its model folder."""
    return build_system(corpus, settings, runtime, _ScratchSteps(scratch)).folder / MODEL_FOLDER


@dataclass(frozen=True)
class CorpusOnDisk:
    """Tokenised files. Each step reads what it needs, so no text stays in memory between steps."""

    source: Path
    target: Path
    lm_text: Path
    links: Path | None = None

    @property
    def parallel_inputs(self) -> list[object]:
        return [self.source, self.target, self.links]

    @property
    def lm_inputs(self) -> list[object]:
        return [self.lm_text]

    def aligned(self, settings: AlignerSettings, runtime: Runtime, steps: StepRunner) -> Self:
        if self.links:
            return self
        folders = folders_in(settings.options)
        step = steps.run(
            ALIGN_STEP,
            [self.source, self.target, settings.model_dump(), runtime.seed, *folders],
            lambda folder: align(
                self.source,
                self.target,
                folder / LINKS_FILE,
                **dict(settings),
                **arguments_of(runtime),
                device=runtime.device,
                seed=runtime.seed,
            ),
        )
        return replace(self, links=step.folder / LINKS_FILE)

    def extract_phrases(self, settings: PhraseSettings, runtime: Runtime, model: Path) -> None:
        assert self.links
        extract(
            self.source, self.target, self.links, model, **dict(settings), **arguments_of(runtime)
        )

    def add_lm(self, settings: LmSettings, runtime: Runtime, model: Model) -> None:
        train_lm(self.lm_text, **dict(settings), model=model.folder, **arguments_of(runtime))


@dataclass(frozen=True)
class CorpusInMemory:
    """Pairs that are already loaded and aligned. Their target side is the LM's text."""

    pairs: AlignedCorpus

    @property
    def parallel_inputs(self) -> list[object]:
        return contents_of((self.pairs.source, self.pairs.target, self.pairs.links))

    @property
    def lm_inputs(self) -> list[object]:
        return contents_of((None, self.pairs.target, None))

    def aligned(self, settings: AlignerSettings, runtime: Runtime, steps: StepRunner) -> Self:
        return self

    def extract_phrases(self, settings: PhraseSettings, runtime: Runtime, model: Path) -> None:
        model.mkdir()
        write_untuned(self.pairs, settings, model, runtime)

    def add_lm(self, settings: LmSettings, runtime: Runtime, model: Model) -> None:
        write_lm(self.pairs.target, settings, runtime, model)


class _ScratchStep(NamedTuple):
    key: str
    folder: Path


@dataclass(frozen=True)
class _ScratchSteps:
    """Runs every step, each in a new subfolder, and keeps no record of it."""

    folder: Path

    def run(self, name: str, inputs: list[object], work: Callable[[Path], object]) -> FinishedStep:
        step = _ScratchStep(key=name, folder=self.folder / name)
        step.folder.mkdir()
        work(step.folder)
        return step
