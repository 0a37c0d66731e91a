"""Tuning on 200 lines of Multi30k's dev set."""

import shutil
import statistics

import smt
from decoder.base.runtime import Runtime
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.measure import word_count
from scripts.bench.quality import bleu_of, bleu_signature
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range
from scripts.corpora import Corpus
from smt.tuning.settings import TuningSettings
from smt.tuning.tuning import tune_model

_LINES, _RUNS = 200, range(5)


def table(settings: Settings) -> Table:
    corpus, work = Corpus.shared("multi30k"), settings.work / "small-tuning"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    (source, target), untuned, threads = corpus.files("train"), work / "untuned", settings.threads
    smt.align(source, target, work / "links", threads=threads)
    smt.extract(source, target, work / "links", untuned, threads=threads)
    smt.train_lm(target, model=untuned, threads=threads)
    dev, reference = [work / "dev.source", work / "dev.target"], read_lines(corpus.files("test")[1])

    def tested(model: Model) -> tuple[float, float]:
        bleu = bleu_of(model.folder, corpus, "test", work)
        return bleu, word_count(read_lines(work / "output")) / word_count(reference)

    def tuned(sample: int, seed: int, objective: str = "bleu") -> tuple[float, float]:
        for path, whole in zip(dev, corpus.files("dev"), strict=True):
            write_lines(path, read_lines(whole)[sample * _LINES :][:_LINES])
        with Model(untuned).copying_to(work / "model") as model:
            tuning = TuningSettings().changed(objective=objective)
            tune_model(model.folder, dev, tuning, Runtime(threads, seed=seed), work)
            return tested(model)

    by_seed = [tuned(0, 1 + run) for run in _RUNS]
    results = {
        "Untuned": [tested(Model(untuned))],
        "Five seeds, on the first 200 lines": by_seed,
        "Five different sets of 200 lines": [by_seed[0], *(tuned(run, 1) for run in _RUNS[1:])],
        "The first 200 lines, for chrF": [tuned(0, 1, "chrf")],
    }
    rows = [
        [name, mean_and_range(scores), f"{statistics.fmean(ratios):.3f}"]
        for name, runs in results.items()
        for scores, ratios in [zip(*runs, strict=True)]
    ]
    return Table(["Weights", "Test BLEU", "Length ratio"], rows, bleu_signature())
