"""Making a model from an aligned corpus."""

import logging
from pathlib import Path
from typing import Literal

from pydantic import Field

from decoder.atomic import check_replaceable
from decoder.config import FeatureEntry, ModelConfig
from decoder.lines import StrPath
from decoder.model import CONFIG_FILE, writing_model
from decoder.phrase_table import PhraseTable, ReorderingModel
from decoder.runtime import thread_count
from decoder.settings import Settings
from smt.corpus import AlignedCorpus
from smt.extraction.counting import count_phrases
from smt.extraction.scoring import Smoothing, score_phrases

logger = logging.getLogger(__name__)

Reordering = Literal["wbe-msd", "hier-msd", "hier-mslr", "none"]
TABLE_FOLDER = "phrases"


class PhraseSettings(Settings):
    max_length: int = Field(default=7, ge=1, le=20)
    smoothing: Smoothing = "good-turing"
    reordering: Reordering = "hier-mslr"


def extract(
    source: StrPath,
    target: StrPath,
    links: StrPath,
    output: StrPath,
    *,
    max_length: int | None = None,
    smoothing: Smoothing | None = None,
    reordering: Reordering | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> None:
    """Write a model folder that has a phrase table and starting weights, but no LM yet."""
    settings = PhraseSettings().changed(
        max_length=max_length, smoothing=smoothing, reordering=reordering
    )
    check_replaceable(output, CONFIG_FILE)
    corpus = AlignedCorpus.read(source, target, links, encoding)
    table = table_of(corpus, settings, thread_count(threads))
    with writing_model(output) as folder:
        save_untuned(table, folder)
    logger.info("Extracted %s phrase pairs", f"{len(table):,}")


def table_of(corpus: AlignedCorpus, settings: PhraseSettings, threads: int) -> PhraseTable:
    model = None
    if settings.reordering != "none":
        model = ReorderingModel.parse(f"{settings.reordering}-bidirectional")
    phrases = count_phrases(corpus, settings.max_length, model, threads)
    return score_phrases(corpus, phrases, settings.smoothing, model)


def save_untuned(table: PhraseTable, folder: Path) -> None:
    # Moses' starting weights over five, which is the scale on which tuning leaves weights.
    weights = {
        "phrase_table": [0.04] * 4,
        "reordering": [0.06] * table.reordering.shape[1],
        "distortion": [0.06],
        "word_penalty": [-0.2],
        "phrase_penalty": [0.04],
        "unknown_word": [1.0],
    }
    features = {name: FeatureEntry(type=name, weights=own) for name, own in weights.items() if own}
    features["phrase_table"] = features["phrase_table"].changed(path=TABLE_FOLDER)
    table.save(folder / TABLE_FOLDER)
    ModelConfig(features=features).save(folder / CONFIG_FILE)
