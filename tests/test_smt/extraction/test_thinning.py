import random
from collections import Counter

import numpy as np
import pytest

import smt
from decoder.files.atomic import write_lines
from decoder.files.fingerprint import fingerprint
from decoder.model.phrase_table import PhraseTable
from decoder.model.tables.part import SCORE_STEP
from smt.extraction.thinning import KINDS, Thinning


def write_corpus(folder, repeated=0):
    """Word for word, with a fifth of the links missing."""
    rng, pairs = random.Random(1), []
    for _ in range(300):
        words = rng.choices(range(200), [1 / rank for rank in range(1, 201)], k=rng.randint(3, 9))
        links = [f"{at}-{at}" for at in range(len(words)) if rng.random() < 0.8]
        pairs.append(([f"f{word}" for word in words], [f"e{word}" for word in words], links))
    files = [folder / name for name in ("f", "e", "links")]
    for path, lines in zip(files, zip(*pairs, *pairs[:repeated], strict=True), strict=True):
        write_lines(path, map(" ".join, lines))
    return files


def extracted(files, storage, **settings):
    folder = files[0].parent / storage
    smt.extract(*files, folder, storage=storage, **settings)
    table = PhraseTable.open(folder / "phrases")
    sources = table.source_text().take(table.source_of(np.arange(len(table)))).sentences()
    rows = zip(table.phrase_scores(), table.reordering_scores(), *table.entry_counts(), strict=True)
    return {
        (tuple(source), tuple(target)): (table.links(entry), *row)
        for entry, (source, target, row) in enumerate(
            zip(sources, table.target_text().sentences(), rows, strict=True)
        )
    }


def kind_of(pair, links):
    is_loose = (
        not {0, len(phrase) - 1} <= set(ends)
        for phrase, ends in zip(pair, zip(*links, strict=True), strict=True)
    )
    return len(pair[0]), *is_loose


@pytest.mark.parametrize("smoothing", ["good-turing", "kneser-ney"])
def test_a_compact_table_lacks_only_the_chance_variants(tmp_path, smoothing):
    files = write_corpus(tmp_path)
    exact, compact = (extracted(files, way, smoothing=smoothing) for way in ("exact", "compact"))
    seen = Counter((kind_of(pair, row[0]), row[-1]) for pair, row in exact.items())
    for pair, (links, scores, reordering, *counts) in exact.items():
        kind, (_, source_count, count) = kind_of(pair, links), counts
        is_needless = 2 * seen[kind, 2] < 0.06 * seen[kind, 1] or source_count > 100
        assert (pair not in compact) == (count == 1 and any(kind[1:]) and is_needless)
        if pair in compact:
            kept_links, kept_scores, kept_reordering, *kept_counts = compact[pair]
            assert (kept_links, kept_counts) == (links, counts)
            assert [*kept_scores[::2], *kept_reordering] == [*scores[::2], *reordering]
            assert kept_scores == pytest.approx(scores, abs=SCORE_STEP / 2)
    assert 0.3 * len(exact) < len(compact) < 0.7 * len(exact)


def test_a_repetitive_corpus_keeps_its_long_pairs(tmp_path):
    files = write_corpus(tmp_path, repeated=60)
    exact, compact = (extracted(files, storage) for storage in ("exact", "compact"))
    assert {pair for pair in exact if len(pair[0]) > 2} <= compact.keys()


def test_a_small_corpus_is_stored_exactly_by_default(tmp_path):
    files = write_corpus(tmp_path)
    for storage in ("auto", "exact"):
        smt.extract(*files, tmp_path / storage, storage=storage)
    assert fingerprint(tmp_path / "auto") == fingerprint(tmp_path / "exact")


def test_a_negligible_share_of_a_source_phrase_is_left_out_unless_counts_are_unknown():
    thinning = Thinning(np.zeros(KINDS, bool))
    kept = thinning.keeps(np.array([4, 4, 4]), np.array([2, 4, 0]), np.array([30_000] * 3))
    assert kept.tolist() == [False, True, True]


def test_converting_an_exact_table_gives_the_table_that_is_extracted_as_compact(tmp_path):
    files = write_corpus(tmp_path)
    for storage in ("exact", "compact"):
        smt.extract(*files, tmp_path / storage, storage=storage)
    smt.convert(tmp_path / "exact", tmp_path / "converted", storage="compact")
    assert fingerprint(tmp_path / "converted/phrases") == fingerprint(tmp_path / "compact/phrases")
