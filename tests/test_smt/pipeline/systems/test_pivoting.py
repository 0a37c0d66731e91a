import math
import shutil

import pytest
from support.in_process import run_smt
from support.toy_corpus import EXPERIMENT, toy_lines

import smt
from decoder.files.atomic import write_lines
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable


def model_of(folder, rows):
    """Each row has a source, a target and their links."""
    folder.mkdir()
    files = [folder / name for name in ("source", "target", "links")]
    for path, lines in zip(files, zip(*rows, strict=True), strict=True):
        write_lines(path, lines)
    smt.extract(*files, folder / "model", smoothing="none")
    smt.train_lm(files[1], model=folder / "model", order=2)
    return folder / "model"


@pytest.fixture
def small(tmp_path):
    first = [("a", "p", "0-0")] * 3 + [("a", "q", "0-0"), ("b", "q", "0-0"), ("c", "r", "0-0")]
    first += [("d e", "t s", "0-1 1-0"), ("f", "p q", "0-0 0-1")]
    second = [("p", "x", "0-0"), ("q", "x", "0-0"), ("q", "y", "0-0"), ("t s", "v u", "0-1 1-0")]
    return model_of(tmp_path / "first", first), model_of(tmp_path / "second", second)


def entries(model, phrase):
    table = PhraseTable.open(Model(model).table_folder)
    found = table.look_up(phrase.split())
    rows = slice(found.start, found.stop)
    targets = map(" ".join, table.target_text(rows).sentences())
    scores = [list(map(math.exp, row)) for row in table.phrase_scores(rows)]
    return dict(zip(targets, zip(scores, map(table.links, found), strict=True), strict=True))


def test_probabilities_are_summed_over_the_pivots_and_links_are_chained(small, tmp_path):
    smt.pivot(*small, joined := tmp_path / "joined")
    smt.check(joined)
    of_a = entries(joined, "a")
    assert {target: scores[2] for target, (scores, _) in of_a.items()} == pytest.approx(
        {"x": 3 / 4 + 1 / 4 * 1 / 2, "y": 1 / 4 * 1 / 2}
    )
    assert of_a["x"][0][0] == pytest.approx(1 * 1 / 2 + 1 / 2 * 1 / 2)
    assert entries(joined, "d e")["v u"][1] == [(0, 0), (1, 1)]
    assert entries(joined, "c") == {}
    # The second table lacks "p q", so its words are translated one by one.
    ((target, (_, links)),) = entries(joined, "f").items()
    assert (len(target.split()), links) == (2, [(0, 0), (0, 1)])


def test_direct_pairs_add_words_and_change_the_odds(small, tmp_path):
    (tmp_path / "direct.tsv").write_text("a\ty\n" * 9 + "c\tz\n" * 9 + "zz\tz\n" * 9)
    run_smt(tmp_path, "pivot", *small, "-o", "joined", "--direct", "direct.tsv")
    smt.check(joined := tmp_path / "joined")
    direct = {target: scores[2] for target, (scores, _) in entries(joined, "a").items()}
    share = 0.6 * 9 / (9 + 2)
    assert direct["x"] == pytest.approx((1 - share) * 7 / 8)
    assert direct["y"] > direct["x"]
    assert smt.Translator(joined).translate(["c", "zz", "d e"]) == ["z", "z", "v u"]


def test_models_that_do_not_fit_are_refused_and_nothing_is_written(small, remembering, tmp_path):
    first, second = small
    for arguments, message in [
        ((second, first, "-o", "joined"), "source-pivot model first"),
        ((remembering, remembering, "-o", "joined"), "translates into en"),
        ((remembering, second, "-o", "joined"), "tokenisers words and none"),
        ((first, second, "-o", first), "one of the two models"),
        ((first, second, "-o", "joined", "--direct", "absent.tsv"), "absent.tsv"),
    ]:
        assert message in run_smt(tmp_path, "pivot", *arguments, fails=True)
    assert not (tmp_path / "joined").exists()
    smt.check(first)


def backwards(lines):
    """A third language, whose words are the English words backwards."""
    words = (line.lower().removesuffix(".").split() for line in lines)
    return [" ".join(word[::-1] for word in line).capitalize() + "." for line in words]


@pytest.mark.slow
def test_raw_text_is_pivoted_and_a_network_is_taught(remembering, tmp_path):
    for seed, (part, count) in enumerate({"train": 300, "dev": 40, "test": 40}.items(), 5):
        source, english = toy_lines(count, seed, raw=True)
        for language, lines in {"eo": source, "en": english, "xx": backwards(english)}.items():
            write_lines(tmp_path / f"{part}.{language}", lines)
    (tmp_path / "e.yaml").write_text(EXPERIMENT.replace("en}", "xx}").replace("eo,", "en,"))
    smt.run(tmp_path / "e.yaml", threads=1)
    models, joined = (remembering, tmp_path / "out/model"), tmp_path / "joined"

    smt.pivot(*models, joined, threads=1)
    smt.pivot(*models, tmp_path / "again", threads=3)
    assert Model(joined).config == Model(tmp_path / "again").config
    translator = smt.Translator(shutil.move(joined, tmp_path / "moved"))
    assert dict(translator.languages) == {"source": "eo", "target": "xx"}
    assert sum(map(str.__eq__, translator.translate(source), backwards(english))) >= 36

    options = {"width": 32, "epochs": 6}
    lessons = [tmp_path / "train.eo", tmp_path / "train.en"]
    smt.pivot(*models, joined, teach=lessons, network_options=options, threads=1)
    (network,) = joined.glob("seq2seq*")
    (words,) = map(str.split, smt.Translator(network).translate(["la kato mia hundo vidas ."]))
    assert words and set(words) <= {
        ".",
        *" ".join(backwards(english)).lower().replace(".", "").split(),
    }
    assert "seq2seq" in smt.Translator(joined).nbest(source[:1], 1)[0][0].features
