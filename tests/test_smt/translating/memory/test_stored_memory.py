"""Each version of the memory and of the journal still opens, and gives what it gave."""

import shutil
from pathlib import Path

import pytest

import smt
from decoder.model.folder import JOURNAL_FILE, Model
from smt.translating.memory.stored.building import attach_memory

STORED = Path(__file__).parents[3] / "stored"


@pytest.mark.parametrize("sample", ["memory-1", "memory-2"])
def test_a_stored_memory_gives_its_pairs_back(tmp_path, sample):
    model = shutil.copytree(STORED / "format-1/model", tmp_path / "model")
    attach_memory(Model(model), STORED / sample / "memory")
    shutil.copy(STORED / "memory-1" / JOURNAL_FILE, model)
    translator = smt.Translator(model, threads=1)
    lines = ["Fermi", "Ĉambro 7", "La tigro mia kato vidas.", "Adiaŭ"]
    results = translator.results(lines, contexts=["verb", "", "", ""])
    assert [(result.text, result.origin) for result in results] == [
        ("Close", "exact"),
        ("Room\u00a07", "fuzzy"),
        ("The tiger sees my cat.", "exact"),
        ("Adiaŭ", "machine"),
    ]
    matches = translator.matches("La kato mia hundo vidas.")
    assert (matches[0].target, matches[0].percent) == ("The cat sees my bird.", 83)
    assert [(found.origin, found.target_spans) for found in translator.examples("vidas")] == [
        ("review", [(10, 14)]),
        ("a.po", [(8, 12)]),
    ]
    assert translator.plural_examples()[0].forms["other"] == "many eggs"
