"""Commands that look into a phrase table, join two, or make one smaller."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import smt
from smt.cli.options import Device, Encoding, ModelFolder, NewModel, Seed, Storage, Threads


def phrases(
    model: ModelFolder,
    words: Annotated[list[str], Argument(metavar="PHRASE", help="In the source language.")],
    top: Annotated[int, Option(min=1, help="The most rows in each table.")] = 10,
    json: Annotated[bool, Option("--json", help="Print a JSON object.")] = False,
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """Show a phrase's translations with their scores, and its nearest phrases."""
    from decoder.files.lines import LineDecoder
    from smt.cli.output_lines import as_json, phrase_text
    from smt.cli.streaming import print_lines

    phrase = LineDecoder("the phrase").feed(os.fsencode(" ".join(words)) + b"\n")
    report = smt.phrases(model, phrase, top=top, threads=threads, device=device)
    print_lines([as_json(report) if json else phrase_text(report)])


def pivot(
    first: Annotated[Path, Argument(help="A model from the source to the pivot language.")],
    second: Annotated[Path, Argument(help="A model from the pivot to the target language.")],
    output: NewModel,
    direct: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Source-target pairs to add; give it once for each file."),
    ] = None,
    teach: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Source-pivot pairs from which to teach a direct network."),
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
    seed: Seed = 1,
) -> None:
    """Make a source-target model from two models that share a language."""
    smt.pivot(**locals())


def prune(
    model: ModelFolder,
    output: NewModel,
    by: Annotated[
        str, Option(help="count, significance, top-k, or a feature with stored scores: brae.")
    ],
    keep: Annotated[float | None, Option(help="The share of the table to keep.")] = None,
    threshold: Annotated[
        float | None,
        Option(help="Instead of --keep: the lowest score kept. For significance, it is -ln p."),
    ] = None,
    top: Annotated[
        int | None,
        Option(
            help="Instead of --keep, for top-k: how many translations each phrase keeps.",
            show_default="20",
        ),
    ] = None,
    source: Annotated[Path | None, Option(help="For significance: the training text.")] = None,
    target: Annotated[
        Path | None, Option(help="For significance: its translation. Both are tokenised.")
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Copy a model with only the better part of its phrase table."""
    smt.prune(**locals())


def convert(
    model: ModelFolder, output: NewModel, storage: Storage = None, threads: Threads = None
) -> None:
    """Copy a model into the newest formats, which take far less room."""
    smt.convert(model, output, storage=storage or "auto")
