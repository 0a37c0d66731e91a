"""Files of every released format still open, and give what they gave when they were written."""

import json
import shutil
from pathlib import Path

import pytest
from support.random_system import use_chart

import smt
from decoder.files.lines import read_lines

STORED = Path(__file__).parent / "stored"


@pytest.fixture(params=sorted(path.name for path in STORED.glob("format-*")))
def stored(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / request.param)


def expected(stored, part):
    return json.loads((stored / "expected.json").read_bytes())[part]


def check_translations(stored, model, part="translations"):
    cases = expected(stored, part)
    lists = smt.Translator(model).nbest(cases, 1)
    for (found,), wanted in zip(lists, cases.values(), strict=True):
        assert found.text == wanted["text"]
        assert found.features.keys() == wanted["features"].keys()
        for name, values in wanted["features"].items():
            assert list(found.features[name]) == pytest.approx(values, abs=1e-3)


def test_a_model_translates_as_it_did(stored):
    check_translations(stored, stored / "model")


@pytest.mark.parametrize("storage", ["exact", "compact"])
def test_tables_of_version_2_translate_as_they_did(storage, tmp_path):
    stored = shutil.copytree(STORED / "tables-2", tmp_path / "stored")
    smt.check(stored / storage)
    check_translations(stored, stored / storage, storage)


def test_an_exactly_converted_model_translates_as_it_did(stored, tmp_path):
    smt.convert(stored / "model", tmp_path / "converted", storage="exact")
    smt.check(tmp_path / "converted")
    check_translations(stored, tmp_path / "converted")
    check_translations(stored, stored / "model")
    headers = (tmp_path / "converted").glob("*/format.json")
    assert [json.loads(path.read_bytes())["version"] for path in headers] == [2, 2]


def test_a_neural_combiner_gives_the_total_that_it_gave(stored):
    line, text, total = expected(stored, "combiner")
    shutil.copytree(stored / "combined", stored / "model", dirs_exist_ok=True)
    ((found,),) = smt.Translator(stored / "model").nbest([line], 1)
    assert (found.text, found.total) == (text, pytest.approx(total, abs=1e-3))


def test_a_sub_model_and_a_prepared_corpus_join_a_model(stored):
    smt.add(stored / "model", stored / "prepared")
    smt.add(stored / "model", stored / "nnjm", name="again")
    found = smt.Translator(stored / "model").nbest(["La kato."], 1)[0][0]
    assert found.text.startswith("The cat")
    assert list(found.features["again"]) == pytest.approx(list(found.features["nnjm"]))


@pytest.mark.slow
def test_networks_give_the_scores_that_they_gave(stored):
    line, wanted = expected(stored, "networks")
    for name in wanted["features"]:
        smt.add(stored / "model", stored / "networks" / name)
    (listed,) = smt.Translator(stored / "model").nbest([line], 100)
    (found,) = [translation for translation in listed if translation.text == wanted["text"]]
    for name, values in wanted["features"].items():
        assert list(found.features[name]) == pytest.approx(values, abs=1e-3), name


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("int8", 0.2)])
def test_an_encoder_decoder_of_version_2_gives_the_scores_that_it_gave(
    stored, precision, tolerance
):
    """Another CPU may round a value to the next int8 level, so int8 scores can differ a little."""
    wanted = json.loads((STORED / "seq2seq-2/expected.json").read_bytes())
    smt.add(stored / "model", STORED / "seq2seq-2/network")
    config = stored / "model/model.yaml"
    config.write_text(config.read_text().replace("precision: int8", f"precision: {precision}"))
    (listed,) = smt.Translator(stored / "model").nbest([wanted["line"]], 100)
    (found,) = [translation for translation in listed if translation.text == wanted["text"]]
    assert list(found.features["seq2seq"]) == pytest.approx(wanted[precision], abs=tolerance)


@pytest.mark.slow
def test_reordering_models_without_weights_for_joins_rescore_a_chart(stored):
    line, wanted = expected(stored, "networks")
    use_chart(stored / "model")
    for name in ("maxent_reordering", "rae_reordering"):
        smt.add(stored / "model", stored / "networks" / name)
    (listed,) = smt.Translator(stored / "model").nbest([line], 100)
    (found,) = [translation for translation in listed if translation.text == wanted["text"]]
    assert all(found.features[name][0] < 0 for name in ("maxent_reordering", "rae_reordering"))


