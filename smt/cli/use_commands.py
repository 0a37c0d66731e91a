"""Commands that translate and score."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import smt
from smt.cli.options import (
    Beam,
    Cluster,
    Device,
    DistortionLimit,
    Encoding,
    Glossary,
    ModelFolder,
    References,
    Source,
    Target,
    Threads,
)

_TRANSLATOR_OPTIONS = ("encoding", "beam", "distortion_limit", "threads", "device", "cluster")


def _open_translator(arguments: dict[str, Any]) -> "smt.Translator":
    """A translator with those of its options that are among a command's arguments."""
    options = {name: arguments[name] for name in _TRANSLATOR_OPTIONS if name in arguments}
    return smt.Translator(arguments["model"], glossary=arguments["glossary"] or (), **options)


def decode(
    model: ModelFolder,
    glossary: Glossary = None,
    links: Annotated[
        bool, Option("--links", help="Add the word links, and both sides' tokens.")
    ] = False,
    json: Annotated[
        bool, Option("--json", help="Print JSON Lines, with phrases and scores.")
    ] = False,
    beam: Beam = None,
    nbest: Annotated[
        int | None,
        Option(min=1, help="Print this many translations of each line, in Moses' format."),
    ] = None,
    distortion_limit: DistortionLimit = None,
    learn_from: Annotated[
        Path | None,
        Option(metavar="REF", help="After each line, learn its line of REF. No file is changed."),
    ] = None,
    documents: Annotated[
        Path | None, Option(help="With --learn-from, a file that names each line's document.")
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
    cluster: Cluster = None,
) -> None:
    """Translate standard input to standard output, a line for a line."""
    from smt.cli.post_editing import PostEditor
    from smt.cli.streaming import translate_stream

    if documents and not learn_from:
        raise smt.UserError("--documents goes with --learn-from")
    translator = _open_translator(locals())
    editor = PostEditor(translator.memory, learn_from, documents, encoding) if learn_from else None
    translate_stream(translator, nbest, encoding, links=links, json=json, editor=editor)


def explain(
    model: ModelFolder,
    sentences: Annotated[
        list[str] | None, Argument(metavar="[SENTENCE]", show_default="each line of standard input")
    ] = None,
    glossary: Glossary = None,
    runners_up: Annotated[int, Option(min=0, help="How many other translations to show.")] = 4,
    json: Annotated[bool, Option("--json", help="Print a JSON object for each sentence.")] = False,
    beam: Beam = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """Show the phrases, links, feature scores and runners-up of a translation."""
    from smt.cli.streaming import explain_stream

    translator = _open_translator(locals())
    explain_stream(translator, sentences, runners_up, encoding, json=json)


def force(
    model: ModelFolder,
    source: Source,
    target: Target,
    nbest: Annotated[int, Option(min=1, help="The most derivations to print for each pair.")] = 1,
    json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
    glossary: Glossary = None,
    beam: Beam = None,
    distortion_limit: DistortionLimit = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """Find the phrases and scores by which the model can give the translations in TGT."""
    from smt.cli.forcing import force_files

    translator = _open_translator(locals())
    force_files(translator, source, target, nbest, encoding, json=json)


def serve(
    model: ModelFolder,
    more_models: Annotated[
        list[Path] | None, Argument(metavar="[MODEL]...", help="Models of other language pairs.")
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, help="The port to listen on; 0 takes a free port.")
    ] = 8000,
    key: Annotated[
        str | None, Option(envvar="SMT_KEY", help="A key that every request must bring.")
    ] = None,
    learn: Annotated[
        bool, Option("--learn", help="Let requests store corrections in the models.")
    ] = False,
    glossary: Glossary = None,
    max_words: Annotated[int, Option(min=1, help="The most tokens in a request.")] = 5000,
    max_queue: Annotated[int, Option(min=1, help="The most tokens that may wait.")] = 50_000,
    beam: Beam = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "auto",
) -> None:
    """Translate over HTTP: a workbench, a JSON API, and LibreTranslate's and Apertium's APIs."""
    arguments = dict(locals())
    folders = [model, *(more_models or ())]
    smt.serve(
        [_open_translator({**arguments, "model": folder}) for folder in folders],
        host=host,
        port=port,
        max_words=max_words,
        max_queue=max_queue,
        key=key,
        learn=learn,
    )


def evaluate(
    hypotheses: Annotated[Path, Argument(metavar="HYP", help="The translations to score.")],
    references: References,
    baseline: Annotated[
        Path | None, Option(help="Another system's translations, to test the difference from.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(help="bleu, chrf, ter, accuracy or cer; one or more.", show_default="bleu, chrf"),
    ] = None,
    tokenize: Annotated[str, Option(help="For BLEU: 13a, none, intl, zh or char.")] = "13a",
    source: Annotated[
        Path | None, Option(help="With --train, the source text, to score unseen words apart.")
    ] = None,
    train: Annotated[
        list[Path] | None, Option(help="A table that the system learnt from; may be repeated.")
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Score translations with sacrebleu, or normalisations by accuracy."""
    from smt.translating.evaluation import verdict

    scores = smt.evaluate(
        hypotheses,
        references,
        baseline=baseline,
        metrics=metric or ["bleu", "chrf"],
        tokenize=tokenize,
        source=source,
        train=train or None,
        encoding=encoding,
    )
    for score in scores.values():
        print(score.summary, *(f"  {part.summary}" for part in score.parts.values()), sep="\n")
        if score.baseline is not None and score.p_value is not None:
            print(f"  {verdict(score.value - score.baseline, score.p_value)}")


def check(
    model: Annotated[
        Path, Argument(help="A model, a sub-model, a saved aligner or a prepared corpus.")
    ],
) -> None:
    """Read every file of a model, and report any damage."""
    from smt.cli.streaming import print_lines

    smt.check(model)
    print_lines([f"{model} is whole"])
