"""The chart search beside the stack search, alone and with the models of phrases and joins."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import smt
from decoder import Decoder, Runtime
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.measure import word_count
from scripts.bench.quality import SEEDS, bleu_of_output, bleu_signature
from scripts.bench.table import Table
from scripts.bench.tuned_systems import TunedSystems, bleu_cell
from smt.pipeline.steps import Step
from smt.tuning.settings import TuningSettings
from smt.tuning.tuning import tune_model

_STACK, _FAR_STACK, _CHART = "Stack", "Stack, `distortion_limit: 20`", "Chart"
_SEARCHES: dict[str, dict[str, Any]] = {
    _STACK: {},
    _FAR_STACK: {"distortion_limit": 20},
    _CHART: {"algorithm": "chart"},
}
_PHRASE_MODELS = ["brae_brief", "rae_reordering_brief"]
_NETWORKS = {_STACK: [_PHRASE_MODELS], _FAR_STACK: [], _CHART: [_PHRASE_MODELS, ["recursive"]]}
_ROUNDS_WITH_NETWORKS = 4
_LINE_LENGTHS, _WORDS_OF_LONG_LINES = (20, 100, 1000, 10_000), 10_000


def tuned(systems: TunedSystems, search: str, names: Sequence[str], seed: int) -> Step:
    """The step's result has the BLEU scores, and its folder holds `model`."""
    start = tuned(systems, search, [], seed) if names else systems.untuned
    networks = {name: systems.network(name) for name in names}
    settings, dev = _SEARCHES[search], systems.corpus.files("dev")

    def work(folder: Path) -> dict[str, float]:
        with Model(start.folder / "model").copying_to(folder / "model") as model:
            model.update(lambda config: config.changed(search=config.search.changed(**settings)))
            for name, network in networks.items():
                smt.add(model.folder, network.folder / "network", name=name, threads=1)
            tuning = TuningSettings().changed(rounds=_ROUNDS_WITH_NETWORKS if names else None)
            score = tune_model(model.folder, dev, tuning, Runtime(1, "cpu", seed), folder).score
        source, reference = systems.corpus.files("test")
        write_lines(folder / "output", _translated(folder / "model", read_lines(source))[0])
        return {"dev": score, "test": bleu_of_output(folder / "output", reference)}

    title = "-".join([*map(str, settings.values()), "+".join(names) or "plain", str(seed)])
    inputs: list[object] = [start.key, settings, [network.key for network in networks.values()]]
    return systems.steps.run(f"search-{title}", inputs, work)


def _translated(model: Path, lines: Sequence[str]) -> tuple[list[str], float]:
    """Also returns the words for each second of CPU time on one thread, without loading."""
    decoder, started = Decoder(model, threads=1, device="cpu"), time.process_time()
    found = decoder.decode(line.split() for line in lines)
    speed = word_count(lines) / (time.process_time() - started)
    return [" ".join(best.words) for (best,) in found], speed


def table(systems: TunedSystems) -> Table:
    return _compared(systems, _NETWORKS)


def unit_table(systems: TunedSystems) -> Table:
    return _compared(systems, {_STACK: [["mtu_rnn_brief"]]})


def _compared(systems: TunedSystems, networks: Mapping[str, list[list[str]]]) -> Table:
    """Each search has a row without networks, and a row for each of its sets of `networks`."""
    runs = {
        (search, *names): [tuned(systems, search, names, seed) for seed in SEEDS]
        for search, sets in networks.items()
        for names in [[], *sets]
    }
    # Timing comes last and is never reused, so that all the rows meet the machine in one state.
    lines, rows = read_lines(systems.corpus.files("test")[0]), []
    for (search, *names), by_seed in runs.items():
        speed = _translated(by_seed[0].folder / "model", lines)[1]
        bleu = bleu_cell(by_seed, "dev"), bleu_cell(by_seed, "test")
        rows.append([search, ", ".join(f"`{name}`" for name in names), *bleu, f"{speed:,.0f}"])
    return Table(["Search", "Networks", "Dev BLEU", "Test BLEU", "Words/s"], rows, bleu_signature())


def length_table(systems: TunedSystems) -> Table:
    """The dev and test sets are run together, and cut into lines of one length."""
    model = tuned(systems, _CHART, [], SEEDS[0]).folder / "model"
    texts = (read_lines(systems.corpus.files(part)[0]) for part in ("dev", "test"))
    words = " ".join(line for lines in texts for line in lines).split()[:_WORDS_OF_LONG_LINES]
    rows = []
    for length in _LINE_LENGTHS:
        lines = [" ".join(words[at : at + length]) for at in range(0, len(words), length)]
        rows.append([f"{length:,}", f"{_translated(model, lines)[1]:,.0f}"])
    return Table(["Words in a line", "Words/s"], rows)