def test_models_of_joins_give_the_scores_that_they_gave(tmp_path):
    stored, model = STORED / "joins-1", shutil.copytree(STORED / "format-1/model", tmp_path / "m")
    use_chart(model)
    for network in sorted((stored / "networks").iterdir()):
        smt.add(model, network, name=network.name)
    check_translations(stored, model)


@pytest.mark.parametrize("folder", ["model", "converted"])
def test_stored_scores_are_read_as_they_were(stored, folder):
    line, wanted = expected(stored, "networks")
    shutil.copytree(stored / "with-scores", stored / "model", dirs_exist_ok=True)
    smt.convert(stored / "model", stored / "converted")
    ((found,),) = smt.Translator(stored / folder).nbest([line], 1)
    assert found.text == wanted["text"]
    name = "bilingual_embedding"
    assert found.features[name] == pytest.approx(wanted["features"][name], abs=1e-3)


@pytest.mark.slow
def test_aligners_give_the_links_that_they_gave(stored):
    source, target = expected(stored, "pair")
    for method, wanted in expected(stored, "alignments").items():
        (found,) = smt.WordAligner(stored / "aligners" / method).align([source], [target])
        assert [list(link) for link in found.links] == wanted["links"], method
        assert found.confidence == pytest.approx(wanted["confidence"], abs=1e-3), method


@pytest.mark.slow
def test_an_experiment_runs(stored):
    results = smt.run(stored / "experiment.yaml")
    assert results["systems"].keys() == {"baseline", "hybrid"}
    assert len(read_lines(stored / "out/test.out")) == len(read_lines(stored / "test.eo"))


def test_subwords_are_cut_as_they_were(stored):
    line, tokens = expected(stored, "subwords")
    smt.add(stored / "model", stored / "prepared-subwords")
    assert smt.Translator(stored / "model").explain(line).source == tokens


def test_manifests_vouch_for_the_files_that_they_were_written_for(tmp_path, caplog):
    stored = STORED / "format-1"
    model = shutil.copytree(stored / "model", tmp_path / "model")
    shutil.copytree(STORED / "manifests-1", model, dirs_exist_ok=True)
    smt.check(model)
    assert not caplog.text
    check_translations(stored, model)


@pytest.mark.slow
def test_a_pretrained_feature_and_an_encoder_aligner_give_what_they_gave(tmp_path):
    pytest.importorskip("transformers", reason="the extra [pretrained] is not installed")
    stored, model = STORED / "pretrained-1", tmp_path / "model"
    shutil.copytree(STORED / "format-1/model", model)
    smt.add(model, STORED / "format-1/prepared")
    smt.add(model, stored / "feature")
    line, text, scores = expected(stored, "translation")
    ((found,),) = smt.Translator(model, threads=1).nbest([line], 1)
    assert found.text == text
    assert list(found.features["pretrained"]) == pytest.approx(scores, abs=1e-3)
    (source, target), links, confidence = expected(stored, "alignment")
    (pair,) = smt.WordAligner(stored / "aligner", threads=1).align([source], [target])
    assert list(map(list, pair.links)) == links
    assert pair.confidence == pytest.approx(confidence, abs=1e-3)


def test_a_normaliser_gives_the_spellings_and_scores_that_it_gave(tmp_path):
    stored = shutil.copytree(STORED / "normaliser-1", tmp_path / "stored")
    smt.check(stored / "model")
    check_translations(stored, stored / "model")


def test_a_network_with_methods_translates_as_it_did():
    stored = STORED / "seq2seq-2-methods"
    wanted = json.loads((stored / "expected.json").read_text(encoding="utf-8"))
    ((found,),) = smt.Translator(stored / "network").nbest([wanted["line"]], 1)
    assert (found.text, list(map(list, found.links))) == (wanted["text"], wanted["links"])
    assert found.total == pytest.approx(wanted["total"], abs=1e-3)
