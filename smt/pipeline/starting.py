"""Writing a first experiment file for a user's corpus."""

import json
import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from decoder.base.errors import UserError
from decoder.files.atomic import write_text
from decoder.files.lines import StrPath
from decoder.model.config import Languages
from smt.corpus.formats.pairs import (
    CorpusFiles,
    declared_languages,
    grouped,
    read_files,
    source_first,
)
from smt.corpus.parallel_text import as_paths

logger = logging.getLogger(__name__)

_SET_NAMES = {"dev": {"dev", "val", "valid", "validation", "tune"}, "test": {"test"}}
_TEMPLATE = """\
# Train with `smt run` and this file's name. Paths are relative to this file.
languages: {{source: {source}, target: {target}}}

data:
  train:
{train}
  # To tune and to test on. One that is not named is held out of train.
{dev}
{test}
  # More text in the target language makes the output more fluent.
  # monolingual: [more.txt]
  encoding: {encoding}

# words: raw text in any script. none: text that is already tokenised.
# characters: for transliteration and spelling. sentencepiece: subwords.
tokenizer: words

# Neural models that improve the translations. They take time to train, and slow translation down.
# `smt run` then says whether they helped. Choose a preset: fast (none), balanced or best.
preset: fast
# Or name them; `smt train --help` lists them.
# features: [nnjm, rnn_lm]

# Gets model/, test.out, results.json and report.html.
output: {output}
"""


def init(
    files: StrPath | Sequence[StrPath],
    output: StrPath = "experiment.yaml",
    *,
    languages: tuple[str, str] | None = None,
    encoding: str = "utf-8",
) -> None:
    """Write an experiment file with comments. The corpus is read, to report mistakes early."""
    if Path(output).exists():
        raise UserError(f"{output} exists; delete it, or name another file with -o")
    corpora = grouped(as_paths(files))
    chosen = _languages(corpora, languages, encoding)
    sets: dict[str, list[str]] = {"train": [], "dev": [], "test": []}
    for corpus in corpora:
        corpus = source_first(corpus, chosen)
        count = sum(map(all, zip(*read_files(corpus, chosen, encoding).sides, strict=True)))
        words = set(re.findall("[a-z]+", Path(corpus.paths[0]).name.lower()))
        named = (name for name, hints in _SET_NAMES.items() if hints & words and not sets[name])
        name = next(named, "train")
        sets[name].append(f"{_entry(corpus, Path(output).parent)}  # {count:,} pairs")
        logger.info("%s: %s pairs for %s", " and ".join(corpus.paths), f"{count:,}", name)
    if not sets["train"]:
        sets["train"].append((sets["dev"] or sets["test"]).pop())
        logger.warning("All files are named as dev or test sets, so one is taken for train")
    text = _TEMPLATE.format(
        train="\n".join(f"    - {entry}" for entry in sets.pop("train")),
        **{
            name: f"  {name}: {entries[0]}" if entries else f"  # {name}: {name}.tsv"
            for name, entries in sets.items()
        },
        **{side: _scalar(code) for side, code in chosen},
        encoding=_scalar(encoding),
        output=_scalar(f"{chosen.source}-{chosen.target}"),
    )
    write_text(output, text)
    logger.info("Wrote %s, from %s to %s. Next: smt run %s", output, *dict(chosen).values(), output)


def _languages(
    corpora: list[CorpusFiles], given: tuple[str, str] | None, encoding: str
) -> Languages:
    codes = given or declared_languages(corpora, encoding)
    if len(codes) != 2:
        held = f"hold {', '.join(codes)}" if codes else "do not name their languages"
        raise UserError(f"the files {held}; give the source and target, as in: --languages de en")
    return Languages(source=codes[0], target=codes[1])


def _entry(corpus: CorpusFiles, folder: Path) -> str:
    def relative(path: str) -> str:
        return _scalar(
            path if Path(path).is_absolute() else os.path.relpath(path, folder.resolve())
        )

    paths = list(map(relative, corpus.paths))
    return paths[0] if corpus.file else f"{{source: {paths[0]}, target: {paths[1]}}}"


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z./][\w./-]*", text) and text.lower() not in (
        "null",
        "true",
        "false",
    )
    return text if is_plain else json.dumps(text, ensure_ascii=False)
