"""An invented language pair: verbs move, adjectives swap, and one noun depends on its verb."""

import random

NOUNS = {
    "kato": "cat",
    "hundo": "dog",
    "birdo": "bird",
    "fiŝo": "fish",
    "muso": "mouse",
    "ĉevalo": "horse",
}
ARTICLES = {"la": "the", "unu": "one", "mia": "my", "via": "your"}
ADJECTIVES = {"ruĝa": "red", "granda": "big", "juna": "young", "rapida": "quick"}
VERBS = {"vidas": "sees", "manĝas": "eats", "sekvas": "follows", "aŭdas": "hears"}


def _pair(rng):
    def noun_phrase():
        noun, adjectives = rng.choice(list(NOUNS)), rng.sample(list(ADJECTIVES), rng.randint(0, 1))
        article = rng.choice(list(ARTICLES))
        return [article, noun, *adjectives], [
            ARTICLES[article],
            *map(ADJECTIVES.get, adjectives),
            NOUNS[noun],
        ]

    subject, thing, verb = noun_phrase(), noun_phrase(), rng.choice(list(VERBS))
    if verb == "manĝas":
        thing[1][-1] = thing[1][-1].replace("bird", "poultry")
    return [*subject[0], *thing[0], verb, "."], [*subject[1], VERBS[verb], *thing[1], "."]


def toy_lines(count, seed, raw=False):
    rng = random.Random(seed)
    sides = [
        list(map(" ".join, side)) for side in zip(*(_pair(rng) for _ in range(count)), strict=True)
    ]
    if raw:
        return [[line.capitalize().replace(" .", ".") for line in side] for side in sides]
    return sides


def write_toy_corpus(folder, raw=False):
    for seed, (part, count) in enumerate({"train": 500, "dev": 40, "test": 40}.items()):
        for language, lines in zip(("eo", "en"), toy_lines(count, seed, raw), strict=True):
            (folder / f"{part}.{language}").write_text("\n".join(lines) + "\n", encoding="utf-8")


EXPERIMENT = """\
languages: {source: eo, target: en}
data:
  train: {source: train.eo, target: train.en}
  dev: {source: dev.eo, target: dev.en}
  test: {source: test.eo, target: test.en}
tuning: {rounds: 2, nbest: 20}
output: out
"""
