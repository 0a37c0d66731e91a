"""Finding plugins. Only installed entry points resolve; no file can name a module to import."""

import sys
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, Literal

from decoder.base.errors import UserError, suggest

PluginKind = Literal["feature", "trainer", "aligner"]


def plugin_names(kind: PluginKind) -> list[str]:
    return sorted(_installed(kind, tuple(sys.path)).names)


def load_plugin(kind: PluginKind, name: str) -> Any:
    installed = _installed(kind, tuple(sys.path))
    if name not in installed.names:  # It may have been installed while this program ran.
        _installed.cache_clear()
        installed = _installed(kind, tuple(sys.path))
    if name not in installed.names:
        raise UserError(f"no {kind} named '{name}' is installed; {suggest(name, installed.names)}")
    return installed[name].load()


@cache
def _installed(kind: PluginKind, search_path: tuple[str, ...]) -> EntryPoints:
    """A look-up reads the metadata of every package on the path, so its result is kept."""
    return entry_points(group=f"hybrid_smt.{kind}s")
