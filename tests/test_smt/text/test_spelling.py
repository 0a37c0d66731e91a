import pytest

from smt import Speller
from smt.text.processing import learn_text

SOURCES = ["Open the file.", 'He said "yes" to the file, twice.', "The file is open."] * 5
TARGETS = ["Die Datei öffnen.", "Er sagte „ja“ zur Datei, zweimal.", "Das ist die Datei."] * 5


@pytest.fixture(params=["words", "sentencepiece"])
def spelling(request, tmp_path):
    """The text processing, and a speller that has been saved and opened again."""
    text = learn_text([SOURCES, TARGETS], request.param, tmp_path / "text", subwords=20)
    Speller(request.param, tmp_path / "text").save(tmp_path / "saved")
    return text, Speller.open(tmp_path / "saved")


@pytest.mark.parametrize(
    ("source", "target", "spelt_source", "spelt_target"),
    [
        (SOURCES[1], TARGETS[1], SOURCES[1], TARGETS[1]),
        ("Open %(a)s to {b}.", "Die %(a)s zur {b}.", "Open X1 to X2.", "Die X1 zur X2."),
        ("Open <b>the</b> file.", "Das <b>ist</b> die.", "Open [the] file.", "Das [ist] die."),
    ],
)
def test_tokens_become_ordinary_text_and_back(spelling, source, target, spelt_source, spelt_target):
    text, speller = spelling
    sources, targets = text.split_pair(source, target)
    assert speller.source_text(sources) == spelt_source
    assert speller.target_text(sources, targets) == spelt_target
    assert speller.target_tokens(sources, spelt_target) == targets


def test_text_that_came_tokenised_is_spelt_by_rules_of_thumb():
    words = ["it", "'s", "(", "nearly", ")", "done", "."]
    assert Speller().target_text([], words) == "It's (nearly) done."
    assert Speller().target_tokens(["fertig"], "Nearly done.") == ["nearly", "done", "."]
