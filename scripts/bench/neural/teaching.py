"""What each way of teaching the encoder-decoder gains and costs on a small corpus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import yaml

import smt
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from neural_features.seq2seq.learning.recipes import completed
from neural_features.seq2seq.options import Options
from scripts.bench.measure import SMT, measure, word_count
from scripts.bench.quality import bleu_of_output, bleu_signature
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import Corpus
from smt.pipeline.steps import Step, Steps

PAIRS = 3000
# Some thirty networks are compared, so each is smaller and trains for less long than the preset's.
_BASE: dict[str, Any] = {
    "width": 128,
    "encoder_layers": 2,
    "merges": 2000,
    "epochs": 10,
    "dropout": 0.15,
}
_METHODS: dict[str, Any] = {
    **dict.fromkeys(["guidance", "coverage", "position_bias", "fertility", "agreement"], True),
    **dict.fromkeys(["lexicon", "recommendations", "rare_words"], True),
    "sampled_softmax": 256,
    **dict.fromkeys(["pretranslation", "memory_match", "system_combination"], True),
    "phrase_pairs": True,
    "swaps": 1,
    "minimum_risk": "bleu",
    "posterior_regularisation": True,
    "architecture": "convolutional",
}
_NETWORK_STEPS = "back-translate", "network-text", "train-seq2seq"
_COLUMNS = ["Dev BLEU", "Test BLEU", "Training, s", "Words/s"]


def small_corpus(folder: Path, language: str = "de") -> Corpus:
    """The first pairs of Multi30k. `more.*` holds other lines, a different run for each side."""
    whole = Corpus(Corpus.shared("multi30k").folder, (language, "en"))
    folder.mkdir(parents=True, exist_ok=True)
    for part, count in {"train": PAIRS, "dev": None, "test": None}.items():
        for run, (side, path) in enumerate(zip(whole.languages, whole.files(part), strict=True), 1):
            lines = read_lines(path)
            write_lines(folder / f"{part}.{side}", lines[:count])
            if count:
                write_lines(folder / f"more.{side}", lines[run * count : (run + 1) * count])
    return Corpus(folder, whole.languages)


def _flags(settings: Settings) -> list[Any]:
    return ["--threads", settings.threads, "--device", settings.device]


def _training(corpus: Corpus, output: Path) -> list[Any]:
    source, target = corpus.files("train")
    return ["train", "seq2seq", "--source", source, "--target", target, "-o", output]


class _Networks:
    def __init__(self, settings: Settings) -> None:
        work = settings.work / "teaching"
        self.corpus, self.steps = small_corpus(work / "text"), Steps(work)
        self._flags, self._settings = _flags(settings), settings

    def trained(self, name: str, options: dict[str, Any], corpus: Corpus | None = None) -> Step:
        text = corpus or self.corpus
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in (_BASE | options).items()]

        def work(folder: Path) -> list[str]:
            command = [*SMT, *_training(text, folder / "network"), *flags, *self._flags]
            return self._cells(folder / "network", measure(command, folder).seconds, folder)

        return self.steps.run(name, [*text.files("train"), flags, self._flags], work)

    def of_experiment(self, name: str, data: dict[str, Any], **keys: Any) -> Step:
        """The network of a run, whose time includes the making of its text."""

        def work(folder: Path) -> list[str]:
            # Only the network is measured, so the hybrid is made as cheap as it can be.
            features = {"seq2seq": {**_BASE, "mode": "rescore", "suggestions": 0}}
            cheap = {"translation_memory": False, "search": {"rescore": 2}}
            path = self.corpus.write_experiment(folder, features=features, **cheap, **keys)
            experiment = yaml.safe_load(path.read_bytes())
            experiment["data"] |= data
            path.write_text(yaml.safe_dump(experiment), encoding="utf-8")
            steps = smt.run(path, threads=self._settings.threads, device=self._settings.device)[
                "steps"
            ]
            seconds = sum(
                step["seconds"] for title, step in steps.items() if title in _NETWORK_STEPS
            )
            (network,) = (folder / "run" / "model").glob("seq2seq*")
            return self._cells(network, seconds, folder)

        return self.steps.run(name, [_BASE, data, keys, self._flags], work)

    def _cells(self, network: Path, seconds: float, folder: Path) -> list[str]:
        scores = []
        for part in ("dev", "test"):
            source, reference = self.corpus.files(part)
            cost = measure([*SMT, "decode", network, *self._flags], folder, source, folder / part)
            scores.append(f"{bleu_of_output(folder / part, reference):.2f}")
        return [*scores, f"{seconds:,.0f}", f"{word_count(read_lines(source)) / cost.seconds:,.0f}"]


def preset_table(language: str, settings: Settings) -> Table:
    work = settings.work / "teaching" / f"best-{language}"
    corpus, flags = small_corpus(work / "text", language), _flags(settings)
    experiment = corpus.write_experiment(work, preset="best")
    systems = smt.run(experiment, threads=settings.threads, device=settings.device)["systems"]

    def scores(program: list[Any], model: Path) -> list[str]:
        for part in ("dev", "test"):
            measure([*program, "decode", model, *flags], work, corpus.files(part)[0], work / part)
        return [f"{bleu_of_output(work / p, corpus.files(p)[1]):.2f}" for p in ("dev", "test")]

    rows = []
    if release := settings.release:
        if not (network := work / "release").exists():
            measure([release, *_training(corpus, network), *flags], work)
        rows.append(["The network of release 0.1.0, alone", *scores([release], network)])
    network = work / "run/steps/train-seq2seq/model"
    rows.append(["The preset's first network, alone", *scores(SMT, network)])
    for label, name in {"The phrases alone": "baseline", "The hybrid": "hybrid"}.items():
        dev, test = systems[name]["tuning"]["score"], systems[name]["bleu"]
        rows.append([label, f"{dev:.2f}", f"{test:.2f}"])
    return Table(["System", "Dev BLEU", "Test BLEU"], rows, bleu_signature())


def method_table(settings: Settings) -> Table:
    networks, recipe = _Networks(settings), completed(Options(recipe="taught"), PAIRS)
    taught = {name: value for name, value in _METHODS.items() if getattr(recipe, name)}
    del taught["architecture"]
    rows = [
        ["No method", *networks.trained("plain", {}).result, ""],
        ["All those of the recipe", *networks.trained("taught", taught).result, ""],
    ]
    for name, value in _METHODS.items():
        # `rare_words` would switch `guidance` on again.
        left_out = {name, "rare_words"} if name == "guidance" else {name}
        others = {other: value for other, value in taught.items() if other not in left_out}
        without = networks.trained(f"without-{name}", others).result[1] if name in taught else ""
        label = f"`{name}`" if value is True else f"`{name}: {value}`"
        rows.append([label, *networks.trained(name, {name: value}).result, without])
    return Table(
        ["Method, alone", *_COLUMNS, "Test BLEU of the recipe without it"], rows, bleu_signature()
    )


def further_text_table(settings: Settings) -> Table:
    networks = _Networks(settings)
    source, target = networks.corpus.files("more")
    texts = {"monolingual": str(target), "monolingual_source": str(source)}
    french = small_corpus(settings.work / "teaching" / "french", "fr")
    related = _later_pairs(french)
    sides = dict(zip(("source", "target"), map(str, related.files("train")), strict=True))
    others = {"other_languages": [{"languages": {"source": "fr", "target": "en"}, "train": sides}]}
    parent = networks.trained("french-parent", {}, related).folder / "network"
    both = {"monolingual_target": target, "monolingual_source": source}
    runs = {
        "None": networks.trained("plain", {}),
        "`back_translation`": networks.of_experiment("back", texts, back_translation=True),
        "The same, with `tag`": networks.of_experiment(
            "tag", texts, back_translation={"tag": True}
        ),
        "The same, with `rounds: 2`": networks.of_experiment(
            "rounds", texts, back_translation={"rounds": 2}
        ),
        "`self_training`": networks.of_experiment("self", texts, self_training=True),
        "`shallow_fusion: 0.1`": networks.trained(
            "shallow", {"shallow_fusion": 0.1, "monolingual_target": target}
        ),
        "`deep_fusion`": networks.trained(
            "deep", {"deep_fusion": True, "monolingual_target": target}
        ),
        "`reconstruction`": networks.trained("reconstruction", {"reconstruction": True, **both}),
        "`other_languages`": networks.of_experiment("multilingual", others),
        "`parent`": networks.trained("child", {"parent": parent}),
    }
    rows = [[label, *step.result] for label, step in runs.items()]
    return Table(["Further text", *_COLUMNS], rows, bleu_signature())


def _later_pairs(small: Corpus) -> Corpus:
    """Pairs of the same languages, whose English lines the small corpus does not have."""
    whole, folder = (
        Corpus(Corpus.shared("multi30k").folder, small.languages),
        small.folder / "later",
    )
    folder.mkdir(exist_ok=True)
    for side, path in zip(whole.languages, whole.files("train"), strict=True):
        write_lines(folder / f"train.{side}", read_lines(path)[PAIRS : 2 * PAIRS])
    return Corpus(folder, whole.languages)


_TITLE = f"Multi30k, first {PAIRS:,} pairs"
TABLES: dict[str, tuple[str, str, Callable[[Settings], Table]]] = {
    "de-en": ("taught", f"{_TITLE}, de-en", partial(preset_table, "de")),
    "fr-en": ("taught", f"{_TITLE}, fr-en", partial(preset_table, "fr")),
    "methods": ("teaching", _TITLE, method_table),
    "further-text": ("further-text", _TITLE, further_text_table),
}
