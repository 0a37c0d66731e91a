"""Confidences as a user meets them, on a model that `smt run` has calibrated."""

import json
import math
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from sacrebleu.metrics.chrf import CHRF
from support.in_process import run_smt
from support.toy_corpus import EXPERIMENT, toy_lines

import smt
from decoder import Decoder
from decoder.files.atomic import write_lines
from decoder.model.folder import Model
from smt.translating.confidence.signals import Evidence

pytestmark = pytest.mark.slow

STORED = Path(__file__).parents[2] / "stored/format-1"
KNOWN, DOUBTFUL = "Mia kato ruĝa via hundo juna vidas.", "Mia zorbato ruĝa via hundo juna vidas."
STORED_PAIRS = [("Saluton", "Hello there")] * 3 + [("Adiaŭ", "Bye now"), ("Adiaŭ", "Farewell now")]


def with_new_words(count, seed):
    """Toy pairs in which "kato" and "birdo" often give way to words that no other pair has."""
    rng, pairs = random.Random(seed), []
    for source, target in zip(*toy_lines(count, seed, raw=True), strict=True):
        for noun in ("kato", "birdo"):
            if rng.random() < 0.7:
                source = source.replace(noun, "".join(rng.choices("bdgklmnpz", k=6)) + "o")
        pairs.append((source, target))
    return list(zip(*pairs, strict=True))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrated")
    train = [*zip(*toy_lines(300, 0, raw=True), strict=True), *STORED_PAIRS]
    sets = {"train": zip(*train, strict=True), "dev": with_new_words(120, 1)}
    for part, sides in {**sets, "test": with_new_words(60, 2)}.items():
        for language, lines in zip(("eo", "en"), sides, strict=True):
            write_lines(folder / f"{part}.{language}", lines)
    (folder / "experiment.yaml").write_text(EXPERIMENT.replace("rounds: 2", "rounds: 1"))
    smt.run(folder / "experiment.yaml", threads=1)
    return folder


@pytest.fixture(scope="module")
def translator(run):
    return smt.Translator(run / "out/model", threads=1)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run / "out/model", tmp_path / "model")


def by_word(result):
    return {result.text[w.start : w.stop]: w.confidence for w in result.word_confidences}


def test_confidence_is_the_expected_chrf_of_unseen_lines(translator):
    sources, references = with_new_words(100, 3)
    results = translator.results(sources)
    confidences = [result.confidence for result in results]
    chrf = [
        CHRF().sentence_score(result.text, [reference]).score / 100
        for result, reference in zip(results, references, strict=True)
    ]
    assert np.corrcoef(confidences, chrf)[0, 1] > 0.7
    assert np.mean(confidences) == pytest.approx(np.mean(chrf), abs=0.04)


def test_only_the_word_that_was_not_translated_is_doubtful(translator):
    words = by_word(translator.results([DOUBTFUL])[0])
    assert [word for word, confidence in words.items() if confidence < 0.5] == ["zorbato"]
    assert len(words) == 8


def test_every_way_of_asking_gives_the_same_confidences(translator):
    lines = [KNOWN, "", " \t", DOUBTFUL, f" Saluton  {KNOWN} {DOUBTFUL}", "Adiaŭ", "%s 12", "猫"]
    together = translator.results(lines)
    quick = translator.results(lines, by_word=False)
    for line, result, without_words in zip(lines, together, quick, strict=True):
        assert 0 <= result.confidence == without_words.confidence <= 1
        assert without_words.word_confidences is None
        spellings = [result.text[word.start : word.stop] for word in result.word_confidences]
        assert "".join(spellings) == "".join(result.text.split())
        for other in (translator.nbest([line], 3)[0][0], translator.explain(line)):
            assert other.confidence == result.confidence
            assert other.word_confidences == result.word_confidences
    assert together[1].confidence == together[2].confidence == 1


def test_a_line_has_the_mean_confidence_of_its_sentences(translator):
    stored = toy_lines(1, 0, raw=True)[0][0]
    exact, doubtful, both = translator.results([stored, DOUBTFUL, f"{stored} {DOUBTFUL}"])
    assert (exact.origin, both.text) == ("exact", f"{exact.text} {doubtful.text}")
    assert doubtful.confidence < both.confidence < exact.confidence
    count = len(exact.word_confidences)
    assert both.word_confidences[:count] == exact.word_confidences
    assert by_word(both)["zorbato"] < 0.5


def test_an_exact_match_is_as_sure_as_its_translators_agreed(copy):
    translator = smt.Translator(copy, threads=1)
    agreed, disputed = translator.results(["Saluton", "Adiaŭ"])
    assert agreed.confidence > 0.9 > disputed.confidence
    assert by_word(disputed)["Farewell"] < by_word(disputed)["now"]
    translator.learn([("Adiaŭ", "So long")])
    assert translator.results(["Adiaŭ"])[0].confidence > disputed.confidence


