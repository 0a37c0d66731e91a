"""The encoder-decoder, the phrase-based system, and the two together."""

from pathlib import Path

import yaml

import smt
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


def back_translation_table(systems: TunedSystems) -> Table:
    """The small corpus is doubled by back-translating the next English lines of Multi30k."""
    corpus = systems.corpus

    def train_and_score(folder: Path) -> dict[str, float]:
        english = read_lines(Corpus.shared("multi30k").files("train")[1])
        write_lines(folder / "monolingual", english[_SMALL_PAIRS : 2 * _SMALL_PAIRS])
        settings = {"features": {"seq2seq": {"mode": "rescore"}}, "tuning": {"rounds": 1}}
        path = corpus.write_experiment(folder, back_translation=True, **settings)
        experiment = yaml.safe_load(path.read_text(encoding="utf-8"))
        experiment["data"]["monolingual"] = ["monolingual"]
        path.write_text(yaml.safe_dump(experiment), encoding="utf-8")
        smt.run(path, device="cpu")
        (network,) = (folder / "run" / "model").glob("seq2seq*")
        return {part: bleu_of(network, corpus, part, folder) for part in ("dev", "test")}

    runs = {
        "Without": network_alone(systems),
        "With": systems.steps.run("back-translation", [systems.untuned.key], train_and_score),
    }
    rows = [
        [name, *(f"{run.result[part]:.2f}" for part in ("dev", "test"))]
        for name, run in runs.items()
    ]
    return Table(["Back-translation", "Dev BLEU", "Test BLEU"], rows, bleu_signature())
