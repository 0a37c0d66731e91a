"""The recipe for a small corpus beside the release, on 3,500 pairs of English and Zulu news."""

import json
import re
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

import smt
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from scripts.bench.measure import SMT, measure
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import Corpus, shared_folder

_RECIPE = {
    "unknown_words": "guess",
    "alignment": {"method": "subwords", "threshold": 0.4},
    "tuning": {"objective": "chrf"},
}
# By source language: the release's numbers of subwords (0 for words) and of tuning rounds.
_RELEASE_RUNS = {"en": [(0, 8), (1000, 8)], "zu": [(0, 8), (3000, 4)]}
_COLUMNS = ["System", "chrF", "chrF, new lines", "BLEU", "Length ratio", "Unknown words left"]


def _words(line: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", line.lower())


def _cells(corpus: Corpus, output: list[str]) -> list[str]:
    trained_on = read_lines(corpus.files("train")[0])
    seen, known = {line.strip() for line in trained_on}, set(_words(" ".join(trained_on)))
    sources, references = map(read_lines, corpus.files("test"))
    new = [row for row, line in enumerate(sources) if line.strip() not in seen]
    left = sum(
        len((set(_words(source)) - known) & set(_words(text)) - set(_words(reference)))
        for source, text, reference in zip(sources, output, references, strict=True)
    )
    bleu, chrf = BLEU().corpus_score(output, [references]), CHRF()
    return [
        f"{chrf.corpus_score(output, [references]).score:.2f}",
        f"{chrf.corpus_score([output[i] for i in new], [[references[i] for i in new]]).score:.2f}",
        f"{bleu.score:.2f}",
        f"{bleu.sys_len / bleu.ref_len:.2f}",
        f"{left:,}",
    ]


def table(languages: tuple[str, str], settings: Settings) -> Table:
    corpus = Corpus(shared_folder() / "data/mafand-zu", languages)

    def run(name: str, program: list[Any], keys: dict[str, Any]) -> tuple[Any, list[str]]:
        work = settings.work / "small" / "-".join([*languages, name])
        experiment = corpus.write_experiment(work, **{"tokenizer": None} | keys)
        measure([*program, "run", experiment, "--threads", settings.threads], work)
        results = json.loads((work / "run/results.json").read_bytes())
        return results, _cells(corpus, read_lines(work / "run/test.out"))

    rows = []
    for subwords, rounds in _RELEASE_RUNS[languages[0]] if settings.release else ():
        keys: dict[str, Any] = {"tuning": {"objective": "chrf", "rounds": rounds}}
        keys |= {"tokenizer": "sentencepiece", "subwords": subwords} if subwords else {}
        _, cells = run(f"release-{subwords}", [settings.release], keys)
        tokens = f"{subwords:,} subwords" if subwords else "words"
        rows.append([f"Release 0.1.0, {tokens}, {rounds} rounds", *cells])
    candidates = ["words", {"source" if languages[0] == "zu" else "target": 3000}]
    results, cells = run("recipe", SMT, _RECIPE | {"choose_tokenizer": candidates})
    rows.append([f"The recipe, which chose `{results['tokenizer']['chosen']}`", *cells])
    work = settings.work / "small" / "-".join([*languages, "recipe"])
    of_words, sources = work / "run/steps/words/tune-baseline/model", corpus.files("test")[0]
    with Model(of_words).copying_to(work / "copying") as model:
        if results["tokenizer"]["chosen"] != "words":
            output = smt.Translator(of_words).translate(read_lines(sources))
            rows.append(["Its candidate `words`", *_cells(corpus, output)])
        model.update(lambda config: config.model_copy(update={"unknown_words": None}))
        output = smt.Translator(model.folder).translate(read_lines(sources))
        rows.append(["Its candidate `words`, with guessing turned off", *_cells(corpus, output)])
    return Table(_COLUMNS, rows, str(BLEU(references=[[""]]).get_signature()))
