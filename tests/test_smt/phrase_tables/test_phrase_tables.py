"""Stored scores, pruning, and the commands that look into a table."""

import json
import math
import shutil
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from support.plugins import noise
from support.random_system import add_plugin

import smt
from decoder import Decoder, UserError
from decoder.files.atomic import write_lines
from decoder.files.fingerprint import fingerprint
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable
from smt.phrase_tables.scored import ScoredTable
from smt.phrase_tables.significance import significance


@pytest.fixture
def scored(model, test_plugins):
    add_plugin(model.parent, "pairs")
    return model


def entries(model):
    """{(source, target): (weighted score, all other columns)}, in the table's order."""
    scored, everything = ScoredTable(Model(model)), slice(None)
    table, totals = scored.table, scored.weighted(everything).tolist()
    sources = table.source_text().take(table.source_of(np.arange(len(table)))).sentences()
    arrays = [*scored.scores(everything).values(), table.reordering_scores(), *table.entry_counts()]
    columns = [array.tolist() for array in arrays]
    return {
        (" ".join(sources[entry]), " ".join(words)): (
            totals[entry],
            [column[entry] for column in columns],
            table.links(entry),
        )
        for entry, words in enumerate(table.target_text().sentences())
    }


def test_stored_scores_need_no_plugin_to_decode(scored, monkeypatch):
    monkeypatch.setattr("support.plugins.Pairs.__init__", None)
    ((best,),) = Decoder(scored).decode([["kato", "unheard"]])
    (known,) = [phrase.words for phrase in best.phrases if not phrase.copied]
    assert list(best.features["pairs"]) == pytest.approx([noise(["kato"], known)])


@pytest.mark.slow
def test_scores_of_another_table_are_refused_with_a_remedy(scored, tmp_path):
    smt.prune(scored, tmp_path / "small", by="top-k", keep=0.5)
    shutil.rmtree(scored / "phrases")
    shutil.copytree(tmp_path / "small/phrases", scored / "phrases")
    # A model of the first release does not record which table belongs to it.
    Model(scored).config.changed(format=1, parts={}).save(scored / "model.yaml")
    with pytest.raises(UserError, match=r"another phrase table.*smt add"):
        Decoder(scored)
    smt.add(scored, Model(scored).folder_of("pairs"), name="pairs")
    assert entries(scored) == entries(tmp_path / "small")
    assert len(list(scored.glob("pairs-scores-*"))) == 1


@pytest.mark.slow
def test_significance_equals_fishers_exact_test(toy, tmp_path):
    files = tmp_path / "f", tmp_path / "e"
    sides = [read_lines(toy / name)[:60] for name in ("train.eo", "train.en", "links")]
    for path, lines in zip((*files, tmp_path / "links"), sides, strict=True):
        write_lines(path, lines)
    smt.extract(*files, tmp_path / "links", tmp_path / "model")
    table = PhraseTable.open(Model(tmp_path / "model").table_folder)
    values, threshold = significance(table, None, *files, "utf-8", 2)
    for pair, value in zip(entries(tmp_path / "model"), values, strict=True):
        f, e = (
            {number for number, line in enumerate(lines) if f" {phrase} " in f" {line} "}
            for phrase, lines in zip(pair, sides, strict=False)
        )
        ways = sum(
            math.comb(len(f), shared) * math.comb(60 - len(f), len(e) - shared)
            for shared in range(len(f & e), len(e) + 1)
        )
        assert value == pytest.approx(-math.log(Fraction(ways, math.comb(60, len(e)))), abs=1e-3)
        assert value < threshold or len(f & e) > 1


@pytest.mark.parametrize("by", ["count", "pairs", "top-k", "significance"])
@pytest.mark.slow
def test_pruning_keeps_a_share_of_the_entries_whole_and_every_word(scored, toy, tmp_path, by):
    text = {"source": toy / "train.eo", "target": toy / "train.en"} if by == "significance" else {}
    before, whole = fingerprint(scored), entries(scored)
    smt.prune(scored, tmp_path / "small", by=by, keep=0.3, **text)
    kept = entries(tmp_path / "small")
    assert fingerprint(scored) == before
    assert len(kept) == math.ceil(0.3 * len(whole))
    assert kept == {pair: whole[pair] for pair in kept}
    assert {f for f, _ in whole if " " not in f} <= {f for f, _ in kept}
    assert ("kato", *smt.Translator(tmp_path / "small").translate(["kato"])) in kept


