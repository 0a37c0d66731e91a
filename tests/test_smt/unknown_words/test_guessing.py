import itertools
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder import Text, UserError
from decoder.base.ragged import Ragged
from decoder.model.folder import Model
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.unknown_words import compounds, mining, names, pieces, relatives, transliteration
from smt.unknown_words.learning import learn_tables
from smt.unknown_words.tables import Tables

CYRILLIC = str.maketrans("abdegiklmnoprstu", "абдегиклмнопрсту")


def tables_of(pairs):
    """Each source is one word, linked to every word of its target."""
    source, target = (Text.of(map(str.split, side)) for side in zip(*pairs, strict=True))
    ids = target.ids
    links = Links(Ragged(np.zeros_like(ids.values), ids.offsets), ids.with_values(ids.positions))
    return learn_tables(AlignedCorpus(source, target, links), in_pieces=False)


def best(guesses):
    return max(guesses, key=lambda guess: guess.score).text


def made_up_words(count, seed):
    rng = random.Random(seed)
    syllables = list(map("".join, itertools.product("bdgklmnprst", "aeiou")))
    return ["".join(rng.choices(syllables, k=rng.randint(3, 5))) for _ in range(count)]


@pytest.mark.parametrize("word", ["kwezingane", "inganeni", "izinngane"])
def test_a_word_is_guessed_from_its_relatives_whichever_end_differs(word):
    tables = tables_of([("izingane", "children"), ("izinkomo", "cattle"), ("kwezinto", "things")])
    assert best(relatives.guesses(word, tables)) == "children"
    assert relatives.guesses("xxxxxx", tables) == []


@pytest.mark.parametrize("word", ["arbeitzimmer", "arbeitszimmer", "arbeit-zimmer"])
def test_a_compound_is_split(word):
    tables = tables_of([("Arbeit", "work"), ("Zimmer", "room"), ("beit", "house")])
    assert best(compounds.guesses(word, tables)) == "work room"
    assert list(compounds.guesses("arbeitxyzzimmer", tables)) == []


def test_a_stem_and_an_affix_are_translated_apart():
    stems = made_up_words(120, 0)
    pairs = [(f"na{stem}", f"and {stem[::-1]}") for stem in stems]
    tables = tables_of([*pairs, ("izingane", "children"), ("ezinganeni", "children")])
    offered = {guess.text for guess in pieces.guesses("nazingane", tables)}
    assert offered == {"children", "and children", "children and"}


def test_transliterations_are_mined_from_among_translations():
    words, noise = made_up_words(300, 1), made_up_words(200, 2)
    true = [(word, word.translate(CYRILLIC)) for word in words[:100]]
    false = [(a, b.translate(CYRILLIC)) for a, b in zip(words[100:], noise, strict=True)]
    mined = mining.mine(true + false)
    assert len(mined.keys() & true) > 95 and len(mined.keys() & false) < 5
    tables = tables_of(true + false)
    assert transliteration.guess("borisu", tables).text == "борису"
    assert transliteration.guess("böris", tables) is None


def test_the_edit_model_sums_over_every_way_to_edit():
    def probability(source, target):
        ways = [
            (i, j) for i, j in ((1, 1), (1, 0), (0, 1)) if i <= len(source) and j <= len(target)
        ]
        parts = (
            edits[source[0] if i else 0, target[0] if j else 0]
            * probability(source[i:], target[j:])
            for i, j in ways
        )
        return sum(parts) if ways else 1

    edits = np.random.default_rng(0).random((3, 3))
    source, target = np.array([[1, 2, 1], [2, 0, 0]]).T, np.array([[2, 1, 0], [1, 1, 2]]).T
    totals, (substituted, deleted, inserted) = mining._expect(edits, source, target)
    assert totals == pytest.approx([probability([1, 2, 1], [2, 1]), probability([2], [1, 1, 2])])
    assert substituted.sum(1) + deleted == pytest.approx((source > 0) * 1.0)
    assert substituted.sum(0) + inserted == pytest.approx((target > 0) * 1.0)


def test_a_name_loses_only_a_prefix_that_translators_drop():
    pairs = [("eLondon", "London"), ("eParis", "Paris"), ("iPad", "iPad"), ("iPod", "iPod")]
    tables = tables_of(pairs)
    bare = [names.without_prefix(word, tables) for word in ("eRome", "iPhone", "McKay")]
    assert bare == ["Rome", "iPhone", "McKay"]


def trained(folder, settings):
    write_toy_corpus(folder, raw=True)
    (folder / "experiment.yaml").write_text(f"{EXPERIMENT}unknown_words: guess\n{settings}")
    smt.run(folder / "experiment.yaml", threads=1)
    return folder / "out/model"


@pytest.fixture(scope="module")
def guessing(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("guessing"), "")


@pytest.mark.slow
def test_a_model_guesses_words_but_copies_names_and_codes(guessing, remembering):
    lines = [f"La {word} la muso vidas." for word in ("ĉevaloj", "Hundoj", "hundo2", "zzzzzz")]
    guessed, *copied = smt.Translator(guessing).translate(lines)
    assert guessed == "The horse sees the mouse."
    before = smt.Translator(remembering).translate(lines)
    assert "ĉevaloj" in before[0]
    for line, translation in zip(lines[1:], copied, strict=True):
        assert line.split()[1] in translation


@pytest.mark.slow
def test_a_glossary_or_a_learnt_pair_beats_a_guess(guessing):
    line = ["La ĉevaloj la muso vidas."]
    with_glossary = smt.Translator(guessing, glossary=[("ĉevaloj", "ponies", "offer")])
    assert "ponies" in with_glossary.translate(line)[0]
    translator = smt.Translator(guessing)
    assert "unknown" in [phrase.origin for phrase in translator.explain(line[0]).phrases]
    translator.learn([("ĉevaloj", "ponies")], store=False)
    assert "ponies" in translator.translate(line)[0]


@pytest.mark.slow
def test_a_model_of_subwords_keeps_a_name_whole(tmp_path):
    model = trained(tmp_path, "tokenizer: sentencepiece\nsubwords: 25\n")
    assert "Katomuso" in smt.Translator(model).translate(["La Katomuso la hundo vidas."])[0]


@pytest.mark.slow
def test_damaged_tables_are_named(guessing, tmp_path):
    model = shutil.copytree(guessing, tmp_path / "model")
    path = model / Model(model).config.unknown_words / "relatives.ids.npy"
    np.save(path, np.load(path) + 1000)
    with pytest.raises(UserError, match=r"relatives\.ids\.npy"):
        smt.Translator(model).translate(["ĉevaloj"])


def test_version_1_gives_the_guesses_that_it_gave():
    tables = Tables.open(Path(__file__).parents[2] / "stored/unknown_words-1")
    assert best(relatives.guesses("kwezingane", tables)) == "children"
    assert best(compounds.guesses("arbeitszimmer", tables)) == "work room"
    assert names.without_prefix("eRome", tables) == "Rome"
