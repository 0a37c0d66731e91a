import itertools
import random

import pytest

import smt
from decoder import UserError

SYLLABLES = list(map("".join, itertools.product("bdgklmnprst", "aeiou")))
OPTIONS = {"pieces": [120, 60]}


def prefixing_corpus():
    """Each source word is one of a stem's many forms. The target has the stems' translations."""
    rng = random.Random(1)
    stems, meanings = (["".join(rng.sample(SYLLABLES, 3)) for _ in range(30)] for _ in range(2))
    source, target, gold = [], [], []
    for _ in range(100):
        chosen, order = rng.sample(range(30), 5), rng.sample(range(5), 5)
        source.append(["".join([*rng.sample(SYLLABLES, 2), stems[k]]) for k in chosen])
        target.append([meanings[chosen[i]] for i in order])
        gold.append({(i, j) for j, i in enumerate(order)})
    return source, target, gold


def test_forms_that_share_only_a_stem_are_aligned():
    source, target, gold = prefixing_corpus()

    def right_links(**settings):
        aligned = smt.WordAligner.train(source, target, **settings).align(source, target)
        return sum(len(links & set(pair.links)) for pair, links in zip(aligned, gold, strict=True))

    assert right_links(method="subwords", options=OPTIONS) > 1.5 * right_links(method="hmm")


def test_tokens_may_be_subwords_or_missing_or_new(tmp_path):
    source, target, gold = prefixing_corpus()
    source = [[part for word in words for part in (f"▁{word[:4]}", word[4:])] for words in source]
    trained = smt.WordAligner.train(source, target, method="subwords", options=OPTIONS)
    trained.save(tmp_path / "aligner")
    aligner = smt.WordAligner(tmp_path / "aligner", symmetrisation="grow-diag-final-and")
    *pairs, empty, new = aligner.align([*source, [], ["▁İ猫", "▁"]], [*target, ["a"], ["x▁"]])
    found = [{(i // 2, j) for i, j in pair.links} for pair in pairs]
    assert sum(map(len, map(set.intersection, found, gold))) > 300
    assert empty.links == [] and set(new.links) <= {(0, 0)}
    with pytest.raises(UserError, match="pieces"):
        smt.WordAligner(tmp_path / "aligner", options={"pieces": [7]}).align(source, target)
