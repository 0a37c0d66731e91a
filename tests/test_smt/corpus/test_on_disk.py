"""A corpus in temporary files reads as the same corpus in memory does."""

import hashlib
import mmap
import random
import re
import sys
from itertools import product

import numpy as np
import pytest

import smt
from decoder import Ragged, Text, UserError
from decoder.files.atomic import write_lines
from decoder.files.fingerprint import fingerprint
from smt.corpus import _native, parallel_text
from smt.corpus.links import Links
from smt.corpus.numbering import Numbering, reading_once
from smt.corpus.parallel_text import AlignedCorpus, read_monolingual
from smt.pipeline.data import _first_by_hash
from smt.sharding import off_heap
from smt.sharding.off_heap import Spool


def shrink_blocks(monkeypatch):
    monkeypatch.setattr(off_heap, "LARGEST_IN_MEMORY", 16)
    monkeypatch.setattr(off_heap, "ITEMS_AT_ONCE", 7)
    monkeypatch.setattr(off_heap, "VALUES_AT_ONCE", 20)
    monkeypatch.setattr(parallel_text, "_LINES_AT_ONCE", 5)


def test_words_are_cut_and_numbered_as_python_does(monkeypatch):
    shrink_blocks(monkeypatch)
    monkeypatch.setattr(off_heap, "VALUES_AT_ONCE", 1000)
    spaces = [code for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    codes = sorted({*range(0x3100), *spaces, 0xFEFF, 0x1F600} - {ord("\n")})
    lines = ["", *(f"{chr(code)}a{chr(code)}b{chr(code)}" for code in codes), ""]
    numbering = Numbering()
    for first in range(0, len(lines), 5000):
        numbering.add("".join(f"{line}\n" for line in lines[first : first + 5000]))
    text, expected = numbering.text(), Text.of(map(str.split, lines))
    assert (text.words, text.ids.tolist()) == (expected.words, expected.ids.tolist())
    assert isinstance(text.ids.values.base.obj, mmap.mmap)


def test_lines_are_single_spaced_if_cleaning_would_not_change_them():
    for letters in product("aé \n\t\u00a0\u3000", repeat=4):
        lines = "".join(letters).split("\n")
        is_clean = lines == [" ".join(line.split()) for line in lines]
        assert _native.is_single_spaced("".join(letters).encode()) == is_clean


def test_links_are_parsed_as_their_grammar_says():
    rng, sentence = random.Random(1), Ragged.of([range(12)])
    pieces = ["0-1 ", "11-3\t", "2-2\u00a0", "0-1", "1", "-", " ", "x", "000000000"]
    for _ in range(1000):
        line = "".join(rng.choices(pieces, [6, 6, 6, 2, 1, 1, 1, 1, 1], k=rng.randint(0, 5)))
        links = [re.fullmatch(r"(\d{1,9})-(\d{1,9})", word) for word in line.split()]
        ends = sorted({(int(link[1]), int(link[2])) for link in links if link})
        if all(links) and all(max(link) < 12 for link in ends):
            parsed = Links.parse([line], sentence, sentence, "line")
            assert parsed.lines() == [" ".join(f"{i}-{j}" for i, j in ends)]
        else:
            with pytest.raises(UserError, match=r"line 1: (expected links|the link .* outside)"):
                Links.parse([line], sentence, sentence, "line")


@pytest.mark.parametrize("size", [0, 6, 7, 30])
def test_a_spool_reads_as_a_list(monkeypatch, size):
    shrink_blocks(monkeypatch)
    items = [f"line {number}" for number in range(size)]
    spool = Spool(items[:3])
    spool.extend(items[3:])
    assert (len(spool), list(spool), spool[::4]) == (size, items, items[::4])
    assert [spool[-1 - number] for number in range(size)] == items[::-1]
    assert fingerprint([spool]) == fingerprint([Spool(items)]) != fingerprint([Spool([*items, ""])])


def test_preparing_does_not_depend_on_the_blocks(toy, tmp_path, monkeypatch):
    files = [tmp_path / "eo", tmp_path / "en"]
    for path, extra in zip(files, ["unu\u00a0du  tri\n\n", "one two three\nlonely\n"], strict=True):
        path.write_text(extra.join([(toy / f"dev.{path.name}").read_text()] * 3))
    smt.prepare(files, tmp_path / "whole")
    shrink_blocks(monkeypatch)
    smt.prepare(files, tmp_path / "in blocks")
    assert fingerprint(tmp_path / "whole") == fingerprint(tmp_path / "in blocks")
    assert (tmp_path / "whole/dropped.jsonl").read_text().count("lonely") == 2


def test_aligning_does_not_depend_on_the_blocks(toy, tmp_path, monkeypatch):
    for folder in tmp_path / "whole", tmp_path / "in blocks":
        outputs = {name: folder / name for name in ("output", "scores", "dictionary")}
        smt.align(toy / "dev.eo", toy / "dev.en", **outputs, threads=1)
        shrink_blocks(monkeypatch)
    assert fingerprint(tmp_path / "whole") == fingerprint(tmp_path / "in blocks")


def test_the_parts_of_a_corpus_hold_its_usable_pairs(tmp_path, monkeypatch):
    shrink_blocks(monkeypatch)
    pairs = [(f"f{n} g", f"e{n}" * (n % 5 > 0), f"{n % 2}-0" * (n % 5 > 0)) for n in range(40)]
    files = [tmp_path / name for name in ("f", "e", "links")]
    for path, lines in zip(files, zip(*pairs, strict=True), strict=True):
        write_lines(path, lines)
    parts = list(AlignedCorpus.read(*files).parts())
    found = [
        (" ".join(source), " ".join(target), links)
        for part in parts
        for source, target, links in zip(
            part.source.sentences(), part.target.sentences(), part.links.lines(), strict=True
        )
    ]
    assert len(parts) > 1
    assert found == [pair for pair in pairs if pair[1]]


def test_a_run_numbers_equal_files_once_and_changed_files_again(tmp_path):
    for name in "ab":
        write_lines(tmp_path / name, ["x y", "", "z"])
    with reading_once():
        first, second = (read_monolingual([tmp_path / name]) for name in "ab")
        write_lines(tmp_path / "a", ["x w", "", "z"])
        assert read_monolingual([tmp_path / "a"]).sentences() == [["x", "w"], ["z"]]
    assert np.shares_memory(first.ids.values, second.ids.values)


def test_held_out_pairs_are_the_first_by_hash():
    rng = random.Random(1)
    pairs = [(f"source {rng.randrange(80)}", f"target {number}") for number in range(400)]
    by_hash = sorted(
        dict(reversed(pairs)).items(), key=lambda pair: hashlib.sha256(pair[0].encode()).digest()
    )
    assert list(_first_by_hash(pairs, 9).items()) == by_hash[:9]