def test_a_learnt_word_and_a_glossary_term_are_not_doubtful(copy):
    translator = smt.Translator(copy, threads=1)
    (before,) = translator.results([DOUBTFUL])
    translator.learn([("La zorbato la muso aŭdas.", "The wombat hears the mouse.")])
    (after,) = translator.results([DOUBTFUL])
    assert by_word(after)["wombat"] > 0.5
    assert after.confidence > before.confidence
    (forced,) = smt.Translator(copy, glossary=[("zorbato", "sea cow")]).results([DOUBTFUL])
    assert by_word(forced)["sea cow"] == 1 > by_word(forced)["dog"]


def test_the_commands_show_confidences(run, translator, tmp_path):
    (result,) = translator.results([DOUBTFUL])
    decoded = run_smt(run, "decode", "out/model", "--json", stdin=f"{DOUBTFUL}\n".encode())
    explained = run_smt(run, "explain", "out/model", "--json", DOUBTFUL)
    for record in map(json.loads, (decoded, explained)):
        assert (record["text"], record["confidence"]) == (result.text, result.confidence)
        assert record["word_confidences"][-1] == {
            "start": len(result.text) - 1,
            "stop": len(result.text),
            "confidence": by_word(result)["."],
        }
    shown = (
        f"confidence {result.confidence:.2f}; doubtful: zorbato ({by_word(result)['zorbato']:.2f})"
    )
    assert shown in run_smt(run, "explain", "out/model", DOUBTFUL).splitlines()
    (tmp_path / "a.po").write_text(f'msgid "{DOUBTFUL}"\nmsgstr ""\n', encoding="utf-8")
    smt.translate(translator, tmp_path / "a.po", tmp_path / "b.po")
    assert f"confidence {result.confidence:.2f}" in (tmp_path / "b.po").read_text(encoding="utf-8")


def test_calibrating_again_gives_the_same_bytes_and_ignores_learnt_pairs(run, copy):
    before = (copy / "model.yaml").read_bytes()
    smt.Translator(copy).learn(zip(*with_new_words(120, 1), strict=True))
    smt.calibrate(copy, run / "dev.eo", run / "dev.en", threads=2)
    assert (copy / "model.yaml").read_bytes() == before


def test_a_network_is_heard_once_calibrated_and_may_leave_again(run, copy):
    smt.add(copy, STORED / "nnjm")
    assert by_word(smt.Translator(copy).results([DOUBTFUL])[0])["zorbato"] < 0.5
    smt.calibrate(copy, run / "test.eo", run / "test.en", threads=1)
    (stored,) = copy.glob("calibration-*/format.json")
    assert "feature nnjm 0" in stored.read_text()
    features = {
        name: entry for name, entry in Model(copy).config.features.items() if name != "nnjm"
    }
    Model(copy).update(lambda config: config.changed(features=features))
    assert by_word(smt.Translator(copy).results([DOUBTFUL])[0])["zorbato"] < 0.5


def test_a_dev_set_that_was_trained_on_is_used_with_a_warning(copy, tmp_path, caplog):
    for name, lines in zip(("source", "target"), toy_lines(20, 0, raw=True), strict=True):
        write_lines(tmp_path / name, lines)
    smt.calibrate(copy, tmp_path / "source", tmp_path / "target", threads=1)
    assert "confidences will be too high" in caplog.text
    assert smt.Translator(copy).results([KNOWN])[0].confidence > 0.8


def test_the_signals_of_a_batch_are_those_of_each_derivation(run, translator):
    lines = translator.with_hints(translator.read(with_new_words(12, 4)[0]))
    parts, decoder = [line.sentences[0] for line in lines], Decoder(run / "out/model")
    (lists,) = decoder.batches([part.sentence for part in parts], 3)
    table, (lm,), expected = decoder.features.standard.table, decoder.features.standard.lms, []
    targets = table.target_text().sentences()
    for part, hypotheses in zip(parts, lists.hypotheses(), strict=True):
        source, hints = part.sentence.words, part.sentence.hints
        passages = [hints.words.split()[word] for word in hints.passages] if hints else []
        for hypothesis in hypotheses:
            words, linked = hypothesis.words, {j for _, j in hypothesis.links}
            phrases = [phrase for phrase in hypothesis.phrases for _ in phrase.words]
            for j, (word, phrase) in enumerate(zip(words, phrases, strict=True)):
                entries = table.look_up(source[phrase.start : phrase.stop])
                direct = [
                    table.phrase_scores([e])[0, 2] for e in entries if targets[e] == phrase.words
                ]
                weights = [hints.passage_weights[i] for i, w in enumerate(passages) if w == word]
                expected.append(
                    {
                        "copied": phrase.copied,
                        "phrase score 2": sum(direct),
                        "linked": j in linked,
                        "in source": word in source,
                        "repeats": math.log(words.count(word)),
                        "lm 0 of next token": max(lm.score(words)[j + 1], -7),
                        "weight in memory": math.log1p(np.sum(weights)),
                        "tokens": math.log(len(words)),
                    }
                )
    found = Evidence.of(lists, parts, decoder).of_tokens
    for name in expected[0]:
        values = [float(token[name]) for token in expected]
        assert len(set(values)) > 1, name
        assert found[name].astype(float) == pytest.approx(values, abs=1e-5), name
