"""The quality and the speed of each preset, and of its network alone."""

from functools import partial
from pathlib import Path

import smt
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.measure import SMT, measure, word_count
from scripts.bench.neural.hybrid import network_alone
from scripts.bench.quality import SEEDS, bleu_signature
from scripts.bench.table import Table
from scripts.bench.tuned_systems import TunedSystems, bleu_cell, speed_cell
from smt.pipeline.presets import PRESETS, Preset
from smt.pipeline.steps import Step

_LONG_INPUT_LINES = 5000


def table(systems: TunedSystems) -> Table:
    runs = {f"`{name}`": [_system(systems, name, seed) for seed in SEEDS] for name in PRESETS}
    runs["Network alone"] = [network_alone(systems, "seq2seq_best")]
    rows = [
        [label, bleu_cell(steps, "dev"), bleu_cell(steps, "test"), speed_cell(steps)]
        for label, steps in runs.items()
    ]
    return Table(["System", "Dev BLEU", "Test BLEU", "Words/s"], rows, bleu_signature())


def cost_table(systems: TunedSystems) -> Table:
    """The long input is training text, since a repeated test set would be served from caches."""
    test, train = (read_lines(systems.corpus.files(part)[0]) for part in ("test", "train"))
    command, rows = [*SMT, "decode", "model", "--threads", systems.threads, "--device", "cpu"], []
    for name in PRESETS:
        folder, costs = _system(systems, name, SEEDS[0]).folder, []
        for lines in (test[:1], test, train[:_LONG_INPUT_LINES]):
            write_lines(folder / "costed.in", lines)
            cost = measure(command, folder, folder / "costed.in", folder / "costed.out")
            speed = f"{word_count(lines) / cost.seconds:,.0f}"
            costs += [speed if lines[1:] else f"{cost.seconds:.2f}", f"{cost.megabytes:,.0f}"]
        rows.append([f"`{name}`", *costs])
    inputs = ["One line: seconds", "Test set: words/s", f"{_LONG_INPUT_LINES:,} lines: words/s"]
    return Table(["`preset`", *(cell for title in inputs for cell in (title, "Peak MB"))], rows)


def _system(systems: TunedSystems, name: Preset, seed: int) -> Step:
    """What `smt run` makes, except that all the tuning seeds share the trained networks."""
    title = f"preset-{name}-{seed}"
    if not PRESETS[name].features:
        return systems.steps.run(title, [systems.untuned.key], partial(_baseline, systems, seed))
    baseline = _system(systems, "fast", seed)
    networks = {feature: systems.network(f"{feature}_{name}") for feature in PRESETS[name].features}
    search, (dev, reference) = PRESETS[name].search, systems.corpus.files("dev")

    def add_and_tune(folder: Path) -> dict[str, float]:
        with Model(baseline.folder / "run" / "model").copying_to(folder / "model") as model:
            model.update(lambda config: config.changed(search=config.search.changed(**search)))
            for feature, network in networks.items():
                mode = PRESETS[name].features[feature]["mode"]
                smt.add(model.folder, network.folder / "network", name=feature, mode=mode)
            tuned = smt.tune(model.folder, dev, reference, seed=seed, threads=systems.threads)
        return {"dev": tuned.score, **systems.test(folder)}

    keys = [network.key for network in networks.values()]
    return systems.steps.run(title, [baseline.key, keys, search], add_and_tune)


def _baseline(systems: TunedSystems, seed: int, folder: Path) -> dict[str, float]:
    results = smt.run(systems.corpus.write_experiment(folder, seed=seed), threads=systems.threads)
    (folder / "model").symlink_to(Path("run", "model"))
    return {"dev": results["systems"]["baseline"]["tuning"]["score"], **systems.test(folder)}
