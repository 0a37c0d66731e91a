import pytest
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder.files.lines import read_lines


@pytest.mark.slow
def test_an_experiment_tunes_and_translates_with_a_chart(tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    settings = "search: {algorithm: chart, beam: 10}\nfeatures: {recursive: {sentences: 40}}\n"
    (tmp_path / "experiment.yaml").write_text(EXPERIMENT + settings)
    results = smt.run(tmp_path / "experiment.yaml", threads=1)
    assert results["systems"].keys() == {"baseline", "hybrid"}
    output, references = (read_lines(tmp_path / name) for name in ("out/test.out", "test.en"))
    assert sum(map(str.__eq__, output, references)) > 0.8 * len(references)

    translator = smt.Translator(tmp_path / "out/model", glossary=[("kato", "tiger")], threads=1)
    line = "Mia <b>kato</b> la zebro vidas."
    explanation = translator.explain(line)
    assert explanation.text.startswith("My <b>tiger</b> ")
    assert explanation.brackets
    translator.learn([("La zebro la muso aŭdas.", "The zebra hears the mouse.")], store=False)
    assert "zebra" in translator.translate([line])[0]
    assert translator.complete(line, "My ").startswith("My <b>tiger")
