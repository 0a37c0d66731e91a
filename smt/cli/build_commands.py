"""Commands that make a model or its parts."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import smt
from smt.cli.options import (
    AddTo,
    Cluster,
    Corpora,
    Device,
    Encoding,
    Languages,
    Memory,
    Mode,
    ModelFolder,
    Name,
    NewModel,
    Seed,
    Source,
    Storage,
    Target,
    TempDir,
    Threads,
)


def init(
    files: Corpora,
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")] = Path(
        "experiment.yaml"
    ),
    languages: Languages = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write an experiment file for your corpus."""
    smt.init(**locals())


def run(
    experiment: Annotated[Path, Argument(help="The experiment file, in YAML.")],
    threads: Threads = None,
    device: Device = "auto",
    memory: Memory = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
) -> None:
    """Train, tune and test a system. Finished steps are reused."""
    results = smt.run(**locals())

    from smt.pipeline.report import normaliser, tables

    print((normaliser if results.get("preset") == "normaliser" else tables).text_report(results))


def prepare(
    files: Corpora,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    languages: Languages = None,
    tokenizer: Annotated[
        Literal["words", "characters", "sentencepiece", "none"],
        Option(help="With none, the corpus is only cleaned."),
    ] = "words",
    subwords: Annotated[
        int | None,
        Option(
            help="For sentencepiece: how many pieces to learn besides single characters.",
            show_default="4000",
        ),
    ] = None,
    max_words: Annotated[
        int | None,
        Option(help="Leave out pairs with more tokens.", show_default="100; for characters, 400"),
    ] = None,
    patterns: Annotated[
        list[str] | None,
        Option("--pattern", help="A regular expression for more placeholders. May be repeated."),
    ] = None,
    letters: Annotated[
        tuple[str, str] | None,
        Option(
            metavar="SOURCE TARGET",
            help="The marks that are letters of each language.",
            show_default="learnt from the corpus",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Clean, tokenise and truecase a corpus."""
    smt.prepare(
        files,
        output,
        languages=languages,
        tokenizer=tokenizer,
        subwords=subwords,
        max_words=max_words,
        patterns=patterns,
        letters=letters,
        encoding=encoding,
    )


def extract(
    source: Source,
    target: Target,
    links: Annotated[
        Path, Argument(metavar="LINKS", help="Word links: i-j, from 0, source first.")
    ],
    output: NewModel,
    smoothing: Annotated[
        Literal["none", "good-turing", "kneser-ney"] | None, Option(show_default="good-turing")
    ] = None,
    reordering: Annotated[
        Literal["wbe-msd", "hier-msd", "hier-mslr", "none"] | None, Option(show_default="hier-mslr")
    ] = None,
    max_length: Annotated[
        int | None, Option(help="The most words in a phrase.", show_default="7")
    ] = None,
    storage: Storage = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
) -> None:
    """Make a model with the phrase table of an aligned corpus."""
    smt.extract(**locals())


def train_lm(
    target: Annotated[list[Path], Option(help="Tokenised text; may be repeated.")],
    output: Annotated[Path | None, Option("--output", "-o", help="The ARPA file to write.")] = None,
    order: Annotated[int | None, Option(help="The longest n-gram.", show_default="5")] = None,
    prune: Annotated[
        str | None,
        Option(
            metavar="COUNTS",
            help="A count for each order, as in 0,0,1. Drops n-grams seen at most that often.",
        ),
    ] = None,
    storage: Storage = None,
    model: AddTo = None,
    name: Name = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
) -> None:
    """An n-gram LM, by interpolated modified Kneser-Ney."""
    arguments = locals()
    smt.train_lm(arguments.pop("target"), **arguments)


def train_command(kind: str) -> Callable[..., None]:
    def train(
        source: Annotated[Path | None, Option(help="Tokenised source text.")] = None,
        target: Annotated[
            list[Path] | None, Option(help="Tokenised target text; an LM may have several.")
        ] = None,
        links: Annotated[Path | None, Option(help="Word links between source and target.")] = None,
        weights: Annotated[
            Path | None, Option(help="For seq2seq: how often an epoch sees each pair, one a line.")
        ] = None,
        monolingual_source: Annotated[
            Path | None, Option(help="For seq2seq: more tokenised source text.")
        ] = None,
        monolingual_target: Annotated[
            Path | None, Option(help="For seq2seq: more tokenised target text.")
        ] = None,
        output: Annotated[
            Path | None, Option("--output", "-o", help="The folder to write.")
        ] = None,
        model: AddTo = None,
        prepared: Annotated[
            Path | None, Option(help="The folder of 'smt prepare' that the tokens come from.")
        ] = None,
        name: Name = None,
        mode: Mode = None,
        encoding: Encoding = "utf-8",
        threads: Threads = None,
        device: Device = "auto",
        seed: Seed = 1,
        temp_dir: TempDir = None,
        *,
        options: dict[str, Any] | None = None,
    ) -> None:
        smt.train(
            kind,
            source=source,
            target=target,
            links=links,
            weights=weights,
            monolingual_source=monolingual_source,
            monolingual_target=monolingual_target,
            output=output,
            model=model,
            prepared=prepared,
            name=name,
            mode=mode,
            options=options,
            encoding=encoding,
            threads=threads,
            device=device,
            seed=seed,
            temp_dir=temp_dir,
        )

    return train


def add(
    model: ModelFolder,
    path: Annotated[
        Path, Argument(help="A sub-model, ARPA file, KenLM binary or prepared folder.")
    ],
    name: Name = None,
    mode: Mode = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """Join a sub-model to a model. Tune the model afterwards."""
    smt.add(**locals())


def import_moses(
    ini: Annotated[Path, Argument(metavar="MOSES.INI", help="A phrase-based Moses system.")],
    output: NewModel,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Make a model from a Moses system."""
    smt.import_moses(ini, output, encoding=encoding)


def export_moses(
    model: ModelFolder,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    threads: Threads = None,
) -> None:
    """Write a model as a Moses system."""
    smt.export_moses(model, output)
