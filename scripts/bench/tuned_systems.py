"""The trained networks and tuned systems that several benchmarks share."""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import smt
from decoder.base.runtime import Device
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.measure import SMT, measure, word_count
from scripts.bench.quality import SEEDS, bleu_of_output
from scripts.bench.table import mean_and_range
from scripts.corpora import Corpus
from smt.pipeline.presets import PRESETS
from smt.pipeline.steps import Step, Steps

PHRASE_MODELS = ("brae", "cptm", "bilingual_embedding", "rae_reordering", "maxent_reordering")
# For each network, the arguments of `smt train`.
NETWORKS = {
    "nplm": "nplm",
    "rnn_lm": "rnn_lm",
    "nnjm": "nnjm",
    "nnjm_encoder": "nnjm --sentence-encoder true",
    "nnltm": "nnltm",
    "rnn_joint": "rnn_joint",
    "mtu_rnn": "mtu_rnn",
    "rnn_lm_r2l": "rnn_lm --direction right-to-left",
    "nnjm_r2l": "nnjm --direction right-to-left",
    "nnjm_t2s": "nnjm --predict source",
    **{name: name for name in PHRASE_MODELS},
    "recursive": "recursive",
    "recursive_type_dependent": "recursive --variant type-dependent",
    "seq2seq": "seq2seq",
}
_NETWORKS_OF_PRESETS = {
    f"{feature}_{name}": " ".join(
        [options.get("type", feature)]
        + [
            f"--{key.replace('_', '-')} {options[key]}"
            for key in options
            if key not in ("mode", "type")
        ]
    )
    for name, preset in PRESETS.items()
    for feature, options in preset.features.items()
}
# Networks that train in a fraction of the default time, for tables that need many systems.
_BRIEF_NETWORKS = {
    "brae_brief": "brae --epochs 2",
    "rae_reordering_brief": "rae_reordering --sentences 18750",
    "mtu_rnn_brief": "mtu_rnn --hidden 128 --epochs 3",
}
# Networks join a baseline that is already tuned, so a few rounds of tuning do most of the work.
# The default of twelve rounds would take hours.
_HYBRID_ROUNDS, _SEQ2SEQ_ROUNDS = 4, 2


class TunedSystems:
    """Trains networks and tunes systems on one corpus, when a benchmark first asks for them.

    A finished step in `work` is reused, also by a later run, together with its measured times.
    """

    def __init__(self, corpus: Corpus, work: Path, threads: int, device: Device) -> None:
        self.corpus, self.work, self.threads, self._device = corpus, work, threads, device
        self.steps = Steps(work)
        source, target = corpus.files("train")

        def build(folder: Path) -> None:
            smt.align(source, target, folder / "links")
            smt.extract(source, target, folder / "links", folder / "model")
            smt.train_lm(target, model=folder / "model")

        self.untuned = self.steps.run("untuned", [source, target], build)

    def network(self, name: str) -> Step:
        """The step's folder holds `network`, and its result is the training time in seconds."""
        source, target = self.corpus.files("train")
        arguments = (NETWORKS | _NETWORKS_OF_PRESETS | _BRIEF_NETWORKS)[name]
        command = [*SMT, "train", *arguments.split(), "--source", source, "--target", target]
        command += ["--links", self.untuned.folder / "links", "-o", "network", *self._flags()]
        inputs = [self.untuned.key, arguments, *self._flags()]
        return self.steps.run(name, inputs, lambda folder: measure(command, folder).seconds)

    def tuned(self, names: list[str], mode: Any, seed: int, /, **tuning: Any) -> Step:
        """The tuned baseline with the named networks added, and then tuned again, as in `smt run`.

        `tuning` holds further arguments of `smt.tune`. The step's folder holds `model`.
        """
        start = self.tuned([], "search", seed) if names else self.untuned
        networks = {name: self.network(name) for name in names}
        rounds = _SEQ2SEQ_ROUNDS if "seq2seq" in names else _HYBRID_ROUNDS if names else None
        dev, dev_reference = self.corpus.files("dev")

        def tune_and_test(folder: Path) -> dict[str, Any]:
            with Model(start.folder / "model").copying_to(folder / "model") as model:
                for name, network in networks.items():
                    smt.add(model.folder, network.folder / "network", name=name, mode=mode)
                flags = {"rounds": rounds, "seed": seed, "device": self._device, **tuning}
                tuned = smt.tune(model.folder, dev, dev_reference, **flags)
            return {"dev": tuned.score, "combiner": tuned.combiner, **self.test(folder)}

        title = "-".join(["+".join(names) or "baseline", mode, *tuning.values(), str(seed)])
        inputs = [start.key, [step.key for step in networks.values()], rounds, *self._flags()]
        return self.steps.run(title, inputs, tune_and_test)

    def tuned_with_each_seed(self, names: list[str], mode: str, /, **tuning: Any) -> list[Step]:
        return [self.tuned(names, mode, seed, **tuning) for seed in SEEDS]

    def test(self, folder: Path) -> dict[str, float]:
        """The test BLEU and the words per second of `folder / "model"`, loading included."""
        source, reference = self.corpus.files("test")
        lines = read_lines(source)
        write_lines(folder / "input", lines)
        command = [*SMT, "decode", "model", *self._flags()]
        cost = measure(command, folder, folder / "input", folder / "output")
        bleu = bleu_of_output(folder / "output", reference)
        return {"test": bleu, "speed": word_count(lines) / cost.seconds}

    def _flags(self) -> list[object]:
        return ["--threads", self.threads, "--device", self._device]


def bleu_cell(runs: Sequence[Step], part: str) -> str:
    return mean_and_range([run.result[part] for run in runs])


def speed_cell(runs: Sequence[Step]) -> str:
    return f"{statistics.median(run.result['speed'] for run in runs):,.0f}"
