"""The BLEU that each neural feature gains, alone or with others, and what the feature costs."""

import re
import statistics
from collections.abc import Mapping, Sequence

from scripts.bench.quality import bleu_signature
from scripts.bench.table import Table
from scripts.bench.tuned_systems import TunedSystems, bleu_cell, speed_cell
from smt.pipeline.steps import Step
from smt.submodels.description import describe

MIXES = ("nnjm+rnn_lm", "nnjm+nnjm_t2s+rnn_lm_r2l")
_ONLY_RESCORE = ("rnn_lm_r2l", "nnjm_r2l", "nnjm_t2s")


def network_table(systems: TunedSystems, names: Sequence[str]) -> Table:
    """Each row has one network added to the baseline."""
    baseline = systems.tuned_with_each_seed([], "search")
    rows = [["Baseline", "", bleu_cell(baseline, "test"), "", "", "", speed_cell(baseline)]]
    rows += [_network_row(systems, name) for name in names]
    quality = ["Perplexity", "Test BLEU in search", "Test BLEU, rescoring"]
    costs = ["Training, s", "Training tokens/s", "Words/s"]
    return Table(["Network", *quality, *costs], rows, bleu_signature())


def mix_table(systems: TunedSystems, mixes: Sequence[str]) -> Table:
    """A mix is the names of several networks, joined by +."""
    networks = {f"`{mix.replace('+', '`, `')}`": mix.split("+") for mix in mixes}
    return system_table(systems, "Networks", {"Baseline": [], **networks})


def system_table(systems: TunedSystems, heading: str, networks: Mapping[str, list[str]]) -> Table:
    """`networks` maps the label of each row to the networks that its system has in search."""
    rows = []
    for label, names in networks.items():
        runs = systems.tuned_with_each_seed(names, "search")
        seconds = sum(systems.network(name).result for name in names)
        bleu = bleu_cell(runs, "dev"), bleu_cell(runs, "test")
        rows.append([label, *bleu, f"{seconds:,.0f}", speed_cell(runs)])
    columns = [heading, "Dev BLEU", "Test BLEU", "Training, s", "Words/s"]
    return Table(columns, rows, bleu_signature())


def _network_row(systems: TunedSystems, name: str) -> list[str]:
    network = systems.network(name)
    modes = ["rescore"] if name in _ONLY_RESCORE else ["search", "rescore"]
    runs = {mode: systems.tuned_with_each_seed([name], mode) for mode in modes}
    perplexity = (describe(network.folder / "network").options or {}).get("perplexity")
    return [
        f"`{name}`",
        f"{perplexity:.1f}" if perplexity else "",
        *(bleu_cell(runs[mode], "test") if mode in runs else "" for mode in ("search", "rescore")),
        f"{network.result:,.0f}",
        f"{_tokens_per_second(network):,.0f}" if perplexity else "",
        speed_cell(runs[modes[0]]),
    ]


def _tokens_per_second(network: Step) -> float:
    by_epoch = re.findall(r"([\d,]+) examples/s", (network.folder / "log.txt").read_text())
    return statistics.median(float(speed.replace(",", "")) for speed in by_epoch)
