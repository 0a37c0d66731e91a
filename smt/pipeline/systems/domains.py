"""Training corpora with weights, or with features of their own."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from decoder.base.runtime import Runtime
from decoder.files.scratch import scratch_folder
from decoder.model.config import FeatureName, ModelConfig
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable
from smt.corpus.formats.pairs import CorpusFiles, Pairs
from smt.corpus.parallel_text import AlignedCorpus
from smt.corpus.preparing import kept_pairs
from smt.extraction.extracting import TABLE_FOLDER, write_untuned
from smt.lm.training import write_lm
from smt.phrase_tables.mixing.weighting import PhraseCounts, Share, reweigh
from smt.pipeline.steps import Step, Steps
from smt.pipeline.systems.building import MODEL_FOLDER, FinishedStep, SystemSettings
from smt.submodels.adding import LM_NAME

_ORIGINS_STEP, _ORIGINS_FILE = "corpora", "origins.npy"
_HEAVIEST_LM = "main"
_STARTING_LM_WEIGHT, _STARTING_SCORE_WEIGHT = 0.03, 0.02


class TrainingFiles(CorpusFiles):
    weight: float = Field(default=1.0, ge=1e-6, le=1e6)
    domain: FeatureName | None = None


class _Treatment(NamedTuple):
    weight: float
    domain: str | None


def check_distinct(corpora: list[TrainingFiles]) -> list[TrainingFiles]:
    """A pair remembers only its file, so that file decides its weight and its domain."""
    for files in corpora:
        if are_told_apart([other for other in corpora if other.paths[0] == files.paths[0]]):
            raise ValueError(f"{files.paths[0]} has two weights or domains; copy the file for one")
    return corpora


def are_told_apart(corpora: Sequence[TrainingFiles]) -> bool:
    return len({(files.weight, files.domain) for files in corpora}) > 1


def record_origins(
    steps: Steps, corpora: Sequence[TrainingFiles], train: Pairs, prepared: Step
) -> None:
    """Store the corpus of each prepared pair. The pairs must not have been freed yet."""
    numbers = {files.paths[0]: number for number, files in enumerate(corpora)}

    def work(folder: Path) -> None:
        origins = np.fromiter((numbers[record.file] for record in train.records), np.int32)
        np.save(folder / _ORIGINS_FILE, origins[kept_pairs(train, prepared.folder)])

    steps.run(_ORIGINS_STEP, [prepared.key, train.records, numbers], work)


def weigh_corpora(
    steps: Steps,
    built: FinishedStep,
    corpora: Sequence[TrainingFiles],
    files: tuple[Path, Path, Path],
    settings: SystemSettings,
    runtime: Runtime,
) -> Step:
    """`files` are the source, the target and the links from which `built` has its phrase table."""
    origins = steps.finished(_ORIGINS_STEP).folder / _ORIGINS_FILE
    treatments = [_Treatment(corpus.weight, corpus.domain) for corpus in corpora]

    def work(folder: Path) -> None:
        with Model(built.folder / MODEL_FOLDER).copying_to(folder / MODEL_FOLDER) as model:
            _Weigher(AlignedCorpus.read(*files), np.load(origins), treatments).change(
                model, settings, runtime
            )

    return steps.run("weigh-corpora", [built.key, origins, treatments], work)


class _Weigher:
    def __init__(
        self, corpus: AlignedCorpus, origins: np.ndarray, treatments: list[_Treatment]
    ) -> None:
        self._corpus = corpus
        # Corpora that are treated alike count as one. A corpus may have lost all of its pairs.
        self._pairs = {}
        for treatment in treatments:
            alike = [number for number, other in enumerate(treatments) if other == treatment]
            if len(pairs := np.flatnonzero(np.isin(origins, alike))):
                self._pairs[treatment] = pairs

    def change(self, model: Model, settings: SystemSettings, runtime: Runtime) -> None:
        self._reweigh_table(model, settings, runtime)
        names = []
        for domain, treatments in self._lm_texts().items():
            pairs = np.sort(np.concatenate([self._pairs[treatment] for treatment in treatments]))
            names.append(f"{LM_NAME}_{domain}")
            write_lm(
                self._corpus.target.take(pairs).compact(), settings.lm, runtime, model, names[-1]
            )
        model.set_weights({name: [_STARTING_LM_WEIGHT] for name in names})

    def _lm_texts(self) -> dict[str, list[_Treatment]]:
        """Weights cannot enter Kneser-Ney's counts, so the heaviest corpora get an LM instead."""
        texts: dict[str, list[_Treatment]] = {}
        heaviest = max(treatment.weight for treatment in self._pairs)
        has_weights = any(treatment.weight < heaviest for treatment in self._pairs)
        for treatment in self._pairs:
            is_main = has_weights and treatment.weight == heaviest
            if name := treatment.domain or (_HEAVIEST_LM if is_main else None):
                texts.setdefault(name, []).append(treatment)
        return texts

    def _reweigh_table(self, model: Model, settings: SystemSettings, runtime: Runtime) -> None:
        largest = max(self._pairs, key=lambda treatment: len(self._pairs[treatment]))
        counting = settings.phrases.changed(smoothing="none", reordering="none", storage="exact")

        def counts_of(treatment: _Treatment) -> PhraseCounts | None:
            if treatment == largest:
                return None
            with scratch_folder(runtime.temp_dir) as scratch:
                corpus = self._corpus.take(self._pairs[treatment])
                return PhraseCounts(write_untuned(corpus, counting, scratch, runtime))

        shares = [Share(counts_of(each), each.weight, bool(each.domain)) for each in self._pairs]

        def with_table(config: ModelConfig, path: str) -> ModelConfig:
            entry = config.features["phrase_table"]
            added = [_STARTING_SCORE_WEIGHT for share in shares if share.has_score]
            changed = entry.changed(path=path, weights=entry.weights + added)
            return config.changed(features=config.features | {"phrase_table": changed})

        with scratch_folder(runtime.temp_dir) as scratch:
            reweigh(PhraseTable.open(model.table_folder), shares, scratch)
            model.update_with_files(TABLE_FOLDER, scratch, with_table)
