import json
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from support.in_process import run_smt
from support.old_spelling import EXPERIMENT, modern_words, old_form, rows, write_table, write_tables
from support.server import ask, serving_in_thread

import smt
from decoder.files.lines import read_lines

pytestmark = pytest.mark.slow
PAGE = Path(__file__).parents[3] / "docs/normaliser.md"


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    """The folder in which the manual's recipe has run. `printed` holds its output."""
    folder = tmp_path_factory.mktemp("normaliser")
    write_tables(folder)
    (folder / "normaliser.yaml").write_text(block("yaml"))
    script = f'smt() {{ "{sys.executable}" -m smt "$@"; }}\n{block("sh")}'
    (folder / "printed").write_bytes(subprocess.check_output(["bash", "-ec", script], cwd=folder))
    return folder


@pytest.fixture(scope="module")
def normaliser(recipe):
    return smt.Translator(recipe / "run/model", threads=1)


def test_the_recipe_reports_what_evaluate_finds(recipe):
    system = json.loads((recipe / "run/results.json").read_bytes())["systems"]["baseline"]
    printed = (recipe / "printed").read_text()
    assert read_lines(recipe / "test.out") == read_lines(recipe / "run/test.out")
    assert f"= {system['accuracy']:.2f} (" in printed
    assert f"  unseen = {system['unseen']['accuracy']:.2f} (" in printed
    assert system["unseen"]["accuracy"] > 95
    assert system["mistakes"][0][:3] == ["dz", "das", "dass"]
    assert system["accuracy_as_running_text"] > system["accuracy"] + 5
    assert "dass" in (recipe / "run/report.html").read_text(encoding="utf-8")


def test_a_known_word_gets_its_commonest_form_unless_its_neighbours_say_otherwise(normaliser):
    lines = ["dz", "er", "dz er", "dz hauſz", "ſoltu"]
    assert normaliser.translate(lines) == ["das", "er", "dass er", "das haus", "sollst du"]


def test_an_unseen_word_is_the_same_in_any_batch(normaliser, recipe):
    words = modern_words(20, 77)
    olds = list(map(old_form, words))
    together = normaliser.nbest(olds, 1)
    fresh = smt.Translator(recipe / "run/model", threads=2)
    apart = [fresh.nbest([old], 1)[0] for old in olds]
    assert [found.text for (found,) in together] == words
    assert [found.total for (found,) in apart] == [found.total for (found,) in together]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", ""),
        ("  Dz  HAUſZ, „ſoltu“.\t", "  Das  Haus, „sollst du“.\t"),
        ("THALYMA Ckuͤlo", "TALIMA Külo"),
        ('<a href="ſ y">hauſz</a> %s www.thy.org', '<a href="ſ y">haus</a> %s www.thy.org'),
        ("1532 y2 😀 Москва", "1532 y2 😀 Москва"),
        ("(s') hau\u00adſz", "(so) haus"),
        ("y" * 41, "y" * 41),
    ],
)
def test_running_text_keeps_its_spacing_case_and_markup(normaliser, line, expected):
    assert normaliser.translate([line]) == [expected]


def test_the_ordinary_commands_take_a_normaliser(recipe, normaliser, tmp_path):
    model = shutil.copytree(recipe / "run/model", tmp_path / "moved")
    assert "is whole" in run_smt(tmp_path, "check", model)
    assert "dass" in run_smt(tmp_path, "explain", model, "dz")
    origins = [phrase.origin for phrase in normaliser.explain("dz thalyma").phrases]
    assert origins == ["table", "unknown"]
    assert "dass" in run_smt(tmp_path, "phrases", model, "dz")
    (tmp_path / "terms.tsv").write_text("source\ttarget\nthalyma\tThalia\n")
    decoded = run_smt(tmp_path, "decode", model, "--glossary", "terms.tsv", stdin=b"dz  thalyma\n")
    assert decoded == "das  Thalia\n"
    (tmp_path / "old.html").write_text("<p>Dz <i>hauſz</i></p>", encoding="utf-8")
    run_smt(tmp_path, "translate", model, "old.html", "-o", "new.html")
    assert (tmp_path / "new.html").read_text() == "<p>Das <i>haus</i></p>"
    assert "is a normaliser" in run_smt(tmp_path, "learn", model, "terms.tsv", fails=True)
    with serving_in_thread([normaliser]) as port:
        _, answer = ask(port, "/translate", {"lines": ["dz er thalyma"]})
    assert answer["translations"] == ["dass er talima"]

    (weights,) = model.glob("spelling-*/ranker/of_scores.npy")
    weights.write_bytes(weights.read_bytes()[:-1])
    assert str(weights) in run_smt(tmp_path, "check", model, fails=True)


def test_neither_threads_nor_the_way_that_files_were_saved_change_the_model(recipe, tmp_path):
    for name in ("train.tsv", "dev.tsv", "test.tsv", "words.txt"):
        text = unicodedata.normalize("NFD", (recipe / name).read_text(encoding="utf-8"))
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "e.yaml").write_text(EXPERIMENT)
    smt.run(tmp_path / "e.yaml", threads=3)
    configs = {(folder / "run/model/model.yaml").read_text() for folder in (recipe, tmp_path)}
    assert len(configs) == 1
    assert all(step["reused"] for step in smt.run(tmp_path / "e.yaml")["steps"].values())


def test_sentences_alone_teach_joins_case_and_another_script(tmp_path):
    cyrillic = str.maketrans("bklmnrstaeioü", "бклмнрстаеиою")
    words = modern_words(120, 1)
    pairs = [(f"{word.translate(cyrillic)}.", f"{word}.") for word in words]
    pairs += [("wir ſind zu ſammen im hauſz.", "wir sind zusammen im Haus.")] * 2
    pairs += [("ganz zu letzt", "ganz zuletzt")]
    write_table(tmp_path / "train.tsv", pairs)
    (tmp_path / "e.yaml").write_text(re.sub("data: .*", "data: {train: train.tsv}", EXPERIMENT))
    results = smt.run(tmp_path / "e.yaml", threads=1)
    assert results["held_out"] == ["dev", "test"]
    # The last rows were held out, so only a model of all the rows knows them.
    lines = ["Zu ſammen im hauſz", "zu letzt", "малирота"]
    expected = ["Zusammen im Haus", "zuletzt", "malirota"]
    assert smt.Translator(tmp_path / "run/model").translate(lines) == expected


@pytest.mark.parametrize(
    ("pairs", "message"),
    [(rows(2, 1), "too few to hold out"), ([("vnd", "und")] * 20, "1 distinct old words")],
)
def test_too_little_data_is_refused(tmp_path, pairs, message):
    write_table(tmp_path / "train.tsv", pairs)
    (tmp_path / "e.yaml").write_text(re.sub("data: .*", "data: {train: train.tsv}", EXPERIMENT))
    assert message in run_smt(tmp_path, "run", "e.yaml", fails=True)
