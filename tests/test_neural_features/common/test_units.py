import random
from itertools import product

from reference.units import units

from decoder import Ragged, Text
from neural_features.common import units as module
from smt import Links


def test_units_are_those_of_the_slow_version(monkeypatch):
    monkeypatch.setattr(module, "_PAIRS_AT_ONCE", 70)
    rng, pairs = random.Random(1), []
    for _ in range(200):
        source, target = (rng.choices(words, k=rng.randint(0, 6)) for words in ("abc", "axy"))
        cells = product(range(len(source)), range(len(target)))
        pairs.append((source, target, [cell for cell in cells if rng.random() < 0.2]))
    sources, targets, links = zip(*pairs, strict=True)
    ends = (Ragged.of([link[side] for link in row] for row in links) for side in (0, 1))
    found = module.units_of(Text.of(sources), Text.of(targets), Links(*ends))
    assert found.sentences() == [units(*pair) for pair in pairs]


def test_no_pairs_and_empty_pairs_have_no_units():
    for rows in ([], [[], []]):
        text, none = Text.of(rows), Ragged.of(rows)
        assert module.units_of(text, text, Links(none, none)).sentences() == rows
