"""The encoder-decoder, the phrase-based system, and the two together."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from decoder.atomic import write_lines
from decoder.lines import read_lines
from scripts.bench.features import Bench, bleu_cell, speed_cell
from scripts.bench.measure import markdown_table
from scripts.bench.quality import SEEDS, bleu_of
from scripts.corpora import Corpus
from smt.pipeline.steps import Step

SMALL, _SMALL_PAIRS = "multi30k-2000", 2000
CORPORA = (SMALL, "multi30k", "tanaka")
_NETWORK, _PHRASES, _HYBRID = "Network alone", "Phrases alone", "Hybrid, rescoring"
# The features of `smt.pipeline.presets`, by their names in `features.NETWORKS`.
_PRESETS = {"fast": [], "balanced": ["nnjm_encoder"], "best": ["nnjm_encoder", "seq2seq"]}


def small_corpus(folder: Path) -> Corpus:
    whole = Corpus.shared("multi30k")
    folder.mkdir(parents=True, exist_ok=True)
    for part, count in {"train": _SMALL_PAIRS, "dev": None, "test": None}.items():
        for language, path in zip(whole.languages, whole.files(part), strict=True):
            write_lines(folder / f"{part}.{language}", read_lines(path)[:count])
    return Corpus(folder, whole.languages)


def alone(bench: Bench) -> Step:
    network = bench.network("seq2seq")

    def work(folder: Path) -> dict[str, float]:
        (folder / "model").symlink_to(network.folder / "network")
        return {"dev": bleu_of(folder / "model", bench.corpus, "dev", folder), **bench.test(folder)}

    return bench.steps.run("seq2seq-alone", [network.key], work)


@dataclass(frozen=True)
class Comparison:
    pairs: int
    systems: dict[str, list[Step]]

    @classmethod
    def of(cls, bench: Bench) -> "Comparison":
        systems = {
            _PHRASES: [bench.tuned([], "search", seed) for seed in SEEDS],
            _NETWORK: [alone(bench)],
            _HYBRID: [bench.tuned(["seq2seq"], "rescore", seed) for seed in SEEDS],
        }
        return cls(len(read_lines(bench.corpus.files("train")[0])), systems)


def table(by_corpus: Mapping[str, Comparison]) -> str:
    rows = [
        [corpus, name, bleu_cell(runs, "dev"), bleu_cell(runs, "test"), speed_cell(runs)]
        for corpus, own in by_corpus.items()
        for name, runs in own.systems.items()
    ]
    return markdown_table(["Corpus", "System", "dev BLEU", "test BLEU", "words/s"], rows)


def preset_table(bench: Bench) -> str:
    rows = [[f"`{name}`", *bench.mix_cells(networks)] for name, networks in _PRESETS.items()]
    return markdown_table(["Preset", "dev BLEU", "test BLEU", "training, s", "words/s"], rows)


def plot(by_corpus: Mapping[str, Comparison], path: Path) -> None:
    """Only sizes of one corpus are joined by lines."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="training pairs", ylabel="test BLEU")
    for at, name in enumerate((_HYBRID, _NETWORK, _PHRASES)):
        for family in dict.fromkeys(corpus.split("-")[0] for corpus in by_corpus):
            sizes = [own for corpus, own in by_corpus.items() if corpus.startswith(family)]
            bleu = [statistics.fmean(r.result["test"] for r in s.systems[name]) for s in sizes]
            label = None if len(axes.get_legend_handles_labels()[1]) > at else name
            axes.plot([own.pairs for own in sizes], bleu, f"C{at}{'os^'[at]}-", label=label)
    ticks = {own.pairs: f"{own.pairs:,}\n{name.split('-')[0]}" for name, own in by_corpus.items()}
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.minorticks_off()
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)
