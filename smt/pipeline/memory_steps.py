"""The two steps that make an experiment's translation memory."""

from pathlib import Path

from decoder.model.config import Tokenizer
from smt.corpus.preparing import TEXT_FOLDER, kept_pairs
from smt.pipeline.data import Corpus
from smt.pipeline.steps import Step, Steps
from smt.text.processing import TextProcessor
from smt.translating.memory.stored.building import build_memory, store_texts

_TEXTS_STEP, MEMORY_STEP = "memory-texts", "memory"


def add_texts_step(steps: Steps, corpus: Corpus, prepared: Step) -> None:
    train, withheld = corpus.train, corpus.withheld
    steps.run(
        _TEXTS_STEP,
        [prepared.key, train.records, withheld.sides, withheld.records],
        lambda folder: store_texts(train, kept_pairs(train, prepared.folder), withheld, folder),
    )


def add_memory_step(
    steps: Steps, aligned_files: tuple[Path, Path, Path], tokenizer: Tokenizer, prepared: Path
) -> None:
    texts = steps.finished(_TEXTS_STEP)

    def work(folder: Path) -> None:
        text = TextProcessor.open(tokenizer, prepared / TEXT_FOLDER)
        build_memory(texts.folder, aligned_files, text, folder)

    steps.run(MEMORY_STEP, [texts.folder, prepared / TEXT_FOLDER, tokenizer, *aligned_files], work)
