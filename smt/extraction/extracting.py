"""Making a model from an aligned corpus."""

import logging
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from decoder.base.ragged import Array
from decoder.base.runtime import Runtime, thread_count
from decoder.base.vocabulary import Vocabulary
from decoder.files.lines import StrPath
from decoder.files.settings import Settings
from decoder.model.config import FeatureEntry, ModelConfig
from decoder.model.folder import CONFIG_FILE, writing_model
from decoder.model.phrase_table import PhraseTable
from decoder.model.reordering import ReorderingModel
from decoder.model.storage import Storage, is_exact
from decoder.model.table_writer import write_table
from decoder.model.tables.part import SCORE_COUNT, TablePart
from smt.corpus.parallel_text import AlignedCorpus
from smt.display.progress_bars import tracked
from smt.extraction.counting import Counter, count_phrases
from smt.extraction.scoring import Smoothing, score_phrases
from smt.extraction.thinning import Thinning
from smt.sharding.disk_arrays import DiskArray, by_bucket
from smt.sharding.off_heap import off_heap
from smt.sharding.resources import Size, with_resources
from smt.sharding.workers import workers_for

logger = logging.getLogger(__name__)

Reordering = Literal["wbe-msd", "hier-msd", "hier-mslr", "none"]
TABLE_FOLDER = "phrases"
# Bytes that stay in memory for each word of the vocabularies: its spelling, the counts of its
# links, and its share of the table's palettes.
_HELD_BYTES = 500


class PhraseSettings(Settings):
    max_length: int = Field(default=7, ge=1, le=20)
    smoothing: Smoothing = "good-turing"
    reordering: Reordering = "hier-mslr"
    storage: Storage = "auto"


def extract(
    source: StrPath,
    target: StrPath,
    links: StrPath,
    output: StrPath,
    *,
    max_length: int | None = None,
    smoothing: Smoothing | None = None,
    reordering: Reordering | None = None,
    storage: Storage | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    memory: Size | None = None,
    temp_dir: StrPath | None = None,
    cluster: str | None = None,
) -> None:
    """Write a model folder that has a phrase table and starting weights, but no LM yet."""
    settings = PhraseSettings().changed(
        max_length=max_length, smoothing=smoothing, reordering=reordering, storage=storage
    )
    runtime = with_resources(Runtime(thread_count(threads)), output, memory, temp_dir, cluster)
    with off_heap(runtime), writing_model(output, inputs=[source, target, links]) as folder:
        corpus = AlignedCorpus.read(source, target, links, encoding)
        entries = len(write_untuned(corpus, settings, folder, runtime))
    logger.info("Extracted %s phrase pairs", f"{entries:,}")


def write_untuned(
    corpus: AlignedCorpus, settings: PhraseSettings, folder: Path, runtime: Runtime
) -> PhraseTable:
    """Write a phrase table and starting weights into `folder`, and return the table."""
    reordering = None
    if settings.reordering != "none":
        reordering = ReorderingModel.parse(f"{settings.reordering}-bidirectional")
    texts = corpus.source, corpus.target
    with workers_for(runtime, _HELD_BYTES * sum(len(text.words) for text in texts)) as workers:
        vocabulary_size = max(len(text.words) for text in texts)
        counter = Counter(vocabulary_size, settings.max_length, reordering, workers.folder)
        entries, count_of_counts = count_phrases(corpus, counter, workers)
        exact = is_exact(settings.storage, count_of_counts.sum())
        thinning = None if exact else Thinning.of(count_of_counts)
        score = partial(_scored, counter, count_of_counts.sum(axis=0), settings.smoothing, thinning)
        parts = tracked("Scoring phrases", workers.map(score, by_bucket(entries)), len(entries))
        write_table(
            folder / TABLE_FOLDER,
            parts,
            source_vocabulary=Vocabulary.of(corpus.source.words),
            target_vocabulary=Vocabulary.of(corpus.target.words),
            score_count=SCORE_COUNT,
            reordering_model=reordering,
        )
    table = PhraseTable.open(folder / TABLE_FOLDER)
    save_starting_weights(table, folder)
    return table


def _scored(
    counter: Counter,
    count_of_counts: Array,
    smoothing: Smoothing,
    thinning: Thinning | None,
    bucket: list[DiskArray],
) -> TablePart:
    counts = counter.counts(bucket, thinning)
    part = score_phrases(counts, count_of_counts, smoothing, counter.reordering)
    return part.rounded() if thinning else part


def save_starting_weights(table: PhraseTable, folder: Path) -> None:
    # These are Moses' starting weights divided by five, to match the scale of tuned weights.
    weights = {
        "phrase_table": [0.04] * table.score_count,
        "reordering": [0.06] * table.reordering_count,
        "distortion": [0.06],
        "word_penalty": [-0.2],
        "phrase_penalty": [0.04],
        "unknown_word": [1.0],
    }
    features = {
        name: FeatureEntry(type=name, weights=values) for name, values in weights.items() if values
    }
    features["phrase_table"] = features["phrase_table"].changed(path=TABLE_FOLDER)
    ModelConfig(features=features).save(folder / CONFIG_FILE)
