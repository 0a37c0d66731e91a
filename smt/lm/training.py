"""Estimating an n-gram LM from text."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import Field

from decoder.atomic import writing
from decoder.lines import StrPath
from decoder.model import Model
from decoder.ngram import NgramModel
from decoder.settings import Settings
from smt.corpus import as_paths, read_monolingual
from smt.lm.arpa import arpa_blocks
from smt.lm.kneser_ney import estimate
from smt.submodels import join, store_ngrams
from smt.training import check_destinations

logger = logging.getLogger(__name__)


class LmSettings(Settings):
    order: int = Field(default=5, ge=1, le=64)


def train_lm(
    text: StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    order: int | None = None,
    model: StrPath | None = None,
    name: str | None = None,
    encoding: str = "utf-8",
) -> None:
    """Estimate from tokenised text; write ARPA to `output`, add the LM to `model`, or both."""
    settings = LmSettings().changed(order=order)
    receiver = check_destinations(output, model)
    words, orders = estimate(read_monolingual(as_paths(text), encoding), settings.order)
    logger.info("Estimated %s n-grams", f"{sum(len(ngrams.word) for ngrams in orders):,}")
    if output:
        with writing(output) as stream:
            for block in arpa_blocks(words, orders):
                stream.write(block)
    if receiver:
        add_lm(receiver, arpa_blocks(words, orders), name)


def add_lm(model: Model, arpa: Iterable[bytes], name: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        store_ngrams(NgramModel.compile(arpa, "the LM"), Path(scratch))
        join(model, Path(scratch), name)
