"""Commands that translate and score."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import smt
from smt.cli.options import Device, Encoding, ModelFolder, References, Threads


def decode(
    model: ModelFolder,
    beam: Annotated[
        int | None, Option(help="Hypotheses per stack; 0 keeps all.", show_default="the model's")
    ] = None,
    nbest: Annotated[int | None, Option(min=1, help="Print this many, in Moses' format.")] = None,
    distortion_limit: Annotated[
        int | None, Option(help="The longest jump.", show_default="the model's")
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """Translate standard input to standard output, a line for a line."""
    from smt.cli.streaming import translate_stream

    translator = smt.Translator(
        model, beam=beam, distortion_limit=distortion_limit, threads=threads, device=device
    )
    translate_stream(translator, nbest, encoding)


def evaluate(
    hypotheses: Annotated[Path, Argument(metavar="HYP", help="The translations to score.")],
    references: References,
    baseline: Annotated[
        Path | None, Option(help="Another system's translations, to test the difference from.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(help="bleu, chrf or ter; may be repeated.", show_default="bleu, chrf"),
    ] = None,
    tokenize: Annotated[str, Option(help="For BLEU: 13a, none, intl, zh or char.")] = "13a",
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Score translations with sacrebleu."""
    from smt.evaluation import verdict

    scores = smt.evaluate(
        hypotheses,
        references,
        baseline=baseline,
        metrics=metric or ["bleu", "chrf"],
        tokenize=tokenize,
        encoding=encoding,
    )
    for score in scores.values():
        print(score.summary)
        if score.baseline is not None and score.p_value is not None:
            print(f"  {verdict(score.value - score.baseline, score.p_value)}")
