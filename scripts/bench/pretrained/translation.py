"""What a pretrained network adds to a system, what it leaves intact, and what it costs."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

import smt
from decoder.files.atomic import remove
from decoder.files.lines import read_lines
from scripts.bench.measure import SMT, measure
from scripts.bench.pretrained.systems import experiment, folder_of, reduced
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.bench.text.systems import Task
from scripts.corpora import shared_folder
from smt.pipeline.steps import Step, Steps

_T5, _CAUSAL_LM = "google-t5/t5-small", "distilbert/distilgpt2"
_PROMPTS = {"de": "translate English to German: ", "fr": "translate English to French: "}
_FINE_TUNING = {"fine_tune": "adapters", "pairs": 10_000}
_SHORT_LISTS = {"rescore": 20}
_COLUMNS = ["", "Dev BLEU", "Test BLEU", "Test chrF"]
_BEAM, _LINES_AT_ONCE = 4, 16
# This is written apart from the toolkit's patterns, so that it can find fault with them.
_MARKUP = re.compile(r"%(?:\(\w+\))?[sdr]|\{\w*\}|</?\w+")
# Neither the memory nor the network would choose these words.
_GLOSSARY = {"page": "Blatt", "plugin": "Baustein", "user": "Mitglied", "placeholder": "Lücke"}


def _django_cms() -> Task:
    return Task.of_catalogue("django-cms", "de")


def _with_t5(settings: Settings, task: Task, options: Mapping[str, Any] = {}, **keys: Any) -> Step:
    feature = {"model": _T5, "prompt": _PROMPTS[task.languages[1]], **options}
    name = "fine-tuned" if options else "t5"
    return experiment(settings, task, name, features={"pretrained": feature}, **keys)


def _t5_alone(settings: Settings, task: Task) -> list[str]:
    """The network's translations of the raw text, by the beam search of transformers."""

    def translate(_: Path) -> list[str]:
        import torch
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        torch.set_num_threads(settings.threads)
        tokenizer: Any = AutoTokenizer.from_pretrained(_T5)
        network = AutoModelForSeq2SeqLM.from_pretrained(_T5)
        lines = sorted(set(task.sources), key=lambda line: (len(line), line))
        outputs: dict[str, str] = {}
        for first in range(0, len(lines), _LINES_AT_ONCE):
            batch = lines[first : first + _LINES_AT_ONCE]
            prompts = [_PROMPTS[task.languages[1]] + line for line in batch]
            inputs = tokenizer(prompts, padding=True, return_tensors="pt")
            longest = 2 * inputs["input_ids"].shape[1]
            ids = network.generate(**inputs, num_beams=_BEAM, max_new_tokens=longest)
            outputs |= zip(batch, tokenizer.decode(ids, skip_special_tokens=True), strict=True)
        return [outputs[line] for line in task.sources]

    steps = Steps(folder_of(settings, task) / "systems")
    translations: list[str] = steps.run("alone", [task.sources], translate).result
    return translations


def _quality_table(settings: Settings, task: Task, systems: Mapping[str, Step]) -> Table:
    def row(name: str, dev: str, output: list[str]) -> list[str]:
        scores = (metric.corpus_score(output, [task.references]) for metric in (BLEU(), CHRF()))
        return [name, dev, *(f"{score.score:.2f}" for score in scores)]

    baseline = next(iter(systems.values())).result["systems"]["baseline"]
    scores = baseline["tuning"]["score"], baseline["bleu"], baseline["chrf"]
    rows = [
        ["Without `pretrained`", *(f"{score:.2f}" for score in scores)],
        row("t5-small alone", "", _t5_alone(settings, task)),
    ]
    for name, step in systems.items():
        dev = step.result["systems"]["hybrid"]["tuning"]["score"]
        rows.append(row(name, f"{dev:.2f}", read_lines(step.folder / "test.out")))
    return Table(_COLUMNS, rows, baseline["signatures"]["bleu"])


def django_table(settings: Settings) -> Table:
    task = _django_cms()
    systems = {
        "With t5-small": _with_t5(settings, task),
        "With t5-small, fine-tuned": _with_t5(settings, task, _FINE_TUNING),
    }
    return _quality_table(settings, task, systems)


def regulations_table(settings: Settings) -> Table:
    whole = Task.of_corpus("regulations", "en", "fr")
    task = reduced(settings, whole, slice(2000), slice(None, None, 10), slice(None, None, 18))
    system = _with_t5(settings, task, search=_SHORT_LISTS)
    return _quality_table(settings, task, {"With t5-small": system})


def guarantee_table(settings: Settings) -> Table:
    task = _django_cms()
    system = _with_t5(settings, task)

    def markup_kept(output: list[str]) -> str:
        kept = [
            sorted(_MARKUP.findall(line)) == wanted
            for source, line in zip(task.sources, output, strict=True)
            if (wanted := sorted(_MARKUP.findall(source)))
        ]
        return f"{sum(kept)} of {len(kept)}"

    def terms_in(line: str) -> list[str]:
        words = re.sub(r"\S*[%{<]\S*", " ", line).lower().split()
        return [_GLOSSARY[word] for word in words if word in _GLOSSARY]

    lines = list(filter(terms_in, task.sources))
    model, threads = system.folder / "model", settings.threads
    output = smt.Translator(model, glossary=_GLOSSARY.items(), threads=threads).translate(lines)
    obeyed = sum(
        all(text.lower().count(term.lower()) >= terms.count(term) for term in terms)
        for terms, text in zip(map(terms_in, lines), output, strict=True)
    )
    together = markup_kept(read_lines(system.folder / "test.out")), f"{obeyed} of {len(lines)}"
    rows = [["t5-small alone", markup_kept(_t5_alone(settings, task)), ""], ["Together", *together]]
    return Table(["Lines that keep all their", "Placeholders and tags", "Forced terms"], rows)


def speed_table(settings: Settings) -> Table:
    task = _django_cms()
    model, work = _with_t5(settings, task).folder / "model", folder_of(settings, task)
    catalogue = shared_folder() / "data/software/de/django-cms.po.gz"
    remove(work / "translated.po")
    command = [*SMT, "translate", model, catalogue, "-o", "translated.po", "--retranslate"]
    cost = measure([*command, "--threads", settings.threads, "--device", settings.device], work)
    row = ["Rescoring with t5-small", f"{cost.seconds:.0f}", f"{cost.megabytes:,.0f}"]
    return Table(["", "Seconds", "Peak MB"], [row])


def causal_table(settings: Settings) -> Table:
    task, feature = Task.of_corpus("multi30k-raw", "de", "en"), {"model": _CAUSAL_LM}
    keys = {"features": {"pretrained": feature}, "search": _SHORT_LISTS, "tuning": {"rounds": 3}}
    systems, rows = experiment(settings, task, "causal", **keys).result["systems"], []
    for name, key in (("Without `pretrained`", "baseline"), ("With distilgpt2", "hybrid")):
        scores = systems[key]["tuning"]["score"], systems[key]["bleu"], systems[key]["chrf"]
        rows.append([name, *(f"{score:.2f}" for score in scores)])
    return Table(_COLUMNS, rows, systems["baseline"]["signatures"]["bleu"])
