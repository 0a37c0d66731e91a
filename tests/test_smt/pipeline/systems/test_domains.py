import math

import pytest
from support.in_process import run_smt

import smt
from decoder.model.folder import Model

EXPERIMENT = """\
languages: {source: de, target: en}
tokenizer: none
data: {train: [%s], dev: dev.tsv, test: dev.tsv}
phrases: {smoothing: none}
translation_memory: false
tuning: {rounds: 1}
output: out
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "own.tsv").write_text("Bank\tbench\n" * 2 + "leer\t\n" + "Hund\tdog\n" * 4)
    (tmp_path / "other.tsv").write_text("Bank\tbank\n" * 8 + "Bank\tbench\n" + "Zins\trate\n" * 4)
    (tmp_path / "dev.tsv").write_text("Hund\tdog\n" * 3)
    return tmp_path


def trained(folder, corpora):
    (folder / "e.yaml").write_text(EXPERIMENT % corpora)
    smt.run(folder / "e.yaml", threads=1)
    smt.check(model := folder / "out/model")
    entries = smt.phrases(model, "Bank").translations
    return Model(model), {entry.words[0]: entry.features["phrase_table"] for entry in entries}


@pytest.mark.slow
def test_a_weight_scales_the_counts_of_its_corpus(folder):
    model, scores = trained(folder, "own.tsv, {file: other.tsv, weight: 0.1}")
    direct = {word: math.exp(row[2]) for word, row in scores.items()}
    assert direct == pytest.approx({"bench": 2.1 / 2.9, "bank": 0.8 / 2.9})
    assert "lm_main" in model.weights
    assert smt.Translator(model.folder).translate(["Zins"]) == ["rate"]


@pytest.mark.slow
def test_a_domain_gets_an_lm_and_a_score(folder):
    model, scores = trained(
        folder, "{file: own.tsv, domain: park}, {file: other.tsv, domain: cash}"
    )
    assert {word: row[4:] for word, row in scores.items()} == {"bench": [0, 0], "bank": [-1, 0]}
    assert math.exp(scores["bank"][2]) == pytest.approx(8 / 11)
    (listed,) = smt.Translator(model.folder).nbest(["Bank"], 2)
    features = {found.text: found.features for found in listed}
    assert features["bench"]["lm_park"] > features["bank"]["lm_park"]
    assert features["bench"]["lm_cash"] < features["bank"]["lm_cash"]


@pytest.mark.parametrize(
    ("corpora", "message"),
    [
        ("{file: own.tsv, weight: 0}", "line 3: data.train.weight"),
        ("own.tsv, {file: own.tsv, weight: 2}", "two weights"),
    ],
)
def test_a_weight_that_cannot_be_used_is_refused(folder, corpora, message):
    (folder / "e.yaml").write_text(EXPERIMENT % corpora)
    assert message in run_smt(folder, "run", "e.yaml", fails=True)
