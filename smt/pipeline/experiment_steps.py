"""The steps of an experiment: the inputs that each depends on, and the work that it does."""

from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

from decoder.base.limits import check_lengths
from decoder.base.runtime import Runtime
from decoder.files.atomic import write_lines
from decoder.files.lines import stream_lines
from decoder.model.config import ModelConfig
from decoder.model.folder import Model
from smt.corpus import preparing
from smt.corpus.parallel_text import AlignedCorpus
from smt.corpus.preparing import SOURCE_TEXT, TARGET_TEXT, TEXT_FOLDER
from smt.pipeline.data import Corpus
from smt.pipeline.experiment import ExperimentFile, FeatureRequest
from smt.pipeline.memory_steps import MEMORY_STEP, add_memory_step, add_texts_step
from smt.pipeline.network_text.assembling import PreparedText, add_network_text_step
from smt.pipeline.presets import PRESETS
from smt.pipeline.report.tables import BASELINE
from smt.pipeline.steps import Step, Steps, folders_in
from smt.pipeline.systems import domains, preordering
from smt.pipeline.systems.building import (
    ALIGN_STEP,
    LINKS_FILE,
    MODEL_FOLDER,
    CorpusOnDisk,
    FinishedStep,
    SystemSettings,
    build_system,
)
from smt.pipeline.systems.retraining import adopt_tuning
from smt.pipeline.testing import OUTPUT_FILE, bleu_tokenizer, score_system, score_text
from smt.submodels import adding
from smt.submodels.meaning.guarding import add_meaning_features
from smt.submodels.training import train
from smt.text.processing import TextProcessor
from smt.translating.memory.stored.building import attach_memory
from smt.translating.translator import Translator
from smt.tuning.calibrating import calibrate
from smt.tuning.tuning import tune_model
from smt.unknown_words.learning import add_tables

PREPARE_STEP = "prepare"
_LM_TEXT = "lm.txt"


