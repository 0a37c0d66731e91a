"""The encoder aligner beside the HMM: error rates, times, and the BLEU that its links give."""

import statistics
import time
from collections.abc import Sequence

import smt
from decoder.files.atomic import remove, write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.measure import SMT
from scripts.bench.pretrained.systems import cpu_seconds
from scripts.bench.quality import SEEDS
from scripts.bench.settings import Settings
from scripts.bench.table import Table, mean_and_range
from scripts.bench.text.systems import Task
from scripts.corpora import Corpus, shared_folder

_ALIGNERS = {
    "`hmm`": "--method hmm",
    "`encoder`": "--method encoder",
    "`encoder`, fine-tuned on 500 pairs": "--method encoder --pairs 500",
}
_MOST_LINES = 500
_XL_WA = {"pt": "Portuguese", "bg": "Bulgarian", "et": "Estonian", "sl": "Slovene"}


def xl_wa_table(settings: Settings) -> Table:
    """Each aligner gets the text of a language's three sets, with the test set first."""
    work, rows = settings.work / "pretrained/xl-wa", []
    for language in _XL_WA:
        test, dev, train = (
            [line.split("\t") for line in read_lines(shared_folder() / f"data/xl-wa/{name}.tsv.gz")]
            for name in (f"{language}.{part}" for part in ("test", "dev", "train"))
        )
        write_lines(work / language, (" ||| ".join(row[:2]) for row in test + dev + train))
        write_lines(work / f"{language}.gold", (row[2] for row in test))
    for name, flags in _ALIGNERS.items():
        rates, seconds = [], []
        for language in _XL_WA:
            command = [*SMT, "align", language, "-o", "links", *flags.split(), *_runtime(settings)]
            seconds.append(cpu_seconds(command, work))
            rates.append(smt.aer(work / "links", work / f"{language}.gold").aer)
        cells = (f"{rate:.2f}" for rate in (*rates, statistics.fmean(rates)))
        rows.append([name, *cells, f"{statistics.fmean(seconds):.0f}"])
    return Table(["Test AER", *_XL_WA.values(), "Mean", "CPU seconds for a language"], rows)


def hansards_table(settings: Settings) -> Table:
    """The aligners train on the whole corpus, and then align the pairs that have gold links."""
    work, data, rows = settings.work / "pretrained/hansards", shared_folder() / "data/hansards", []
    sides = [read_lines(data / f"corpus.{side}.xz") for side in ("fr", "en")]
    pairs = list(map(" ||| ".join, zip(*sides, strict=True)))
    write_lines(work / "scored", pairs[: len(read_lines(data / "gold.fr-en"))])
    for method in ("hmm", "encoder"):
        started = time.process_time()
        smt.WordAligner.train(
            *sides, method=method, threads=settings.threads, device=settings.device
        ).save(work / "aligner")
        training = time.process_time() - started
        command = [*SMT, "align", "scored", "-o", "links", "--model", "aligner"]
        aligning = cpu_seconds([*command, *_runtime(settings)], work)
        rate = smt.aer(work / "links", data / "gold.fr-en").aer
        rows.append([f"`{method}`", f"{rate:.2f}", f"{training:.0f}", f"{aligning:.0f}"])
    return Table(["", "AER", "CPU seconds to train", "To load, and align 447 pairs"], rows)


def zulu_table(settings: Settings) -> Table:
    """Each aligner runs once, and the system that its links give is tuned with each seed."""
    work, rows = settings.work / "pretrained/mafand-zu", []
    corpus = Corpus(shared_folder() / "data/mafand-zu", ("en", "zu"))
    smt.prepare(corpus.files("train"), work / "corpus", languages=corpus.languages)
    source, target = work / "corpus/source.txt", work / "corpus/target.txt"
    (dev, dev_reference), (test, reference) = corpus.files("dev"), corpus.files("test")
    for method in ("hmm", "encoder"):
        command = [*SMT, "align", source, target, "-o", "links", "--method", method]
        seconds = cpu_seconds([*command, *_runtime(settings)], work)
        remove(work / method)
        smt.extract(source, target, work / "links", untuned := work / method / "untuned")
        smt.add(untuned, work / "corpus")
        smt.train_lm(target, model=untuned)
        scores = []
        for seed in SEEDS:
            with Model(untuned).copying_to(work / method / f"seed-{seed}") as model:
                smt.tune(model.folder, dev, dev_reference, seed=seed, threads=settings.threads)
                translator = smt.Translator(model.folder, threads=settings.threads)
                write_lines(work / "output", translator.translate(read_lines(test)))
            scores.append(smt.evaluate(work / "output", reference))
        cells = (mean_and_range([each[name].value for each in scores]) for name in ("bleu", "chrf"))
        rows.append([f"`{method}`", *cells, f"{seconds:.0f}"])
    columns = ["Aligner", "Test BLEU", "Test chrF", "CPU seconds to align"]
    return Table(columns, rows, scores[0]["bleu"].signature)


def mismatch_table(settings: Settings) -> Table:
    """Every other pair gets the translation of the next line, as when a memory slips by one."""
    work, rows = settings.work / "pretrained/misaligned", []
    for name, task in {
        "django CMS, en-de": Task.of_catalogue("django-cms", "de"),
        "Regulations, en-fr": Task.of_corpus("regulations", "en", "fr"),
    }.items():
        sources, references = task.sources[:_MOST_LINES], task.references[:_MOST_LINES]
        slipped = {
            line for line in range(0, len(sources) - 1, 2) if sources[line] != sources[line + 1]
        }
        write_lines(work / "source", sources)
        targets = (references[line + (line in slipped)] for line in range(len(sources)))
        write_lines(work / "target", targets)
        files, runtime = [work / "source", work / "target"], (settings.threads, settings.device)
        listed = smt.misaligned(files, threads=runtime[0], device=runtime[1])
        lines = {pair.number - 1 for pair in listed}
        shares = (
            len(lines & slipped) / len(slipped),
            len(lines - slipped) / (len(sources) - len(slipped)),
        )
        rows.append([name, f"{len(sources)}", *(f"{share:.1%}" for share in shares)])
    return Table(["", "Pairs", "Of the wrong pairs", "Of the right pairs"], rows)


def _runtime(settings: Settings) -> Sequence[object]:
    return "--threads", settings.threads, "--device", settings.device
