import random

import numpy as np
import pytest
from support.negated_corpus import load_feature

import smt
from decoder import Ragged, Text
from smt.corpus.parallel_text import AlignedCorpus
from smt.sharding import off_heap
from smt.submodels.meaning import word_pairs
from smt.submodels.meaning.negation_learning import learn_negations
from smt.submodels.meaning.negation_lists import NegationList

DROPPED_AND_ADDED = {
    "saved file = gespeichert datei": [0, 0],
    "saved file = datei": [1, 0],
    "file = gespeichert datei": [0, 1],
    "saved file page = zeile": [3, 1],
    "file : = datei": [0, 0],
    "zebra file = datei": [0, 0],
    "file = ": [1, 0],
}


def test_content_words_without_a_translation_are_counted(corpus, tmp_path):
    smt.train("content_words", **corpus, output=tmp_path / "feature")
    sides = (Text.of(pair.split("=")[n].split() for pair in DROPPED_AND_ADDED) for n in (0, 1))
    scores = load_feature(tmp_path / "feature").score_pairs(*sides)
    assert dict(zip(DROPPED_AND_ADDED, (-scores).tolist(), strict=True)) == DROPPED_AND_ADDED


@pytest.mark.parametrize("seed", range(5))
def test_words_without_a_partner_are_those_that_plain_loops_find(seed):
    rng = random.Random(seed)
    phrases, others = (
        [rng.choices(range(-1, 5), k=rng.randint(0, 4)) for _ in range(50)] for _ in range(2)
    )
    partners = {(rng.randrange(5), rng.randrange(5)) for _ in range(2 * seed)}
    keys = np.array(sorted(word << 32 | other for word, other in partners), np.int64)
    rows = Ragged.of(phrases)
    counts = word_pairs.lack_a_partner(rows, rows.values > 1, Ragged.of(others), keys)
    assert counts.tolist() == [
        sum(word > 1 and partners.isdisjoint((word, each) for each in other) for word in phrase)
        for phrase, other in zip(phrases, others, strict=True)
    ]


def test_link_counts_do_not_depend_on_the_size_of_a_part(corpus, monkeypatch):
    aligned = AlignedCorpus.read(*corpus.values())
    whole = word_pairs.LinkCounts.of(aligned)
    monkeypatch.setattr(off_heap, "VALUES_AT_ONCE", 200)
    assert len(list(aligned.parts())) > 3
    in_parts = word_pairs.LinkCounts.of(aligned)
    assert whole.count.sum() == len(aligned.links.source.values)
    np.testing.assert_equal(vars(in_parts), vars(whole))


def test_negations_do_not_depend_on_the_size_of_a_part(corpus, monkeypatch):
    aligned = AlignedCorpus.read(*corpus.values())
    lists = NegationList.of_language("en"), NegationList.of([])
    whole = learn_negations(aligned, *lists)
    monkeypatch.setattr(off_heap, "VALUES_AT_ONCE", 200)
    assert all(side.roles.any() for side in whole)
    np.testing.assert_equal(
        list(map(vars, learn_negations(aligned, *lists))), list(map(vars, whole))
    )
