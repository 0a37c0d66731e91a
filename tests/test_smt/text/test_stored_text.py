"""Version 2 of the text processing keeps giving the tokens and the text that it gave."""

from pathlib import Path

from support.raw_text import word_by_word

from smt.text.processing import TextProcessor, learn_text
from smt.text.raw.subwords import byte_pair_model

STORED = Path(__file__).parents[2] / "stored/text-2"
LINE = "Error: The “_Page” of ID 7, e.g. a+b, is 5% full. Don't save <b>%s</b>"


def test_words():
    text = TextProcessor.open("words", STORED)
    assert " ".join(text.source.split(LINE)) == (
        "Error : the ⟦quote⟧ page ⟦/quote⟧ of ⟦placeholder⟧ , e.g. a+b , is 5 % full . "
        "Don't save ⟦tag⟧ ⟦placeholder⟧ ⟦/tag⟧"
    )
    german = {"Error": "Fehler", "the": "die", "page": "Seite", "full": "voll", "Don't": "nicht"}
    assert word_by_word(text, LINE, german) == (
        "Fehler: Die „_Seite“ of ID 7, e.g. a+b, is 5\u00a0% voll. Nicht save <b>%s</b>"
    )


def test_subwords():
    text = TextProcessor.open("sentencepiece", STORED)
    source, target = map(" ".join, text.split_pair("Open the Page", "Die Seite öffnen"))
    assert (source, target) == ("▁o p e n ▁the ▁page", "▁die ▁Seite ▁ ö f f n e n")


def test_han_characters_stay_apart_unless_an_older_model_joined_them(tmp_path):
    lines = ["我们喜欢猫。", "他们喜欢我们。", "猫がすきです。"] * 5 + ["他 们", "a猫", "a 猫"]
    text = learn_text([lines, lines], "sentencepiece", tmp_path, subwords=50)
    assert text.source.split("我们喜欢猫") == ["▁我", "▁们", "▁喜", "▁欢", "▁猫"]
    # On the target side, a character may carry a sign for odd spacing.
    assert text.target.split("我们喜欢猫") == text.source.split("我们喜欢猫")
    assert text.source.split("猫がすきです") == ["▁猫", "▁がすきです"]
    (tmp_path / "source.spm").write_bytes(byte_pair_model([" 我们喜欢猫"] * 5, 50))
    assert TextProcessor.open("sentencepiece", tmp_path).source.split("我们喜欢猫") == [
        "▁我们喜欢猫"
    ]
