"""The tables of `make bench ARGS=--small`, each with its group on the page and its title."""

from functools import partial

from scripts.bench.small_data import tuning, zulu

TABLES = {
    "tuning": ("small-tuning", "Multi30k, 200 dev lines", tuning.table),
    "en-zu": ("small-corpus", "English to Zulu", partial(zulu.table, ("en", "zu"))),
    "zu-en": ("small-corpus", "Zulu to English", partial(zulu.table, ("zu", "en"))),
}
