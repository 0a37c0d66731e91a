"""For each name that `--sources` takes: its group of tables, its title and its measurement."""

from scripts.bench.other_text import domains, pivoting

TABLES = {
    "pivot": ("pivot", "Multi30k, de-fr through en", pivoting.table),
    "teaching": ("pivot-teaching", "Multi30k, 3,000 de-en pairs", pivoting.teaching_table),
    "domains": ("domains", "Multi30k fr-en, 3,000 pairs, with Europarl", domains.table),
}
