"""German to French through English, from parts of Multi30k that share no line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import smt
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.quality import SEEDS, bleu_of, bleu_of_output, bleu_signature
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range
from scripts.corpora import Corpus, shared_folder
from smt.pipeline.steps import Step, Steps

_FIRST, _SECOND, _DIRECT = slice(0, 14_000), slice(14_000, 28_000), slice(28_000, 29_000)
_TAUGHT_PAIRS = 3000


def multi30k_part(folder: Path, languages: tuple[str, str], lines: slice) -> Corpus:
    """These lines of the training set, with the whole dev and test sets."""
    whole = Corpus(shared_folder() / "data" / "multi30k", languages)
    folder.mkdir(parents=True, exist_ok=True)
    for part, taken in {"train": lines, "dev": slice(None), "test": slice(None)}.items():
        for language, path in zip(languages, whole.files(part), strict=True):
            write_lines(folder / f"{part}.{language}", read_lines(path)[taken])
    return Corpus(folder, languages)


class _Systems:
    def __init__(self, settings: Settings) -> None:
        self.work, self.threads = settings.work / "pivot", settings.threads
        self.direct = multi30k_part(self.work / "de-fr", ("de", "fr"), _DIRECT)
        self.steps = Steps(self.work)

    def run(self, languages: tuple[str, str], lines: slice, seed: int) -> Path:
        """The output folder of `smt run` on these lines."""
        name = f"{'-'.join(languages)}-{lines.stop - lines.start}"
        corpus = multi30k_part(self.work / name / "text", languages, lines)

        def work(folder: Path) -> None:
            options = {"seed": seed, "translation_memory": False}
            smt.run(corpus.write_experiment(self.work / name, **options), threads=self.threads)
            with Model(self.work / name / "run" / "model").copying_to(folder / "model"):
                write_lines(folder / "test.out", read_lines(self.work / name / "run" / "test.out"))

        return self.steps.run(f"{name}-seed-{seed}", [*corpus.files("train")], work).folder

    def in_a_row(self, first: Path, second: Path) -> float:
        translator = smt.Translator(second / "model", threads=self.threads)
        write_lines(self.work / "output", translator.translate(read_lines(first / "test.out")))
        return bleu_of_output(self.work / "output", self.direct.files("test")[1])

    def pivoted(self, name: str, first: Path, second: Path, **options: Any) -> Step:
        def work(folder: Path) -> float:
            models = first / "model", second / "model", folder / "model"
            smt.pivot(*models, threads=self.threads, **options)
            return bleu_of(folder / "model", self.direct, "test", folder)

        return self.steps.run(name, [first, second, *options], work)

    def tuned(self, start: Step, seed: int) -> float:
        def work(folder: Path) -> float:
            with Model(start.folder / "model").copying_to(folder / "model") as model:
                source, reference = self.direct.files("dev")
                smt.tune(model.folder, source, reference, seed=seed, threads=self.threads)
            return bleu_of(folder / "model", self.direct, "test", folder)

        return float(self.steps.run(f"{start.name}-tuned-{seed}", [start.key], work).result)


def _table(scores: dict[str, Sequence[float]]) -> Table:
    rows = [[name, mean_and_range(values)] for name, values in scores.items()]
    return Table(["System", "Test BLEU"], rows, bleu_signature())


def table(settings: Settings) -> Table:
    systems = _Systems(settings)
    first, second = systems.run(("de", "en"), _FIRST, 1), systems.run(("en", "fr"), _SECOND, 1)
    alone = systems.run(("de", "fr"), _DIRECT, 1)
    plain = systems.pivoted("pivot", first, second)
    joined = systems.pivoted("joined", first, second, direct=systems.direct.files("train"))
    reference = systems.direct.files("test")[1]
    scores = {
        "1,000 direct pairs alone": [bleu_of_output(alone / "test.out", reference)],
        "The two systems in a row": [systems.in_a_row(first, second)],
        "`smt pivot`": [plain.result],
        "`smt pivot --direct`": [joined.result],
        "`smt pivot`, then tuned": [systems.tuned(plain, seed) for seed in SEEDS],
        "`smt pivot --direct`, then tuned": [systems.tuned(joined, seed) for seed in SEEDS],
    }
    return _table(dict(scores))


def teaching_table(settings: Settings) -> Table:
    systems, lines = _Systems(settings), slice(0, _TAUGHT_PAIRS)
    first, second = systems.run(("de", "en"), lines, 1), systems.run(("en", "fr"), _SECOND, 1)
    lessons = multi30k_part(systems.work / "lessons", ("de", "en"), lines).files("train")
    plain = systems.pivoted("small", first, second)
    taught = systems.pivoted("taught", first, second, teach=lessons, device=settings.device)
    (network,) = (taught.folder / "model").glob("seq2seq*")
    scores = {
        "The two systems in a row": [systems.in_a_row(first, second)],
        "`smt pivot`": [plain.result],
        "`smt pivot --teach`": [taught.result],
        "`smt pivot`, then tuned": [systems.tuned(plain, 1)],
        "`smt pivot --teach`, then tuned": [systems.tuned(taught, 1)],
        "The taught network alone": [bleu_of(network, systems.direct, "test", systems.work)],
    }
    return _table(dict(scores))
