"""The outer loop of tuning: decode, merge the lists, optimise, and keep the best round."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from decoder.lines import StrPath
from decoder.ragged import Array
from decoder.runtime import Device, thread_count
from decoder.search import Decoder, check_lengths
from decoder.settings import Settings
from smt.corpus import as_paths, read_parallel
from smt.progress_bars import progress
from smt.text.processing import TextProcessor
from smt.tuning import mert
from smt.tuning.bleu import BleuScorer, corpus_bleu
from smt.tuning.pool import Pool

logger = logging.getLogger(__name__)

# Tuning has settled once a round adds less than this share to the pool.
_LEAST_GROWTH = 0.02


class TuningSettings(Settings):
    method: Literal["mert"] = "mert"
    combiner: Literal["linear"] = "linear"
    rounds: int = Field(default=12, ge=1)
    nbest: int = Field(default=100, ge=2)


@dataclass(frozen=True)
class TuningResult:
    bleu: float
    history: list[float]  # The BLEU of the starting weights, then of each round's.
    weights: dict[str, list[float]]


def tune(
    model: StrPath,
    source: StrPath,
    references: StrPath | Sequence[StrPath],
    *,
    method: str | None = None,
    combiner: str | None = None,
    rounds: int | None = None,
    nbest: int | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
    seed: int = 1,
) -> TuningResult:
    """Give the model the weights that scored best on this set, which may be those it had."""
    settings = TuningSettings().changed(
        method=method, combiner=combiner, rounds=rounds, nbest=nbest
    )
    decoder = Decoder(model, threads=threads, device=device)
    source_lines, *reference_lines = read_parallel([source, *as_paths(references)], encoding)
    text = TextProcessor.of_model(decoder.model)
    sentences = [text.source.split(line) for line in source_lines]
    check_lengths(sentences, f"{source}, ")
    scorer = BleuScorer([[text.target.split(line) for line in lines] for lines in reference_lines])

    random = np.random.default_rng(seed)
    pool = Pool(decoder.layout.size)
    tried = [decoder.layout.join(decoder.model.weights)]
    history: list[float] = []
    with progress("Tuning", settings.rounds + 1) as advance:
        for number in range(settings.rounds + 1):
            decoder.set_weights(decoder.layout.split(tried[-1]))
            sentence, features, statistics = _decode(decoder, sentences, scorer, settings.nbest)
            history.append(corpus_bleu(statistics[np.unique(sentence, return_index=True)[1]]))
            added = pool.add(sentence, features, statistics)
            logger.info(
                "Tuning round %d: BLEU %.2f, %s new hypotheses", number, history[-1], f"{added:,}"
            )
            advance(1)
            if number == settings.rounds or added < _LEAST_GROWTH * len(pool):
                break
            optimum = mert.optimise(pool, tried[-1], decoder.tunable, random, thread_count(threads))
            tried.append(optimum.round(6))
    weights = decoder.layout.split(tried[np.argmax(history)])
    decoder.model.set_weights(weights)
    return TuningResult(max(history), history, weights)


def _decode(
    decoder: Decoder, sentences: list[list[str]], scorer: BleuScorer, nbest: int
) -> tuple[Array, ...]:
    """The sentence, features and BLEU statistics of every hypothesis."""
    parts, done = [], 0
    for lists in decoder.batches(sentences, nbest):
        sentence = lists.derivations.sentence + done
        parts.append((sentence, lists.features, scorer.statistics(lists.target(), sentence)))
        done += len(lists.batch.source)
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
