"""What preordering gains and costs, and how much a perfect parser could gain."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

import smt
from decoder.base.ragged import Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.features.preordering import parser_of
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from decoder.model.ownership import PREVIOUS_FILE
from scripts.bench.quality import SEEDS, bleu_of
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range
from scripts.corpora import Corpus, shared_folder
from smt.alignment.word_aligner import AlignerSettings
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.pipeline.steps import Step, Steps
from smt.pipeline.systems.preordering import realigned, write_sentences
from smt.preordering.permuting import best_order, permuted_text
from smt.preordering.target_order import target_ranks

# Each corpus has its source language and its tokeniser.
CORPORA = {"tanaka": ("ja", "none"), "multi30k": ("de", "none"), "tatoeba-zh": ("zh", "words")}
_PARTS = ("train", "dev", "test")
_TIMINGS, _HYBRID_ROUNDS = 3, 2


@dataclass(frozen=True)
class _Systems:
    """Runs experiments on one corpus, and tunes their models afresh with each seed."""

    corpus: Corpus
    tokenizer: str
    work: Path

    @classmethod
    def of(cls, settings: Settings, name: str) -> "_Systems":
        language, tokenizer = CORPORA[name]
        corpus = Corpus(shared_folder() / "data" / name, (language, "en"))
        return cls(corpus, tokenizer, settings.work / f"preordering-{name}")

    def run(self, name: str, **settings: Any) -> tuple[dict[str, Any], list[Step]]:
        """The results of the experiment, and a step for each seed, whose folder holds `model`."""
        work = self.work / name
        experiment = self.corpus.write_experiment(work, tokenizer=self.tokenizer, **settings)
        results = smt.run(experiment, threads=1)
        model = work / "run/model"
        untuned = yaml.safe_load(
            (work / "run/steps/tune-baseline/model" / PREVIOUS_FILE).read_bytes()
        )
        weights = {name: entry["weights"] for name, entry in untuned["features"].items()}

        def tuned(seed: int) -> Step:
            def tune(folder: Path) -> dict[str, float]:
                dev = results["systems"]["baseline"]["tuning"]["score"]
                with Model(model).copying_to(folder / "model") as copy:
                    if seed != SEEDS[0]:  # The experiment has tuned with the first seed.
                        copy.set_weights(weights)
                        dev = self.tune(copy.folder, seed=seed)
                return {"dev": dev, "test": self.test(folder)}

            return Steps(work).run(f"seed-{seed}", [model / "model.yaml"], tune)

        return results, list(map(tuned, SEEDS))

    def tune(self, model: Path, **options: Any) -> float:
        source, reference = self.corpus.files("dev")
        return smt.tune(model, source, reference, threads=1, **options).score

    def test(self, folder: Path) -> float:
        source, reference = self.corpus.files("test")
        translator = smt.Translator(folder / "model", threads=1)
        write_lines(folder / "output", translator.translate(read_lines(source)))
        tokenize = "none" if self.tokenizer == "none" else "13a"
        scores = smt.evaluate(folder / "output", reference, metrics=["bleu"], tokenize=tokenize)
        return scores["bleu"].value

    def speed(self, model: Path) -> float:
        """Tokens of the test set for each second of CPU time, without loading."""
        translator = smt.Translator(model, threads=1)
        lines = read_lines(self.corpus.files("test")[0])
        tokens = sum(len(line.words) for line in translator.read(lines))
        started = time.process_time()
        translator.translate(lines)
        return tokens / (time.process_time() - started)

    def changed(self, name: str, start: Step, change: Any) -> Step:
        """A copy of the model of `start`. `change` alters it, and may return a dev score."""

        def work(folder: Path) -> dict[str, float]:
            with Model(start.folder / "model").copying_to(folder / "model") as copy:
                dev = change(copy)
            return {"dev": dev, "test": self.test(folder)}

        return Steps(self.work).run(f"{name}-{start.name}", [start.key], work)


def table(settings: Settings, name: str) -> Table:
    systems = _Systems.of(settings, name)
    runs = {"Baseline": systems.run("baseline")[1]}
    if name == "tanaka":
        runs["Baseline, `distortion_limit: 20`"] = systems.run(
            "far", search={"distortion_limit": 20}
        )[1]
    results, preordered = systems.run("preordered", preordering=True)
    verdict = results["preordering"]
    taus = dict.fromkeys(runs, verdict["tau_before"])
    if verdict["used"]:
        runs["The best order only, with the same weights"] = [
            systems.changed("one-order", step, _with_one_order) for step in preordered
        ]
    runs["`preordering: true`"] = preordered
    # The systems take turns, so that a busy moment of the machine does not fall on one of them.
    speeds = dict.fromkeys(runs, 0.0)
    for _ in range(_TIMINGS):
        for label, steps in runs.items():
            speeds[label] = max(speeds[label], systems.speed(steps[0].folder / "model"))
    after = verdict["tau_after" if verdict["used"] else "tau_before"]
    rows = [
        [label, f"{taus.get(label, after):.2f}", *_bleu_cells(steps), f"{speeds[label]:,.0f}"]
        for label, steps in runs.items()
    ]
    if name == "tanaka":
        oracle = _in_order_of_links(systems, preordered[0].folder / "model")
        rows.append(["Ceiling", "", *_bleu_cells(oracle.run("ceiling")[1]), ""])
    columns = ["System", "Kendall's tau", "Dev BLEU", "Test BLEU", "Tokens/s"]
    return Table(columns, rows, results["systems"]["baseline"]["signatures"]["bleu"])


def hybrid_table(settings: Settings, name: str, network: Path) -> Table:
    """`network` is an encoder-decoder that was trained on the original order."""
    systems = _Systems.of(settings, name)
    alone = (bleu_of(network, systems.corpus, part, network.parent.parent) for part in _PARTS[1:])
    rows = [["Network alone", *(f"{bleu:.2f}" for bleu in alone)]]
    for label, key, preordering in (
        ("Hybrid", "baseline", {}),
        ("Hybrid, `preordering: true`", "preordered", {"preordering": True}),
    ):
        results, starts = systems.run(key, **preordering)
        steps = []
        for seed, start in zip(SEEDS, starts, strict=True):

            def add_network(model: Model, seed: int = seed) -> float:
                smt.add(model.folder, network, mode="rescore", threads=1)
                return systems.tune(model.folder, seed=seed, rounds=_HYBRID_ROUNDS)

            steps.append(systems.changed(f"hybrid-{key}", start, add_network))
        rows.append([label, *_bleu_cells(steps)])
    signature = results["systems"]["baseline"]["signatures"]["bleu"]
    return Table(["System", "Dev BLEU", "Test BLEU"], rows, signature)


def _bleu_cells(steps: list[Step]) -> list[str]:
    scores = ([step.result[part] for step in steps] for part in ("dev", "test"))
    return [mean_and_range(of_seeds) if all(of_seeds) else "" for of_seeds in scores]


def _with_one_order(model: Model) -> None:
    entry = model.config.features["preordering"].changed(options={"orders": 1})
    model.update(lambda config: config.changed(features={**config.features, "preordering": entry}))


def _in_order_of_links(systems: _Systems, preordered: Path) -> _Systems:
    """The corpus with every source, those of dev and test too, in the order of its reference."""
    corpus, folder = systems.corpus, systems.work / "ceiling-text"
    folder.mkdir(exist_ok=True)
    files = [[read_lines(path) for path in corpus.files(part)] for part in _PARTS]
    source, target = (
        Text.of(line.split() for lines in side for line in lines)
        for side in zip(*files, strict=True)
    )
    # The links are best when the aligner sees the parser's order.
    parser, none = parser_of(Model(preordered)), Ragged.of([[]] * len(source))
    assert parser
    aligned = realigned(
        AlignedCorpus(source, target, Links(none, none)),
        best_order(parser, source, 1),
        AlignerSettings(symmetrisation="grow-diag-final-and"),
        Runtime(1),
    )
    source, first = permuted_text(source, _sorted_by(target_ranks(aligned))), 0
    for part, (lines, _) in zip(_PARTS, files, strict=True):
        for language, text in zip(corpus.languages, (source, target), strict=True):
            write_sentences(text.between(first, first + len(lines)), folder / f"{part}.{language}")
        first += len(lines)
    return _Systems(Corpus(folder, corpus.languages), systems.tokenizer, systems.work)


def _sorted_by(ranks: Ragged) -> Ragged:
    """A word without a rank stays behind the word before it."""
    has_rank = ~np.isnan(ranks.values) | (ranks.positions == 0)
    leader = np.maximum.accumulate(np.where(has_rank, np.arange(len(has_rank)), 0))
    keys = np.nan_to_num(ranks.values[leader], nan=-1)
    return ranks.with_values(ranks.positions[np.lexsort((keys, ranks.rows))])
