import json
import multiprocessing
import os
import random
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.forked import start_server
from support.in_process import run_smt
from support.learning import learn_for_ever
from support.toy_corpus import toy_lines

import smt
from decoder.files.lines import read_lines

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[3] / "stored/format-1"
TIGER = ("La tigro mia kato vidas.", "The tiger sees my cat.")
OTHER_TIGER = "Via hundo granda unu tigro sekvas."


def test_a_correction_comes_back_at_once_elsewhere_and_after_a_restart(learner):
    first, running = smt.Translator(learner), smt.Translator(learner)
    assert first.learn([("Saluton", "Hi  there")]) == 1
    for translator in (first, running, smt.Translator(learner)):
        (result,) = translator.results(["Saluton"])
        assert (result.text, result.origin, result.match.learnt) == ("Hi  there", "exact", True)


def test_a_file_that_is_learnt_again_adds_only_its_changes(learner, tmp_path):
    for target in ("Nope", "Nope", "Nay", "Nope"):
        (tmp_path / "new.tsv").write_text("\t".join(TIGER) + f"\nNe\t{target}\n")
        assert smt.learn(learner, tmp_path / "new.tsv") == 2
    stored = [json.loads(line)["target"] for line in read_lines(learner / "learnt.jsonl")[1:]]
    assert stored == [TIGER[1], "Nope", "Nay", "Nope"]


def test_a_learnt_term_is_used_in_another_sentence(learner):
    translator = smt.Translator(learner)
    assert "tigro" in translator.translate([OTHER_TIGER])[0]
    translator.learn([TIGER])
    explanation = translator.explain(OTHER_TIGER)
    assert explanation.text == "Your big dog follows one tiger."
    assert any("tiger" in p.words and p.origin == "memory" for p in explanation.phrases)
    assert translator.translate(["Tigro mia muso aŭdas."]) == ["Tiger hears my mouse."]


def test_corrections_that_agree_replace_a_known_translation(learner):
    translator = smt.Translator(learner)
    sources, targets = toy_lines(40, seed=9, raw=True)
    pairs = [(s, t.replace("dog", "hound")) for s, t in zip(sources, targets, strict=True)]
    assert "dog" in translator.translate(["Hundo kantas"])[0].lower()
    translator.learn([pair for pair in pairs if "hound" in pair[1]][:3])
    assert "hound" in translator.translate(["Hundo kantas"])[0].lower()


def test_a_learnt_word_does_not_lose_its_negation(learner):
    translator = smt.Translator(learner)
    translator.learn([("La kato forestas.", "The cat is not here.")])
    (output,) = translator.translate(["Mia hundo granda forestas"])
    assert "forestas" in output or "not" in output


def test_the_memory_works_beside_neural_features(learner):
    for network in ("nnjm", "networks/rnn_lm", "networks/rae_reordering", "networks/seq2seq"):
        smt.add(learner, RELEASED / network, threads=1)
    translator = smt.Translator(learner, threads=1)
    before = translator.translate([OTHER_TIGER, "Saluton"])
    translator.learn([TIGER])
    assert translator.translate([TIGER[0], "Saluton"]) == [TIGER[1], "Hello"]
    ((best,),) = translator.nbest([OTHER_TIGER], 1)
    assert "tiger" in best.text and any(best.features["nnjm"])
    translator.forget([TIGER])
    assert translator.translate([OTHER_TIGER, "Saluton"]) == before


def test_a_fuzzy_match_lends_words_that_the_table_lacks(translator):
    (result,) = translator.results([line := "La hundo kantas belan kanton apud mia domo hodiaŭ."])
    assert (result.origin, result.match.percent) == ("fuzzy", 90)
    assert result.text.startswith("The dog sings") and result.text.endswith("my house today.")
    phrases = translator.explain(line).phrases
    assert {"song", "today"} <= {word for p in phrases if p.origin == "memory" for word in p.words}
    assert translator.matches(result.match.source, 2)[0] == result.match._replace(percent=100)
    assert translator.results(["Tute aliaj vortoj"])[0].origin == "machine"


def test_forgetting_gives_the_earlier_translations_again(learner, trained):
    translator, running = smt.Translator(learner), smt.Translator(learner)
    lines = [*read_lines(trained / "dev.eo"), TIGER[0], OTHER_TIGER, "Saluton"]
    translator.learn([("La muso dormas.", "The mouse sleeps.")])
    before = translator.nbest(lines, 3)
    pairs = [TIGER, ("Saluton", "Hello"), ("Saluton", "Hi")]
    translator.learn(pairs)
    assert running.nbest(lines, 3) != before
    assert translator.forget([*pairs, ("Ne", "No")]) == (3, 0, 1)
    assert translator.nbest(lines, 3) == running.nbest(lines, 3) == before
    assert "tiger" not in (learner / "learnt.jsonl").read_text()


def test_the_next_run_keeps_learnt_pairs_and_drops_forgotten_ones(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "again")
    (folder / "new.tsv").write_text("\t".join(TIGER))
    (folder / "wrong.tsv").write_text("Adiaŭ\tFarewell\n", encoding="utf-8")
    assert run_smt(folder, "learn", "out/model", "new.tsv") == "Learnt 1 pair\n"
    assert "until the next 'smt run'" in run_smt(folder, "forget", "out/model", "wrong.tsv")
    running = smt.Translator(folder / "out/model")
    assert running.translate(["Adiaŭ"]) == ["Bye"]
    smt.run(folder / "experiment.yaml", threads=1)
    assert "arewell" not in (folder / "out/steps/prepare/target.txt").read_text()
    running.learn([("Ne", "Nope")])
    for translator in (running, smt.Translator(folder / "out/model")):
        assert translator.translate(["Adiaŭ", "Ne", TIGER[0]]) == ["Bye", "Nope", TIGER[1]]
        assert "tiger" in translator.translate([OTHER_TIGER])[0]


