"""The memory's native code, against slow versions and on damaged arrays."""

import random
from dataclasses import replace

import numpy as np
import pytest
from reference import memory as reference

from decoder.base.errors import UserError
from decoder.base.packed import PADDING, Packed
from decoder.base.ragged import Ragged
from decoder.base.vocabulary import Text, Vocabulary
from decoder.search.hints import Hints
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.sharding import off_heap
from smt.translating.memory import _native
from smt.translating.memory.aligned.aligner import links_of
from smt.translating.memory.aligned.link_counts import LinkCounts
from smt.translating.memory.aligned.pairs import AlignedPairs, Side
from smt.translating.memory.aligned.word_codes import coded, codes_of
from smt.translating.memory.settings import FuzzySettings, HintSettings
from smt.translating.memory.stored.index import StoredIndex, write_index

EXHAUSTIVE = FuzzySettings(least_similarity=0.45, matches=1000, compared=1000, effort=1000)


def aligned(rows):
    source, target, links = zip(*rows, strict=True)
    ends = (Ragged.of([link[side] for link in row] for row in links) for side in (0, 1))
    return Text.of(source), Text.of(target), Links(*ends)


def random_words(rng):
    return rng.choices(["a", "A", "b", "c", "d", "1", "2"], k=rng.randint(1, 10))


def random_memory(rng, folder):
    """Returns the memory, its stored index and its rows, the last 20 of which are learnt."""
    rows = []
    for _ in range(60):
        source = random_words(rng)
        target = rng.choices("vwxyz", k=max(1, len(source) + rng.randint(-1, 1)))
        nearby = {(f, min(f + rng.randint(0, 1), len(target) - 1)) for f in range(len(source))}
        rows.append((source, target, [link for link in sorted(nearby) if rng.random() < 0.8]))
    counts = LinkCounts.of(AlignedCorpus(*aligned(rows[:40])))
    parts = [AlignedCorpus(*aligned(part)) for part in (rows[:25], rows[25:40])]
    write_index(parts, counts, np.ones(40, np.uint32), folder)
    index = StoredIndex.open(folder)
    memory = _native.Memory(index)
    memory.learn(AlignedPairs.of(*aligned(rows[40:])), [0] * 20)
    return memory, index, rows


def hints_of(memory, words, document=0, **changes):
    settings = replace(HintSettings(), **changes)
    (found,) = memory.consult(
        coded([words]), lines=coded([[]]), documents=[document], settings=settings, threads=1
    )
    return Hints(**found.hint_fields()) if found.hint_fields() else None


def phrases_in(hints):
    words, first = hints.words.split(), 0
    for (start, stop, last, _), values in zip(hints.phrases, hints.phrase_values, strict=True):
        yield start, stop, tuple(words[word] for word in hints.phrase_words[first:last]), values
        first = last


@pytest.mark.parametrize("seed", range(3))
def test_an_exhaustive_search_finds_every_close_pair(tmp_path, seed):
    rng = random.Random(seed)
    memory, _, rows = random_memory(rng, tmp_path)
    memory.hide(3, 6)
    for words in [random_words(rng) for _ in range(10)] + [rows[4][0]]:
        similarities = {n: reference.similarity(words, row[0]) for n, row in enumerate(rows)}
        expected = {n: s for n, s in similarities.items() if s > 0.451 and n not in range(3, 6)}
        found = [
            match
            for match in memory.closest(codes_of(words), EXHAUSTIVE)
            if match.similarity > 0.451
        ]
        assert {match.pair: match.similarity for match in found} == pytest.approx(
            expected, abs=1e-5
        )
        assert [match.similarity for match in found] == sorted(
            (m.similarity for m in found), reverse=True
        )


@pytest.mark.parametrize("phrase", ["a", "b 1", "c A d"])
def test_the_concordance_has_every_pair_latest_first(tmp_path, phrase):
    memory, _, rows = random_memory(random.Random(1), tmp_path)
    expected = [
        n for n, row in enumerate(rows) if f" {phrase} ".lower() in f" {' '.join(row[0])} ".lower()
    ]
    assert [place.pair for place in memory.containing(codes_of(phrase.split()), 99)] == expected[
        ::-1
    ]


@pytest.mark.parametrize("seed", range(3))
def test_hinted_phrases_agree_with_the_links_and_include_the_learnt_ones(tmp_path, seed):
    rng = random.Random(seed)
    memory, _, rows = random_memory(rng, tmp_path)
    for words in (random_words(rng), rows[45][0][:6]):
        offered = {}
        for start, stop, target, _ in phrases_in(
            hints_of(memory, words, samples=999, least_probability=0)
        ):
            offered.setdefault((start, stop), set()).add(target)
        for start in range(len(words)):
            for stop in range(start + 1, min(start + 3, len(words)) + 1):
                by_row = [reference.translations(*row, words[start:stop]) for row in rows]
                assert offered.get((start, stop), set()) <= set().union(*by_row)
                for translations in filter(None, by_row[40:]):
                    assert translations & offered[start, stop]