@pytest.mark.slow
def test_a_threshold_and_a_rank_keep_what_they_say(scored, tmp_path):
    whole, by_source = entries(scored), defaultdict(list)
    for pair, (score, *_) in whole.items():
        by_source[pair[0]].append((score, pair))
    best = {max(rivals, key=lambda entry: entry[0])[1] for rivals in by_source.values()}
    smt.prune(scored, tmp_path / "top", by="top-k", top=1)
    assert entries(tmp_path / "top").keys() == best != whole.keys()
    smt.prune(scored, tmp_path / "high", by="pairs", threshold=1.001)
    high = {(f, e) for f, e in whole if noise(f.split(), e.split()) >= 1.001}
    assert entries(tmp_path / "high").keys() == high | {(f, e) for f, e in best if " " not in f}


def test_pruning_by_count_weighs_a_singleton_by_its_length(tmp_path):
    """Half of the one-word pairs were seen twice, and none of the two-word pairs."""
    counts = {"a": 1, "b": 1, "c": 2, "d": 2, "a b": 1, "b c": 1}
    rows = [(f, e, count) for f, count in counts.items() for e in "xy"]
    (tmp_path / "ini").write_text(
        "[feature]\nPhraseDictionaryMemory name=T path=table\n[weight]\nT= 1\n"
    )

    def prune(lines):
        write_lines(tmp_path / "table", lines)
        smt.import_moses(tmp_path / "ini", tmp_path / "model")
        smt.prune(tmp_path / "model", tmp_path / "small", by="count", threshold=0.5)

    prune(f"{f} ||| {e} ||| 0.5 ||| 0-0 ||| 9 9 {count}" for f, e, count in rows)
    assert entries(tmp_path / "small").keys() == {(f, e) for f, e, _ in rows if " " not in f}
    with pytest.raises(UserError, match="has no counts"):
        prune(f"{f} ||| {e} ||| 0.5" for f, e, _ in rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "brae", "keep": 0.3}, "no stored scores named 'brae'"),
        ({"by": "pairs"}, "either --keep or --threshold"),
        ({"by": "top-k", "keep": 30}, "such as 0.3, not 30"),
        ({"by": "top-k", "threshold": 1}, "not --threshold"),
        ({"by": "significance"}, "give --source and --target"),
        ({"by": "significance", "source": "train.en", "target": "train.eo"}, "source first"),
    ],
)
def test_bad_pruning_requests(scored, toy, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(toy)
    with pytest.raises(UserError, match=message):
        smt.prune(scored, tmp_path / "small", **arguments)
    assert not (tmp_path / "small").exists()


def test_a_model_is_not_pruned_into_itself(model):
    with pytest.raises(UserError, match="the model itself"):
        smt.prune(model, model, by="top-k")


@pytest.mark.slow
def test_phrases_lists_the_translations_by_score(scored):
    whole = entries(scored)
    for source in [*sorted({f for f, _ in whole})[::150], "birdo", "not here"]:
        expected = {e: score for (f, e), (score, *_) in whole.items() if f == source}
        listed = smt.phrases(scored, source).translations
        assert {" ".join(entry.words): entry.score for entry in listed} == pytest.approx(expected)
        assert [entry.score for entry in listed] == pytest.approx(sorted(expected.values())[::-1])
    with pytest.raises(UserError, match="1 to 100 tokens"):
        smt.phrases(scored, " ")


@pytest.mark.slow
def test_the_commands(model, cli, tmp_path):
    assert cli("phrases", model, "hundo").startswith("hundo: 2 translations")
    cli("prune", model, "-o", "small", "--by", "top-k", "--top", 1)
    (only,) = json.loads(cli("phrases", "small", "hundo", "--json"))["translations"]
    assert (only["words"], only["links"]) == (["dog"], [[0, 0]])

    (tmp_path / "f").write_bytes("kato\r\nfiŝo hundo".encode("utf-8-sig"))
    write_lines(tmp_path / "e", ["dog", "dog fish"])
    number, text, _, _, spans = cli("force", model, "f", "e").rstrip().split(" ||| ")
    assert (number, text, spans) == ("1", "dog fish", "1=0 0=1")
    assert json.loads(cli("force", model, "f", "e", "--json"))["links"] == [[0, 1], [1, 0]]
    write_lines(tmp_path / "e", ["dog"])
    assert "lines" in cli("force", model, "f", "e", fails=True)
