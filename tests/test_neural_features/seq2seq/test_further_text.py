"""The encoder-decoder learns from weights, monolingual text and a parent."""

import random

import pytest
from reference.seq2seq import Seq2seq

import smt
from decoder import UserError
from decoder.files.atomic import write_lines
from smt.submodels.description import describe

SMALL = {"width": 32, "encoder_layers": 1, "decoder_layers": 1, "epochs": 30, "dropout": 0}
SMALL |= {"word_dropout": 0, "learning_rate": 0.01, "patience": 30}
pytestmark = pytest.mark.slow


def train(folder, options, **lines_by_argument):
    folder.mkdir(exist_ok=True)
    for argument, lines in lines_by_argument.items():
        write_lines(folder / argument, lines)
    files = {argument: folder / argument for argument in lines_by_argument}
    smt.train("seq2seq", **files, output=folder / "out", options=SMALL | options, threads=1)
    return folder / "out"


def preference(folder, source, first, second):
    """How much likelier the first translation is than the second, as a log."""
    network = Seq2seq(folder)
    scores = (
        network.log_probability(network.ids(source.split()), network.ids(target.split()))
        for target in (first, second)
    )
    return next(scores) - next(scores)


# The pairs leave it open whether "b" is "y" or "z".
TIED = {"source": ["a b"] * 200, "target": ["x y", "x z"] * 100}


@pytest.mark.parametrize("weights", [("3", "0.5"), ("0.6", "0.1")])
def test_heavier_pairs_win(tmp_path, weights):
    folder = train(tmp_path, {"average": 30}, **TIED, weights=weights * 100)
    assert preference(folder, "a b", "x y", "x z") > 0.5


def test_shallow_fusion_adds_the_lms_preference(tmp_path):
    plain = train(
        tmp_path / "plain", {"shallow_fusion": 1e-9}, **TIED, monolingual_target=["x"] * 9
    )
    fused = train(tmp_path, {"shallow_fusion": 0.5}, **TIED, monolingual_target=["x z"] * 3000)
    assert preference(fused, "a b", "x z", "x y") > preference(plain, "a b", "x z", "x y") + 1


def test_deep_fusion_continues_phrases_that_only_the_lm_has_seen(tmp_path):
    """Each letter is followed by its digit. The pairs show that for only half of the letters."""
    phrases = [f"{letter} {digit}" for letter, digit in zip("klmnopqr", "12345678", strict=True)]
    target = (phrases[:4] * 10 + ["o", "p", "q", "r", "5", "6", "7", "8"]) * 8
    source = [line[0] for line in target]
    gaps = [
        sum(
            preference(folder, line[0], line, f"{line[0]} {other}")
            for line, other in zip(phrases[4:], "6785", strict=True)
        )
        for folder in (
            train(tmp_path / "plain", {"epochs": 10}, source=source, target=target),
            train(
                tmp_path,
                {"deep_fusion": True, "epochs": 10},
                source=source,
                target=target,
                monolingual_target=phrases * 500,
            ),
        )
    ]
    assert gaps[1] > gaps[0] + 3


def letters(seed, count, source="abcdef"):
    rng = random.Random(seed)
    rows = [rng.choices(range(6), k=rng.randint(2, 6)) for _ in range(count)]
    return {
        side: [" ".join(words[n] for n in row) for row in rows]
        for side, words in (("source", source), ("target", "uvwxyz"))
    }


def test_round_trips_go_through_both_directions(tmp_path):
    more = letters(2, 100)
    texts = {"monolingual_source": more["source"], "monolingual_target": more["target"]}
    options = {"reconstruction": True, "guidance": True, "epochs": 24}
    folder, test = train(tmp_path, options, **letters(1, 600), **texts), letters(3, 20)
    assert describe(folder).options["both_directions"]
    found = smt.Translator(folder).translate(test["source"])
    assert sum(map(str.__eq__, found, test["target"])) >= 12


def test_a_child_starts_from_what_its_parent_knows(tmp_path):
    parent = train(tmp_path / "parent", {"epochs": 15}, **letters(1, 1000))
    related = letters(2, 50, source="abcdeß")
    alone, child = (
        describe(train(tmp_path / name, {"epochs": 3} | options, **related))
        for name, options in (("alone", {}), ("child", {"parent": str(parent)}))
    )
    assert child.losses[-1] < alone.losses[-1] - 0.3 and "parent" not in child.options
    for options, message in (
        ({"parent": str(parent), "width": 64}, "has another shape"),
        ({"parent": str(tmp_path)}, "is not a network"),
    ):
        with pytest.raises(UserError, match=message):
            train(tmp_path, options, **related)


@pytest.mark.parametrize(
    ("options", "files", "message"),
    [
        ({"deep_fusion": True}, {}, "give --monolingual-target"),
        ({"reconstruction": True}, {}, "needs --monolingual-source or"),
        ({}, {"monolingual_target": ["x"]}, "has no use for --monolingual-target"),
        ({}, {"weights": ["1"]}, "has 1 weights, and the corpus has 200"),
        ({}, {"weights": ["1", "0,5"]}, "line 2: expected a number"),
        ({}, {"weights": ["nan"]}, "line 1: expected a number"),
    ],
)
def test_missing_or_useless_files_are_refused(tmp_path, options, files, message):
    with pytest.raises(UserError, match=message):
        train(tmp_path, options, **TIED, **files)
