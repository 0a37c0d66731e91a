"""Assembling the commands, and turning mistakes into messages."""

import atexit
import errno
import gc
import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Exit, Option, Typer

import smt
from smt.cli import align_commands as alignment
from smt.cli import build_commands as build
from smt.cli import memory_commands as memory
from smt.cli import phrase_commands as table
from smt.cli import use_commands as use
from smt.cli.plugin_flags import with_flags
from smt.cli.translate_command import translate
from smt.cli.tune_command import calibrate, tune


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hybrid-smt {version('hybrid-smt')}")
        raise Exit


def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Phrase-based translation with neural features inside the search."""


def _new_app(description: str | None = None) -> Typer:
    return Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def _train_app(arguments: Sequence[str]) -> Typer:
    app = _new_app("Train a language model or another sub-model.")
    app.command("lm")(build.train_lm)
    if arguments[:1] == ["train"] and arguments[1:2] != ["lm"]:
        from decoder.base.plugins import load_plugin, plugin_names

        named = [kind for kind in arguments[1:2] if not kind.startswith("-")]
        for kind in named or plugin_names("trainer"):
            trainer = load_plugin("trainer", kind)
            command = with_flags(build.train_command(kind), {kind: trainer.Options})
            app.command(kind, help=trainer.__doc__)(command)
    return app


def _build_app(arguments: Sequence[str]) -> Typer:
    """Plugins are imported only for the commands that show their options."""
    aligners = {}
    if arguments[:1] == ["align"]:
        from decoder.base.plugins import load_plugin, plugin_names

        aligners = {name: load_plugin("aligner", name).Options for name in plugin_names("aligner")}
    app = _new_app()
    app.callback()(_root)
    app.command()(build.init)
    app.command()(build.run)
    app.command()(translate)
    app.command()(use.decode)
    app.command()(use.explain)
    app.command()(use.force)
    app.command()(table.phrases)
    app.command()(use.check)
    app.command()(memory.examples)
    app.command()(memory.learn)
    app.command()(memory.forget)
    app.command()(use.serve)
    app.command()(use.evaluate)
    app.command()(build.prepare)
    app.command("align")(with_flags(alignment.align, aligners))
    app.command()(alignment.aer)
    app.command()(alignment.draw)
    app.command()(alignment.misaligned)
    app.command()(build.extract)
    app.add_typer(_train_app(arguments), name="train")
    app.command()(build.add)
    app.command()(tune)
    app.command()(calibrate)
    app.command()(table.pivot)
    app.command()(table.prune)
    app.command()(table.convert)
    app.command("import")(build.import_moses)
    app.command("export")(build.export_moses)
    return _with_only(app, arguments[:1])


def _with_only(app: Typer, named: Sequence[str]) -> Typer:
    """Typer would build a parser for every command, so all but the named one are dropped."""
    wanted = [
        command
        for command in app.registered_commands
        if (command.name or getattr(command.callback, "__name__", "")) in named
    ]
    if wanted:
        app.registered_commands, app.registered_groups = wanted, []
    return app


class _CurrentStderr(logging.Handler):
    """Looks the stream up for each record, because a progress bar swaps it while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def _check_torchrun(arguments: Sequence[str]) -> None:
    from decoder.base.runtime import is_follower

    if arguments[:1] != ["train"] or arguments[1:2] == ["lm"]:
        raise smt.UserError("torchrun serves only 'smt train' with a network; run this without it")
    if is_follower():
        logging.getLogger().setLevel(logging.ERROR)


def main() -> None:
    # Nothing here multiplies large matrices in numpy, whose idle BLAS threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would read the metadata of every installed package, to look for its plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Commands make many short-lived objects and few cycles, so frequent collection is wasted.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)  # The system frees the memory faster than a last collection would.
    logging.basicConfig(level=logging.INFO, handlers=[_CurrentStderr()])
    for talkative in ("sacrebleu", "httpx", "httpx2"):
        logging.getLogger(talkative).setLevel(logging.WARNING)
    try:
        if "TORCHELASTIC_RUN_ID" in os.environ:
            _check_torchrun(sys.argv[1:])
        _build_app(sys.argv[1:])(prog_name="smt")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "; make room, and run the same command again" * is_full
        sys.exit(f"error: {place}{error.strerror or error}{remedy}")
    except Exception as error:
        # `except smt.UserError` would import the toolkit on every exit, even after --help.
        if not isinstance(error, smt.UserError):
            raise
        sys.exit(f"error: {error}")
