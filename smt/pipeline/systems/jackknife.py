"""N-best lists of training sentences, each from a system that was built without them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.features.batch import Batch, Derivations
from decoder.files.scratch import scratch_folder
from decoder.search.decoder import Decoder
from decoder.search.terms import Sentence
from smt.corpus.parallel_text import AlignedCorpus
from smt.display.progress_bars import progress
from smt.pipeline.systems.building import CorpusInMemory, SystemSettings, build_in_scratch
from smt.sharding.replicas import Replicas
from smt.submodels.jobs import TrainingJob, aligned_corpus
from smt.tuning.objectives import OBJECTIVES, Scorer
from smt.tuning.rounds import Rounds
from smt.tuning.settings import TuningSettings
from smt.tuning.tuning_set import TuningSet

_FOLDS = 8
_TUNING, _TUNING_SENTENCES = TuningSettings(rounds=4), 600
_BLEU = OBJECTIVES["bleu"]


class ScoredLists(NamedTuple):
    """The derivations are grouped by sentence. Those of a sentence go from best to worst."""

    batch: Batch
    derivations: Derivations
    totals: Array
    bleu: Array  # Smoothed, from 0 to 100.


def jackknifed_lists(job: TrainingJob, sentences: int, count: int) -> Iterator[ScoredLists]:
    """The `count` best translations of up to `sentences` random pairs, a batch at a time."""
    corpus = aligned_corpus(job)
    size = len(corpus.source)
    if size < _FOLDS:
        raise UserError(f"this trainer needs at least {_FOLDS} sentence pairs, not {size}")
    chosen = np.random.default_rng(job.runtime.seed).permutation(size)[:sentences]
    weights = None
    with progress("Translating the corpus", len(chosen)) as advance:
        for fold in np.array_split(chosen, -(-_FOLDS * len(chosen) // size)):
            with scratch_folder(job.runtime.temp_dir) as scratch:
                rest = corpus.take(np.setdiff1d(np.arange(size), fold))
                decoder = _system(rest, scratch, job.runtime)
                weights = weights or _tuned(decoder, corpus.take(fold[:_TUNING_SENTENCES]), job)
                decoder.set_weights(weights)
                for lists in _translated(decoder, corpus.take(fold), count):
                    yield lists
                    advance(len(lists.batch.source))


def _system(corpus: AlignedCorpus, folder: Path, runtime: Runtime) -> Decoder:
    # Words that only the held-out fold has must not stay in the system's vocabularies.
    corpus = AlignedCorpus(corpus.source.compact(), corpus.target.compact(), corpus.links)
    model = build_in_scratch(CorpusInMemory(corpus), SystemSettings(), runtime, folder)
    return Decoder(model, threads=runtime.threads)


def _tuned(decoder: Decoder, corpus: AlignedCorpus, job: TrainingJob) -> dict[str, list[float]]:
    sentences = list(map(Sentence, corpus.source.sentences()))
    scorer = Scorer(_BLEU, [corpus.target.sentences()])
    folder = decoder.model.folder
    replicas = Replicas(lambda: decoder, folder, None)
    tuning_set = TuningSet(decoder, sentences, _BLEU, scorer, _TUNING.nbest, folder, replicas)
    start = decoder.layout.join(decoder.model.weights)
    run = Rounds(tuning_set, _TUNING, job.runtime.threads).linear(start, job.runtime.seed)
    return decoder.layout.split(run.best.weights)


def _translated(decoder: Decoder, corpus: AlignedCorpus, count: int) -> Iterator[ScoredLists]:
    scorer, done = Scorer(_BLEU, [corpus.target.sentences()]), 0
    for lists in decoder.batches(corpus.source.sentences(), count):
        statistics = scorer.statistics(lists.target(), done + lists.derivations.sentence)
        bleu = _BLEU.sentence_scores(statistics)
        yield ScoredLists(lists.batch, lists.derivations, lists.totals, bleu)
        done += len(lists.batch.source)
