"""The time to learn a pair and to look a line up, and what the memory costs the decoder."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

import smt
from decoder.files.lines import read_lines, stream_lines
from decoder.model.folder import Model
from scripts.bench.measure import word_count
from scripts.bench.memory import systems
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import Corpus, shared_folder
from smt.corpus.formats.pairs import Pairs
from smt.corpus.formats.units import Record
from smt.pipeline.steps import Steps
from smt.sharding.off_heap import Spool
from smt.text.processing import TextProcessor
from smt.translating.memory.stored.building import attach_memory, build_memory, store_texts

_Item = TypeVar("_Item")
_STORED, _LEARNT = 1_000_000, 50_000
_TIMED_LINES, _RUNS = 1000, 3


def _pairs(corpus: Corpus, part: str) -> Iterator[tuple[str, str]]:
    source, target = corpus.files(part)
    return zip(stream_lines(source), stream_lines(target), strict=True)


def _large_models(settings: Settings, trained: Path) -> tuple[Path, Path]:
    """Europarl's model with a million stored pairs, before and after it has learnt more pairs.

    The tables stay those of the training pairs. The other pairs join the memory as the pairs that
    cleaning leaves out do. Europarl's last pairs are learnt, and the Hansards fill their place.
    """
    europarl, steps = Corpus.shared("europarl"), Steps(settings.work / "memory/million")
    hansards = Corpus(shared_folder() / "data/hansards", europarl.languages)
    run = trained.parent / "steps"
    aligned = run / "prepare/source.txt", run / "prepare/target.txt", run / "align/links.txt"
    trained_on = list(zip(*map(read_lines, aligned[:2]), strict=True))
    more_stored = _STORED - _LEARNT - len(trained_on)

    def store(folder: Path) -> None:
        pairs = chain(
            trained_on,
            islice(_pairs(europarl, "more"), more_stored),
            islice(_pairs(hansards, "corpus"), _LEARNT),
        )
        corpus = Pairs(
            list(map(Spool, zip(*pairs, strict=True))), [], Spool([Record("")] * _STORED)
        )
        store_texts(corpus, np.arange(_STORED) < len(trained_on), corpus.take([]), folder / "texts")
        (folder / "memory").mkdir()
        text = TextProcessor.of_model(Model(trained))
        build_memory(folder / "texts", aligned, text, folder / "memory")

    memory = steps.run("memory", [*aligned, _STORED], store)

    def copy_and_learn(folder: Path) -> None:
        with Model(trained).copying_to(folder / "stored") as model:
            attach_memory(model, memory.folder / "memory")
            model.set_weights(Model(trained).weights)
        with Model(folder / "stored").copying_to(folder / "learnt") as model:
            new_pairs = islice(_pairs(europarl, "more"), more_stored, None)
            smt.Translator(model.folder).learn(islice(new_pairs, _LEARNT))

    models = steps.run("models", [memory.key, trained / "model.yaml"], copy_and_learn)
    return models.folder / "stored", models.folder / "learnt"


def _milliseconds(action: Callable[[_Item], object], items: Sequence[_Item]) -> list[float]:
    times = []
    for item in items:
        started = time.perf_counter()
        action(item)
        times.append(1000 * (time.perf_counter() - started))
    return times


def latency_table(settings: Settings) -> Table:
    """Each pair of the test set is looked up, and then learnt, with a call of its own."""
    pairs = list(_pairs(Corpus.shared("europarl"), "test"))
    lines = [source for source, _ in pairs]
    _, model = _large_models(settings, systems.tokenised_model(settings, "europarl"))
    translator = smt.Translator(systems.scratch_copy(settings, model), threads=1)
    read = translator.read(lines)
    timings = {
        "Opening the model": _milliseconds(smt.Translator, [model] * _RUNS),
        "Look-up for the search": _milliseconds(lambda line: translator.looked_up([line]), read),
        "`matches`": _milliseconds(translator.matches, lines),
        "`learn`": _milliseconds(lambda pair: translator.learn([pair]), pairs),
        "`forget`": _milliseconds(lambda pair: translator.forget([pair]), pairs[:_RUNS]),
    }
    rows = [
        [
            name,
            f"{len(times):,}",
            f"{statistics.median(times):,.1f}",
            f"{np.percentile(times, 95):,.1f}",
        ]
        for name, times in timings.items()
    ]
    return Table(["", "Calls", "Median, ms", "95th percentile, ms"], rows)


def _speeds(models: Sequence[Path], lines: Sequence[str]) -> list[float]:
    """Words a second on one thread, without loading. The models take turns; the best run counts."""
    turns = [
        [_milliseconds(smt.Translator(model, threads=1).translate, [lines])[0] for model in models]
        for _ in range(_RUNS)
    ]
    return [1000 * word_count(lines) / min(times) for times in zip(*turns, strict=True)]


def decoding_table(settings: Settings) -> Table:
    europarl = systems.tokenised_model(settings, "europarl")
    stored, learnt = _large_models(settings, europarl)
    regulations = systems.regulations()
    groups = [
        (_test_lines("multi30k"), {"Multi30k": systems.tokenised_model(settings, "multi30k")}),
        (regulations.sources, {"Regulations": systems.raw_model(settings, regulations)}),
        (
            _test_lines("europarl"),
            {"Europarl": europarl, "A million stored": stored, "And 50,000 learnt": learnt},
        ),
    ]
    rows = []
    for lines, models in groups:
        plain = systems.without_memory(settings, next(iter(models.values())))
        without, *others = _speeds([plain, *models.values()], lines[:_TIMED_LINES])
        for name, speed in zip(models, others, strict=True):
            rows.append([name, f"{without:,.0f}", f"{speed:,.0f}", f"{speed / without:.0%}"])
    return Table(["Words/s", "No memory", "Memory", "Share"], rows)


def _test_lines(name: str) -> list[str]:
    return read_lines(Corpus.shared(name).files("test")[0])