def test_held_out_lines_come_back_but_are_unseen_by_the_test(tmp_path):
    pairs = [
        (f"la vorto {a}{b}", f"the {b}{a} word") for a in "bdfgk" for b in ("ai", "eo", "ou", "ia")
    ]
    (tmp_path / "pairs.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in pairs))
    experiment = "languages: {source: eo, target: en}\ndata: {train: pairs.tsv}\noutput: out\n"
    (tmp_path / "experiment.yaml").write_text(experiment + "translation_memory: {}\n")
    smt.run(tmp_path / "experiment.yaml", threads=1)
    sources, targets = map(list, zip(*pairs, strict=True))
    assert smt.Translator(tmp_path / "out/model").translate(sources) == targets
    assert set(read_lines(tmp_path / "out/test.out")).isdisjoint(targets)
    (tmp_path / "experiment.yaml").write_text(experiment + "translation_memory: false\n")
    smt.run(tmp_path / "experiment.yaml", threads=1)
    assert not smt.Translator(tmp_path / "out/model").has_memory
    assert not list(tmp_path.glob("out/model/translation_memory*"))


def test_learning_from_references_changes_no_file(learner, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in learner.rglob("*") if path.is_file()}

    before, stdin = contents(), f"{TIGER[0]}\n\n{OTHER_TIGER}\n{TIGER[0]}\n".encode()
    (tmp_path / "references").write_text(f"{TIGER[1]}\n\nx\nx\n")
    command = "decode", learner, "--learn-from", "references"
    first, blank, second, third = run_smt(tmp_path, *command, stdin=stdin).splitlines()
    assert "tigro" in first and not blank and "tiger" in second and third == TIGER[1]
    last = json.loads(run_smt(tmp_path, *command, "--json", stdin=stdin).splitlines()[-1])
    assert (last["origin"], last["match"]["percent"]) == ("exact", 100)
    assert contents() == before
    for lines in (b"a\n", b"a\n" * 5):
        assert "a reference for each line" in run_smt(tmp_path, *command, stdin=lines, fails=True)


def test_the_output_has_a_line_for_a_line(learner, tmp_path):
    smt.Translator(learner).learn([("Du linioj", "Two\nlines")])
    assert run_smt(tmp_path, "decode", learner, stdin=b"Du linioj\n") == "Two lines\n"


def test_examples_mark_the_phrase_and_its_translation(learner, tmp_path):
    smt.Translator(learner).learn([(*TIGER, "", "review")])
    shown = run_smt(tmp_path, "examples", learner, "Mia", "kato", "--count", 3).split("\n\n")
    assert shown[0] == "La tigro [[mia kato]] vidas.\nThe tiger sees [[my cat]].\n(learnt, review)"
    assert len(shown) == 3 and all("cat]]" in example for example in shown)


@pytest.mark.parametrize(
    "pair", ["ab", ["a"], ["a", " "], ["a", 1], ["a", "\ud800"], ["a " * 10_001, "b"]]
)
def test_a_bad_pair_stops_the_whole_call(learner, pair):
    with pytest.raises(smt.UserError, match="pair 2"):
        smt.Translator(learner).learn([TIGER, pair])
    assert not (learner / "learnt.jsonl").exists()


def test_a_model_of_the_first_release_says_what_to_run(tmp_path):
    model = shutil.copytree(RELEASED / "model", tmp_path / "model")
    (tmp_path / "new.tsv").write_text("a\tb\n")
    assert "'smt run'" in run_smt(tmp_path, "learn", model, "new.tsv", fails=True)
    assert smt.Translator(model).matches("la kato") == []


def test_an_unfinished_line_is_skipped_and_a_damaged_line_is_named(learner):
    journal = learner / "learnt.jsonl"
    smt.Translator(learner).learn([TIGER, ("Ne", "Nope")])
    journal.write_bytes(journal.read_bytes()[:-9])
    translator = smt.Translator(learner)
    assert translator.results(["Ne"])[0].origin == "machine"
    translator.learn([("Jes", "Yep")])
    assert smt.Translator(learner).translate([TIGER[0], "Jes"]) == [TIGER[1], "Yep"]
    journal.write_bytes(journal.read_bytes().replace(b"Yep", b"Yap", 1))
    with pytest.raises(smt.UserError, match=r"learnt\.jsonl, line 3 is damaged"):
        smt.check(learner)


def test_writers_that_learn_and_forget_at_once_lose_nothing(learner):
    def work(name):
        translator = smt.Translator(learner, threads=1)
        for letter in "abcde":
            translator.learn([(f"{name} {letter}", f"{letter} {name}"), (name, letter)])
            translator.forget([(name, letter)])

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, ["ox", "yak", "elk"]))
    assert len(read_lines(learner / "learnt.jsonl")) == 1 + 15


def test_kills_lose_no_acknowledged_pair(learner):
    start_server()
    context, rng, acknowledged = multiprocessing.get_context("forkserver"), random.Random(1), []
    for attempt in range(50 if os.environ.get("SMT_THOROUGH") else 5):
        reader, writer = context.Pipe(duplex=False)
        process = context.Process(target=learn_for_ever, args=(learner, attempt, writer))
        with reader:
            with writer:
                process.start()
            acknowledged += reader.recv()
            time.sleep(rng.uniform(0, 0.03))
            os.kill(process.pid, signal.SIGKILL)
            process.join()
            with pytest.raises((EOFError, OSError)):
                while True:
                    acknowledged += reader.recv()
    results = smt.Translator(learner).results([source for source, _ in acknowledged])
    assert [(r.origin, r.text) for r in results] == [
        ("exact", target) for _, target in acknowledged
    ]
