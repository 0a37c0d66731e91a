import numpy as np
import pytest
from support.in_process import run_smt

import smt
from decoder.base.ragged import Ragged
from decoder.model.config import Languages
from smt.corpus.formats.tables import read_table
from smt.normalising.tables import SpellingData
from smt.normalising.unseen.edits import align_characters
from smt.normalising.unseen.fitting import fit_ranker
from smt.normalising.unseen.ranking import Features
from smt.text.respelling.pairing import by_old_word, word_groups


def test_characters_are_aligned_by_what_the_other_pairs_show():
    pairs = [("vnd", "und"), ("xal", "ksal"), ("axa", "aksa"), ("nax", "naks"), ("alh", "al")]
    pairs += [("hal", "al"), ("ala", "ala"), ("dal", "dal"), ("lan", "lan")]
    outputs = dict(zip(pairs, align_characters(pairs), strict=True))
    assert all("".join(row) == modern for (_, modern), row in outputs.items())
    assert outputs["axa", "aksa"] == ["a", "ks", "a"]
    assert outputs["hal", "al"] == ["", "a", "l"]


def test_the_ranker_learns_from_scores_and_from_features():
    random, words = np.random.default_rng(0), 400
    scores, has_mark = random.normal(size=(2 * words, 1)), random.integers(2, size=2 * words)
    is_second = np.diff((scores[:, 0] + 2 * has_mark).reshape(words, 2))[:, 0] > 0
    counts = np.column_stack([~is_second, is_second]).ravel().astype(float)
    sites = Ragged(has_mark, np.arange(2 * words + 1))
    endings, lists = np.zeros((2 * words, 1), int), np.arange(0, 2 * words + 1, 2)
    features = Features(scores, np.array([[1], [2]]), sites, endings, lists)
    ranker = fit_ranker(features, counts, np.array([-1.0]))
    probabilities = np.exp(ranker.log_probabilities(features)).reshape(words, 2)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.mean(probabilities.argmax(axis=1) == is_second) > 0.9
    assert np.mean((scores[1::2, 0] > scores[::2, 0]) == is_second) < 0.85


def test_words_are_paired_across_splits_and_joins():
    old, modern = (
        ["das", "ſoltu", "zu", "ſammen", "thun"],
        ["das", "sollst", "du", "zusammen", "tun"],
    )
    assert by_old_word(old, modern) == ["das", "sollst du", "zusammen", "", "tun"]


@pytest.mark.parametrize("lengths", [(0, 3), (3, 0), (2, 40), (40, 2), (17, 30)])
def test_every_word_is_in_one_group(lengths):
    old, modern = ([f"w{i}" for i in range(length)] for length in lengths)
    groups = word_groups(old, modern)
    assert [[word for group in groups for word in group[side]] for side in (0, 1)] == [old, modern]


def test_words_are_joined_only_if_the_tables_usually_join_them():
    rows = [("zu dem", "zudem"), *[("zu", "zu"), ("dem", "dem")] * 2, ("all hie", "allhier")]
    pairs = SpellingData.of(rows, []).pairs
    assert [old for old, _ in pairs if " " in old] == ["all hie"]


def test_a_first_pair_of_one_language_is_not_a_header_of_two(tmp_path):
    (tmp_path / "table.tsv").write_text("de\tda\nino\tin\n")
    assert len(read_table(tmp_path / "table.tsv", Languages(source="sl", target="sl")).rows) == 2


@pytest.fixture
def scored(tmp_path):
    texts = {
        "train.tsv": "vnd\tund\nſoltu\tsollst du\n",
        "source": "Vnd\nſoltu thun, vnd\nguͤt\n",
        "reference": "Und\nsollst du tun, und\ngüt\n",
        "output": "Und\nsollst du thun, und\ngu\u0308t\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_accuracy_and_cer_for_seen_and_unseen_words(scored):
    flags = [
        "--metric",
        "accuracy",
        "--metric",
        "cer",
        "--source",
        "source",
        "--train",
        "train.tsv",
    ]
    printed = run_smt(scored, "evaluate", "output", "reference", *flags)
    assert printed.replace("|nrefs:1|case:mixed|unicode:NFC", "").splitlines() == [
        "Accuracy = 83.33 (5 in 6 words)",
        "  seen = 100.00 (4 in 4 words)",
        "  unseen = 50.00 (1 in 2 words)",
        "CER = 4.17 (1 in 24 characters)",
        "  seen = 0.00 (0 in 15 characters)",
        "  unseen = 14.29 (1 in 7 characters)",
    ]


def test_a_difference_in_accuracy_is_tested(tmp_path):
    for name, right in {"reference": 200, "good": 180, "close": 179, "bad": 140}.items():
        (tmp_path / name).write_text("a\n" * right + "b\n" * (200 - right))

    def against(baseline):
        files = tmp_path / "good", tmp_path / "reference"
        return smt.evaluate(*files, baseline=tmp_path / baseline, metrics=["accuracy"])["accuracy"]

    assert (against("bad").value, against("bad").baseline) == (90, 70)
    assert against("bad").p_value < 0.01 < 0.1 < against("close").p_value
    assert against("good").p_value == 1


@pytest.mark.parametrize(
    "flags", ["--metric cer --source source", "--source source --train train.tsv"]
)
def test_seen_words_need_a_source_a_table_and_their_metric(scored, flags):
    message = run_smt(scored, "evaluate", "output", "reference", *flags.split(), fails=True)
    assert "go together" in message
