"""Translating and scoring the test set, as a whole and sentence by sentence."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from smt.pipeline.data import Sides
from smt.pipeline.experiment import Experiment
from smt.text.tokenizer import primary_language
from smt.translating.evaluation import evaluate
from smt.translating.translator import Translator
from smt.tuning.objectives import chrf_of_each
from smt.tuning.small_sets.mismatches import matched_lines

OUTPUT_FILE, _SENTENCES_FILE = "test.out", "sentences.jsonl"
_BLEU_TOKENIZERS = {"zh": "zh", **dict.fromkeys(["ja", "th", "lo", "km", "my"], "char")}
_LISTED_UNKNOWN_WORDS = 40


@dataclass(frozen=True)
class Tested:
    """One sentence, as one system translated it."""

    line: str
    reference: str
    text: str
    chrf: float
    source: Sequence[str]
    words: Sequence[str]
    links: Sequence[Sequence[int]]


def bleu_tokenizer(settings: Experiment) -> str:
    by_language = _BLEU_TOKENIZERS.get(primary_language(settings.languages.target), "13a")
    return {"none": "none", "characters": "char"}.get(settings.tokenizer, by_language)


def score_system(
    translator: Translator,
    files: Sequence[Path],
    tokenize: str,
    baseline_output: Path | None,
    folder: Path,
) -> dict[str, Any]:
    """`files` are the source file and then each reference file."""
    lines, *references = map(read_lines, files)
    started = time.perf_counter()
    lists = translator.nbest_read(translator.read(lines), 1, with_confidence=False)
    best = [translation for (translation,) in lists]
    speed = sum(len(line.split()) for line in lines) / (time.perf_counter() - started)
    write_lines(folder / OUTPUT_FILE, (translation.text for translation in best))
    chrfs = chrf_of_each([translation.text for translation in best], references)
    sentences = (
        Tested(line, reference, found.text, chrf, found.source, found.words, found.links)
        for line, reference, found, chrf in zip(lines, references[0], best, chrfs, strict=True)
    )
    write_lines(folder / _SENTENCES_FILE, (json.dumps(vars(sentence)) for sentence in sentences))
    unknown = Counter(
        phrase.words[0] for translation in best for phrase in translation.phrases if phrase.copied
    )
    scores = evaluate(folder / OUTPUT_FILE, files[1:], baseline=baseline_output, tokenize=tokenize)
    return {
        **{name: score.value for name, score in scores.items()},
        "signatures": {name: score.signature for name, score in scores.items()},
        "p_values": {name: score.p_value for name, score in scores.items()},
        "words_per_second": speed,
        "tokens": sum(len(translation.source) for translation in best),
        "unknown_tokens": unknown.total(),
        "unknown_words": dict(unknown.most_common(_LISTED_UNKNOWN_WORDS)),
    }


def score_text(translator: Translator, sides: Sides, settings: Experiment, folder: Path) -> float:
    """The tuning objective on the text as it was given, which any tokeniser can be judged by."""
    matched = matched_lines(sides)
    lines, *references = ([side[number] for number in matched] for side in sides)
    files = [folder / f"reference{number}" for number in range(len(references))]
    for path, reference in zip(files, references, strict=True):
        write_lines(path, reference)
    write_lines(folder / "output", translator.translate(lines))
    scores = evaluate(folder / "output", files, tokenize=bleu_tokenizer(settings))
    return scores[settings.tuning.objective].value


def sentences_in(folder: Path) -> list[Tested]:
    return [Tested(**json.loads(line)) for line in read_lines(folder / _SENTENCES_FILE)]