@pytest.mark.parametrize("seed", range(3))
def test_lexical_weights_come_from_the_links_of_all_parts(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(off_heap, "VALUES_AT_ONCE", 50)
    memory, _, rows = random_memory(random.Random(seed), tmp_path)
    # The first pair is stored, and the second is learnt. Each is long enough to have no rival.
    for part in (rows[:40], rows[40:]):
        source, target, links = max(part, key=lambda row: len(row[2]))
        expected = reference.lexical_weights(source, target, links, rows[:40])
        hints = hints_of(memory, source, least_probability=0)
        whole = 0, len(source), tuple(target)
        (values,) = (row[3] for row in phrases_in(hints) if row[:3] == whole)
        assert values[-2:] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_patches_give_back_any_text(seed):
    rng, pieces = random.Random(seed), ["a", "A", "kato", "ĉ猫", ",", " ", "\n", "\0", "x" * 150]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 30))) for _ in range(200)]
    tokens = [text.lower().replace(",", " , ").split() for text in texts]
    tokens[100:] = reversed(tokens[100:])
    texts[0], tokens[0] = (
        "La kato dormas, kaj la hundo kuras.",
        ["la", "kato", "dormas", ",", "kaj", "la", "hundo", "kuras", "."],
    )
    texts[1] = " ".join(tokens[1])
    for side in (None, Side.of(Text.of(tokens))):
        patches = Ragged(*_native.patches(Vocabulary.of(texts).spellings, side, 0))
        patched = _native.PatchedTexts(patches.values, Packed.of(patches.offsets), side)
        assert [patched.text(row).decode() for row in range(len(texts))] == texts
    assert patches.lengths[:2].tolist() == [10, 0]


@pytest.mark.parametrize("patch", [[0], [0, 0, 2, 65], [3, 2, 0], [255] * 12])
def test_an_impossible_patch_is_reported(patch):
    offsets, side = Packed.of(np.array([0, len(patch)])), Side.of(Text.of([["kato"]]))
    with pytest.raises(UserError, match="impossible value"):
        _native.PatchedTexts(np.array(patch, np.uint8), offsets, side).text(0)


def test_recent_pairs_and_the_current_document_count_more(tmp_path):
    memory, *_ = random_memory(random.Random(1), tmp_path)
    rows = [(["term"], [target], [(0, 0)]) for target in ("old", "new", "elsewhere")]
    memory.learn(AlignedPairs.of(*aligned(rows)), [1, 1, 2])
    counts = {
        target: values[1] for _, _, (target,), values in phrases_in(hints_of(memory, ["term"], 1))
    }
    assert counts["new"] > counts["old"] > counts["elsewhere"] > 0


def test_no_phrase_brings_another_number_or_negation(tmp_path):
    memory, *_ = random_memory(random.Random(1), tmp_path)
    rows = [
        (["go", "on", "not"], ["nicht", "geh", "7"], [(0, 1)]),
        (["is", "offline"], ["ist", "nicht", "erreichbar"], [(0, 0), (1, 2)]),
        (["unset"], ["nicht", "gesetzt"], [(0, 1)]),
    ]
    memory.learn(AlignedPairs.of(*aligned(rows)), [0] * 3)

    def offered(word):
        return {" ".join(row[2]) for row in phrases_in(hints_of(memory, [word]))}

    assert offered("go") == {"geh", "nicht geh"}
    assert offered("offline") == {"erreichbar", "nicht erreichbar"}
    memory.add_negations(is_target=False, words=codes_of(["not"]), are_explicit=True)
    memory.add_negations(is_target=True, words=codes_of(["nicht"]), are_explicit=True)
    assert list(map(offered, ["go", "offline", "unset"])) == [{"geh"}, set(), {"nicht gesetzt"}]


@pytest.mark.parametrize(
    "name",
    [
        "source",
        "source.offsets",
        "target",
        "target.offsets",
        "target_words.offsets",
        "links",
        "links.offsets",
        "postings",
        "postings.offsets",
    ],
)
def test_an_impossible_offset_or_id_is_reported(tmp_path, name):
    *_, rows = random_memory(random.Random(1), tmp_path)
    array = np.load(tmp_path / f"{name}.npy", mmap_mode="r+")
    # The last offset stays as it is, since opening checks it.
    array[1 : -PADDING - 2 if array.dtype == np.uint8 else -1] = np.iinfo(array.dtype).max
    array.flush()
    index = StoredIndex.open(tmp_path)
    memory = _native.Memory(index)
    with pytest.raises(UserError, match=rf"{name}\.npy holds an impossible value"):
        for row in rows:
            hints_of(memory, row[0])


def test_the_aligner_links_new_words_and_new_pairings():
    pairs = [
        ("la kato dormas", "the cat sleeps"),
        ("la hundo kuras", "the dog runs"),
        ("mia kato kuras", "my cat runs"),
    ]
    counts = LinkCounts.of(
        AlignedCorpus(
            *aligned([(s.split(), t.split(), [(0, 0), (1, 1), (2, 2)]) for s, t in pairs * 5])
        )
    )
    source = Text.of(line.split() for line in ["la tigro kuras", "mia kato dormas", "Rex 7", ""])
    target = Text.of(line.split() for line in ["the tiger runs", "my dog sleeps", "7 Rex", "x"])
    assert links_of(counts, source, target).lines() == [
        "0-0 1-1 2-2",
        "0-0 1-1 2-2",
        "0-1 1-0",
        "",
    ]
