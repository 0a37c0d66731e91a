"""The tables of `make bench ARGS=--small`, each with its group on the page and its title."""

from collections.abc import Callable
from functools import partial

from scripts.bench.settings import Settings
from scripts.bench.small_data import tuning, zulu
from scripts.bench.table import Table

TABLES: dict[str, tuple[str, str, Callable[[Settings], Table]]] = {
    "tuning": ("small-tuning", "Multi30k, 200 dev lines", tuning.table),
    "en-zu": ("small-corpus", "English to Zulu", partial(zulu.table, ("en", "zu"))),
    "zu-en": ("small-corpus", "Zulu to English", partial(zulu.table, ("zu", "en"))),
}
