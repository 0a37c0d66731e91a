"""Commands that make word links and look at them."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import smt
from smt.cli.options import (
    Cluster,
    Corpora,
    Device,
    Encoding,
    Languages,
    Memory,
    Seed,
    TempDir,
    Threads,
)

_GOLD = "Gold links: i-j is sure, and i?j or ipj possible."
FirstLine = Annotated[int, Option(min=1, help="The line at which the gold links start.")]
OneBased = Annotated[bool, Option("--one-based", help="The gold links count words from 1.")]


def align(
    source: Annotated[
        Path, Argument(metavar="SRC", help="Tokenised text; without TGT, 'source ||| target'.")
    ],
    target: Annotated[
        Path | None, Argument(metavar="[TGT]", help="Its translation, line by line.")
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", help="The file of links.", show_default="standard output")
    ] = Path("-"),
    method: Annotated[
        str | None,
        Option(
            help="hmm, subwords, fast_align, ffnn, rnn, encoder or a plugin.", show_default="hmm"
        ),
    ] = None,
    symmetrisation: Annotated[
        str | None,
        Option(
            help="posterior, intersection, union, grow-diag, grow-diag-final, "
            "grow-diag-final-and, forward or reverse.",
            show_default="the aligner's default",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(
            help="For posterior: the lowest probability of a link that is kept.", show_default="0.5"
        ),
    ] = None,
    save_model: Annotated[Path | None, Option(help="Keep the aligner in this folder.")] = None,
    model: Annotated[Path | None, Option(help="Use a saved aligner instead of training.")] = None,
    fast_align_bin: Annotated[Path | None, Option(help="Run this fast_align program.")] = None,
    confidence: Annotated[Path | None, Option(help="Write each link's probability here.")] = None,
    scores: Annotated[Path | None, Option(help="Write each pair's score, 0 to 1, here.")] = None,
    dictionary: Annotated[
        Path | None, Option(help="Write word translations here; .csv or .tsv for a spreadsheet.")
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
    seed: Seed = 1,
    memory: Memory = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
    *,
    options: dict[str, Any] | None = None,
) -> None:
    """Link the words of a tokenised corpus."""
    smt.align(**locals())


def aer(
    links: Annotated[Path, Argument(metavar="LINKS", help="The links to score.")],
    gold: Annotated[Path, Argument(metavar="GOLD", help=_GOLD)],
    first_line: FirstLine = 1,
    one_based: OneBased = False,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Score word links against gold ones."""
    rate = smt.aer(links, gold, first_line=first_line, one_based=one_based, encoding=encoding)
    print(
        f"AER {rate.aer:.2f}  precision {rate.precision:.2f}  recall {rate.recall:.2f}  "
        f"({rate.lines:,} lines)"
    )


def draw(
    files: Annotated[
        list[Path], Argument(metavar="SRC [TGT] LINKS", help="A corpus, and its links.")
    ],
    line: Annotated[int, Option(min=1, help="The pair to draw, counted from 1.")] = 1,
    output: Annotated[
        Path, Option("--output", "-o", help="An .svg or text file.", show_default="standard output")
    ] = Path("-"),
    gold: Annotated[Path | None, Option(help=_GOLD)] = None,
    first_line: FirstLine = 1,
    one_based: OneBased = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Draw the links of one sentence pair."""
    if len(files) not in (2, 3):
        raise smt.UserError("give the corpus, as one file or two, and then its links")
    smt.draw(
        files[0],
        files[1] if len(files) == 3 else None,
        files[-1],
        output,
        line=line,
        gold=gold,
        first_line=first_line,
        one_based=one_based,
        encoding=encoding,
    )


def misaligned(
    files: Corpora,
    threshold: Annotated[
        float | None, Option(help="List the pairs up to this similarity.", show_default="0.4")
    ] = None,
    encoder: Annotated[
        str | None, Option(help="A multilingual encoder: its name or folder.", show_default="LaBSE")
    ] = None,
    languages: Languages = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """List the pairs of a memory that are probably not translations of each other."""
    found = smt.misaligned(**locals())

    from smt.cli.streaming import print_lines
    from smt.display.terminal import printable

    rows = ((f"{pair.similarity:.2f}", *pair[1:]) for pair in found)
    print_lines(["\t".join(printable(str(cell)) for cell in row) for row in rows])
