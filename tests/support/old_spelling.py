"""An invented language, and an old spelling of it that follows rules."""

import random

SYLLABLES = [onset + vowel for onset in "bklmnrst" for vowel in "aeioü"]
EXPERIMENT = """\
preset: normaliser
languages: {source: old, target: modern}
data: {train: train.tsv, dev: dev.tsv, test: test.tsv, monolingual: words.txt}
output: run
"""


def old_form(word):
    for modern, old in {"s": "ſ", "k": "ck", "ü": "uͤ", "i": "y", "t": "th"}.items():
        word = word.replace(modern, old)
    return word


def modern_words(count, seed):
    choose = random.Random(seed)
    return ["".join(choose.choices(SYLLABLES, k=choose.randint(2, 4))) for _ in range(count)]


def rows(count, seed):
    """The old "dz" is "das" before "haus", and less often "dass" before "er"."""
    phrases = [
        *[[("dz", "das"), ("hauſz", "haus")]] * 2,
        [("dz", "dass"), ("er", "er")],
        [("ſoltu", "sollst du")],
        [("s'", "so")],
    ]
    return [
        row
        for number, word in enumerate(modern_words(count, seed))
        for row in [(old_form(word), word), *phrases[number % len(phrases)]]
    ]


def write_table(path, pairs):
    path.write_text("".join(f"{old}\t{modern}\n" for old, modern in pairs), encoding="utf-8")


def write_tables(folder, count=150):
    for seed, (name, size) in enumerate({"train": count, "dev": 30, "test": 30}.items()):
        write_table(folder / f"{name}.tsv", rows(size, seed))
    (folder / "words.txt").write_text("\n".join(modern_words(100, 9)), encoding="utf-8")
