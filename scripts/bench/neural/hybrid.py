"""The encoder-decoder, the phrase-based system, and the two together."""

from pathlib import Path

from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from scripts.bench.quality import bleu_of, bleu_signature
from scripts.bench.table import Table
from scripts.bench.tuned_systems import TunedSystems, bleu_cell, speed_cell
from scripts.corpora import Corpus
from smt.pipeline.steps import Step

SMALL_CORPUS, _SMALL_PAIRS = "multi30k-2000", 2000
CORPORA = (SMALL_CORPUS, "multi30k", "tanaka")
_NETWORK, _PHRASES, _HYBRID = "Network alone", "Phrases alone", "Hybrid, rescoring"


def small_corpus(folder: Path) -> Corpus:
    whole = Corpus.shared("multi30k")
    folder.mkdir(parents=True, exist_ok=True)
    for part, count in {"train": _SMALL_PAIRS, "dev": None, "test": None}.items():
        for language, path in zip(whole.languages, whole.files(part), strict=True):
            write_lines(folder / f"{part}.{language}", read_lines(path)[:count])
    return Corpus(folder, whole.languages)


def network_alone(systems: TunedSystems, name: str = "seq2seq") -> Step:
    network = systems.network(name)

    def score_network(folder: Path) -> dict[str, float]:
        (folder / "model").symlink_to(network.folder / "network")
        return {
            "dev": bleu_of(folder / "model", systems.corpus, "dev", folder),
            **systems.test(folder),
        }

    return systems.steps.run(f"{name}-alone", [network.key], score_network)


def comparison_table(systems: TunedSystems) -> Table:
    compared = {
        _PHRASES: systems.tuned_with_each_seed([], "search"),
        _NETWORK: [network_alone(systems)],
        _HYBRID: systems.tuned_with_each_seed(["seq2seq"], "rescore"),
    }
    pairs = len(read_lines(systems.corpus.files("train")[0]))
    rows = [
        [label, f"{pairs:,}", bleu_cell(runs, "dev"), bleu_cell(runs, "test"), speed_cell(runs)]
        for label, runs in compared.items()
    ]
    columns = ["System", "Training pairs", "Dev BLEU", "Test BLEU", "Words/s"]
    return Table(columns, rows, bleu_signature())