class ExperimentSteps:
    """A step's name and inputs make its key. A change to either makes users' runs repeat it."""

    def __init__(
        self, file: ExperimentFile, corpus: Corpus, runtime: Runtime, steps: Steps
    ) -> None:
        self._file, self._settings, self._corpus = file, file.settings, corpus
        self._runtime, self._steps = runtime, steps
        self._preordered: Step | None = None  # The step `preorder`, if its parser is used.

    @property
    def _prepared(self) -> Path:
        return self._steps.finished(PREPARE_STEP).folder

    @property
    def _aligned_files(self) -> tuple[Path, Path, Path]:
        """The source, the target and the links of the training pairs, in the original order."""
        links = (self._preordered or self._steps.finished(ALIGN_STEP)).folder / LINKS_FILE
        return self._prepared / SOURCE_TEXT, self._prepared / TARGET_TEXT, links

    @property
    def _files_as_searched(self) -> tuple[Path, Path, Path]:
        """The same files, with the source in the order in which the search reads it."""
        if not self._preordered:
            return self._aligned_files
        folder = self._preordered.folder / preordering.PREORDERED_FOLDER
        return folder / SOURCE_TEXT, self._prepared / TARGET_TEXT, folder / LINKS_FILE

    @property
    def preorders(self) -> bool:
        return self._preordered is not None

    def prepare(self, like: Step | None = None) -> Step:
        """With `like`, the text is processed as that earlier step learnt to process it."""
        corpus, settings = self._corpus, self._settings.preparation

        def work(folder: Path) -> dict[str, Any]:
            kept, dropped = preparing.prepare_pairs(
                corpus.train, settings, folder, like.folder if like else None
            )
            text = TextProcessor.open(settings.tokenizer, folder / TEXT_FOLDER)
            extra = (" ".join(text.target.split(line)) for line in corpus.monolingual)
            write_lines(folder / _LM_TEXT, chain(stream_lines(folder / TARGET_TEXT), extra))
            for name, sides in (("dev", corpus.dev), ("test", corpus.test)):
                check_lengths(map(text.source.split, sides[0]), f"the {name} source, ")
                for lines, path in zip(sides, _set_files(folder, name, len(sides)), strict=True):
                    write_lines(path, lines)
            return {"pairs": kept, "dropped": dropped}

        pairs = {"sides": corpus.train.sides, "dropped": corpus.train.dropped}
        texts = [pairs, corpus.dev, corpus.test, corpus.monolingual]
        inputs: list[object] = [settings.model_dump(), *texts, *([like.key] if like else [])]
        return self._steps.run(PREPARE_STEP, inputs, work)

    def build_untuned(self) -> FinishedStep:
        """Run the steps `align`, `preorder`, `extract`, `lm`, `meaning` and `unknown-words`."""
        corpus = CorpusOnDisk(
            source=self._prepared / SOURCE_TEXT,
            target=self._prepared / TARGET_TEXT,
            lm_text=self._prepared / _LM_TEXT,
        )
        settings = SystemSettings(self._file.alignment, self._settings.phrases, self._settings.lm)
        if self._settings.preordering:
            corpus = self._preorder(corpus.aligned(settings.alignment, self._runtime, self._steps))
        built = self._guard_meaning(self._build(corpus, settings))
        return self._add_guesses(built) if self._settings.unknown_words == "guess" else built

    def _add_guesses(self, built: FinishedStep) -> FinishedStep:
        files, in_pieces = self._aligned_files, self._settings.tokenizer == "sentencepiece"

        def work(folder: Path) -> None:
            with Model(built.folder / MODEL_FOLDER).copying_to(folder / MODEL_FOLDER) as model:
                add_tables(model, AlignedCorpus.read(*files), in_pieces)

        return self._steps.run("unknown-words", [built.key, *files], work)

    def _preorder(self, corpus: CorpusOnDisk) -> CorpusOnDisk:
        files, aligner, runtime = self._aligned_files, self._file.alignment, self._runtime
        step = self._steps.run(
            preordering.PREORDER_STEP,
            [*files, aligner.model_dump(), runtime.seed],
            lambda folder: preordering.preorder_corpus(files, aligner, runtime, folder)._asdict(),
        )
        self._preordered = step if step.result["used"] else None
        source, _, links = self._files_as_searched
        return replace(corpus, source=source, links=links)

    def _build(self, corpus: CorpusOnDisk, settings: SystemSettings) -> FinishedStep:
        built = build_system(corpus, settings, self._runtime, self._steps)
        if not domains.are_told_apart(corpora := self._settings.data.train):
            return built
        files = self._files_as_searched
        return domains.weigh_corpora(self._steps, built, corpora, files, settings, self._runtime)

    def _guard_meaning(self, built: FinishedStep) -> FinishedStep:
        settings, files = self._settings, self._files_as_searched
        # A system of characters has no words whose meaning could be lost.
        if settings.tokenizer == "characters" or not settings.meaning.has_features:
            return built

        def work(folder: Path) -> None:
            with Model(built.folder / MODEL_FOLDER).copying_to(folder / MODEL_FOLDER) as model:
                add_meaning_features(
                    model, files, settings.meaning, settings.languages, self._runtime
                )

        options = settings.model_dump(include={"languages", "meaning"})
        return self._steps.run("meaning", [built.key, options], work)

    def keep_texts(self) -> None:
        """Store the pairs as they were written, which must happen before they are freed."""
        if domains.are_told_apart(corpora := self._settings.data.train):
            prepared = self._steps.finished(PREPARE_STEP)
            domains.record_origins(self._steps, corpora, self._corpus.train, prepared)
        if self._settings.translation_memory:
            add_texts_step(self._steps, self._corpus, self._steps.finished(PREPARE_STEP))

    def build_memory(self) -> None:
        if self._settings.translation_memory:
            add_memory_step(
                self._steps, self._aligned_files, self._settings.tokenizer, self._prepared
            )

    def network_text(self) -> Step:
        folder, dev = self._prepared, self._corpus.dev[:2]
        prepared = PreparedText(folder, self._aligned_files, folder / _LM_TEXT, dev)
        return add_network_text_step(self._steps, self._file, prepared, self._runtime)

    def train(self, name: str, request: FeatureRequest, network_text: Step | None) -> Step:
        source, target, links = self._files_as_searched
        files: dict[str, Any] = {"source": source, "target": target, "links": links}
        if request.needs == {"target"}:
            files = {"target": self._prepared / _LM_TEXT}
        elif request.takes_back_translations:
            folder = network_text.folder if network_text else self._prepared
            files = {"source": folder / SOURCE_TEXT, "target": folder / TARGET_TEXT}
            further = {kind: folder / kind for kind in request.further_files}
            files |= {kind: path for kind, path in further.items() if path.exists()}
        preordered = bool(self._preordered) and files.get("source") == source
        seed = self._settings.seed
        return self._steps.run(
            f"train-{name}",
            [*files.values(), request.type, request.options, seed, *folders_in(request.options)],
            lambda folder: train(
                request.type,
                **files,
                output=folder / MODEL_FOLDER,
                prepared=self._prepared,
                preordered=preordered,
                options=request.options,
                threads=self._runtime.threads,
                device=self._runtime.device,
                seed=seed,
                temp_dir=self._runtime.temp_dir,
            ),
        )

    def tune(
        self, system: str, start: FinishedStep, trained: dict[str, Step], like: Step | None = None
    ) -> Step:
        """Add the `trained` features to a copy of the model of `start`, and tune the copy.

        With `like`, the copy takes the result of that earlier tuning instead.
        """
        settings, prepared, runtime = self._settings, self._prepared, self._runtime
        dev = _set_files(prepared, "dev", len(self._corpus.dev))
        if system == BASELINE:
            settings = settings.changed(tuning=settings.tuning.without_network())
        is_first = system == BASELINE and settings.translation_memory
        memory = self._steps.finished(MEMORY_STEP) if is_first else None
        preordered = self._preordered if system == BASELINE else None
        added = [(name, self._file.features[name], step) for name, step in trained.items()]

        search = settings.search_settings
        if self._preordered and "beam" not in settings.search.model_fields_set:
            search = search.changed(beam=preordering.BEAM)
        if (preset := PRESETS[settings.preset]).features.keys() & trained.keys():
            stated = settings.search.model_dump(exclude_unset=True)
            search = search.changed(**preset.search | stated)

        def with_search(config: ModelConfig) -> ModelConfig:
            return config.changed(search=search)

        def work(folder: Path) -> dict[str, Any]:
            with Model(start.folder / MODEL_FOLDER).copying_to(folder / MODEL_FOLDER) as model:
                preparing.attach(model, prepared, settings.protect)
                model.update(with_search)
                if preordered:
                    preordering.attach_parser(model, preordered.folder)
                if memory:
                    attach_memory(model, memory.folder)
                for name, request, step in added:
                    adding.join(model, step.folder / MODEL_FOLDER, name, request.mode, runtime)
                if like:
                    adopt_tuning(model, Model(like.folder / MODEL_FOLDER))
                    return dict(like.result)
                is_untuned = system == BASELINE
                result = tune_model(
                    model.folder, dev, settings.tuning, runtime, folder, is_untuned=is_untuned
                )
                calibrate(
                    model.folder, dev[0], dev[1:], threads=runtime.threads, device=runtime.device
                )
            return asdict(result)

        options = settings.model_dump(
            include={"languages", "tokenizer", "protect", "tuning", "seed"}
        )
        options["search"] = search.model_dump()
        features = [(request.mode, step.key) for _, request, step in added]
        inputs = [start.key, features, prepared / TEXT_FOLDER, *dev, options]
        inputs += [step.key for step in (memory, preordered, like) if step]
        return self._steps.run(f"tune-{system}", inputs, work)

    def score_on_dev(self, tuned: Step) -> Step:
        def work(folder: Path) -> float:
            return score_text(self._translator(tuned), self._corpus.dev, self._settings, folder)

        return self._steps.run("score-on-dev", [tuned.key], work)

    def test(self, system: str, tuned: Step, baseline: Step | None) -> Step:
        files = _set_files(self._prepared, "test", len(self._corpus.test))
        baseline_output = baseline.folder / OUTPUT_FILE if baseline else None

        def work(folder: Path) -> dict[str, Any]:
            return score_system(
                self._translator(tuned),
                files,
                bleu_tokenizer(self._settings),
                baseline_output,
                folder,
            )

        return self._steps.run(f"test-{system}", [tuned.key, baseline_output, *files], work)

    def _translator(self, tuned: Step) -> Translator:
        translator = Translator(
            tuned.folder / MODEL_FOLDER,
            threads=self._runtime.threads,
            device=self._runtime.device,
            cluster=self._runtime.cluster,
        )
        if translator.has_memory:
            translator.memory.hide_held_out()
        return translator


def _set_files(folder: Path, name: str, count: int) -> list[Path]:
    """The source file of the dev or test set, and then its references."""
    return [folder / f"{name}.source", *(folder / f"{name}.reference{n}" for n in range(1, count))]
