"""Translations of training sentences, each from a system that was built without them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations
from decoder.files.scratch import scratch_folder
from decoder.model.config import Algorithm, SearchSettings
from decoder.model.folder import Model
from decoder.search.decoder import Decoder
from decoder.search.nbest import NBestLists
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
_CHART = SearchSettings(algorithm="chart", beam=20)


class ScoredLists(NamedTuple):
    """The derivations are grouped by sentence. Those of a sentence go from best to worst."""

    batch: Batch
    derivations: Derivations
    totals: Array
    bleu: Array  # Smoothed, from 0 to 100.


class ChartLists(NamedTuple):
    """As `ScoredLists`, with derivations from both a free and a forced chart search."""

    batch: Batch
    derivations: Derivations
    totals: Array
    bleu: Array
    forced: Array  # Whether the forced search found the derivation.
    pairs: Array  # For each sentence of the batch, its number in the corpus.


def jackknifed_lists(job: TrainingJob, sentences: int, count: int) -> Iterator[ScoredLists]:
    """The `count` best translations of up to `sentences` random pairs, a batch at a time."""
    for lists in _jackknifed(job, sentences, count, 0, None):
        yield ScoredLists(lists.batch, lists.derivations, lists.totals, lists.bleu)


def jackknifed_charts(
    job: TrainingJob, sentences: int, count: int, forced: int = 1
) -> Iterator[ChartLists]:
    """The same from a chart search, with up to `forced` derivations of each pair's own target."""
    return _jackknifed(job, sentences, count, forced, _CHART)


def jackknifed_translations(job: TrainingJob, model: Path, algorithm: Algorithm = "stack") -> Text:
    """The best translation of every pair, in the corpus's order.

    A system of all the pairs, with the same weights, is written to the new folder `model`.
    """
    corpus, runtime = aligned_corpus(job), job.runtime
    search = SearchSettings(algorithm=algorithm, beam=_CHART.beam)
    translations: list[list[str]] = [[]] * len(corpus.source)
    for decoder, fold, advance in _folds(job, len(translations), search):
        found = decoder.decode(corpus.source.take(fold).sentences())
        for pair, (best,) in zip(fold.tolist(), found, strict=True):
            translations[pair] = best.words
        advance(len(fold))
        weights = decoder.layout.split(decoder.features.weights)
    with scratch_folder(runtime.temp_dir) as scratch:
        whole = _system(corpus, scratch, runtime, search).model
        with whole.copying_to(model) as copy:
            copy.set_weights(weights)
    return Text.of(translations)


def _jackknifed(
    job: TrainingJob, sentences: int, count: int, forced: int, search: SearchSettings | None
) -> Iterator[ChartLists]:
    for decoder, fold, advance in _folds(job, sentences, search):
        for lists in _translated(decoder, aligned_corpus(job), fold, count, forced):
            yield lists
            advance(len(lists.batch.source))


def _folds(
    job: TrainingJob, sentences: int, search: SearchSettings | None
) -> Iterator[tuple[Decoder, Array, Callable[[int], None]]]:
    """For each fold: a tuned system without it, its pairs, and the way to report progress."""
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
                decoder = _system(rest, scratch, job.runtime, search)
                weights = weights or _tuned(decoder, corpus.take(fold[:_TUNING_SENTENCES]), job)
                decoder.set_weights(weights)
                yield decoder, fold, advance


def _system(
    corpus: AlignedCorpus, folder: Path, runtime: Runtime, search: SearchSettings | None
) -> Decoder:
    # Words that only the held-out fold has must not stay in the system's vocabularies.
    corpus = AlignedCorpus(corpus.source.compact(), corpus.target.compact(), corpus.links)
    model = build_in_scratch(CorpusInMemory(corpus), SystemSettings(), runtime, folder)
    if search:
        Model(model).update(lambda config: config.changed(search=search))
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


def _translated(
    decoder: Decoder, corpus: AlignedCorpus, pairs: Array, count: int, forced: int
) -> Iterator[ChartLists]:
    fold = corpus.take(pairs)
    scorer, done = Scorer(_BLEU, [fold.target.sentences()]), 0
    for lists in decoder.batches(fold.source.sentences(), count):
        rows, decoded_options = done + np.arange(len(lists.batch.source)), len(lists.batch.options)
        if forced:
            lists = _with_forced(lists, decoder, fold.target.take(rows), forced)
        steps = lists.derivations.options
        # A forced derivation brings its own options, which follow those of the free search.
        is_forced = steps.with_values(steps.values >= decoded_options).sums() > 0
        statistics = scorer.statistics(lists.target(), done + lists.derivations.sentence)
        bleu = _BLEU.sentence_scores(statistics)
        yield ChartLists(lists.batch, lists.derivations, lists.totals, bleu, is_forced, pairs[rows])
        done += len(rows)


def _with_forced(lists: NBestLists, decoder: Decoder, translations: Text, count: int) -> NBestLists:
    pairs, done = (lists.batch.source.sentences(), translations.sentences()), 0
    for found in decoder.forced_batches(*pairs, count):
        lists = lists.joined(found, done + np.arange(len(found.batch.source)))
        done += len(found.batch.source)
    return lists.best(len(lists.totals))
