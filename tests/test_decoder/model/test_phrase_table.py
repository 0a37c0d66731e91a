import random

import numpy as np
import pytest

from decoder.base.ragged import Ragged
from decoder.base.vocabulary import Vocabulary
from decoder.files.fingerprint import fingerprint
from decoder.model.phrase_table import PhraseTable
from decoder.model.reordering import ReorderingModel
from decoder.model.table_writer import write_table
from decoder.model.tables.part import SCORE_STEP, EntryCounts, EntryLinks, TablePart

# Some codes of so many words take two bytes.
WORDS = [f"w{number:03}" for number in range(300)]
PATTERNS = Ragged.of([[0, 0], [], [0, 0, 0, 0]], np.uint8)


def random_part(seed, score_count=4):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)

    def phrase():
        length = rng.choice([1, 2, 3, 4, 9, 40])
        return tuple(rng.randrange(300 if rng.random() < 0.2 else 2) for _ in range(length))

    sources = sorted({phrase() for _ in range(600)})
    entries_per_source = numbers.choice([1, 1, 2, 40], len(sources))
    count = entries_per_source.sum()
    # Scores on the steps and between them, above zero, and far below it.
    choices = np.float32([0, -0.125, -17.5, -100, 1, -1e20, *-numbers.random(400)])
    return TablePart(
        sources=Ragged.of(sources),
        entries_per_source=entries_per_source,
        targets=Ragged.of(phrase() for _ in range(count)),
        scores=choices[numbers.zipf(1.2, (count, score_count)) % len(choices)],
        reordering=numbers.choice(choices[:3], (count, 6)),
        counts=EntryCounts(*numbers.integers(9, size=(3, count)).astype(np.float32)),
        links=EntryLinks(PATTERNS, numbers.integers(3, size=count, dtype=np.int32)),
    )


def written(folder, parts):
    write_table(
        folder,
        parts,
        source_vocabulary=Vocabulary.of(WORDS),
        target_vocabulary=Vocabulary.of(WORDS),
        score_count=parts[0].scores.shape[1],
        reordering_model=ReorderingModel(),
    )
    return PhraseTable.open(folder)


@pytest.mark.parametrize("score_count", [1, 4, 6])
def test_the_accessors_give_back_exactly_what_was_written(tmp_path, score_count):
    part = random_part(score_count, score_count)
    table = written(tmp_path, [part])
    table.verify()
    entries = np.random.default_rng(0).permutation(len(table))
    assert table.source_text().ids.tolist() == part.sources.tolist()
    assert table.target_text(entries).ids.tolist() == part.targets.take(entries).tolist()
    assert np.array_equal(table.source_of(entries), part.phrase_of_entry[entries])
    assert np.array_equal(table.phrase_scores(entries), part.scores[entries])
    assert np.array_equal(table.reordering_scores(entries), part.reordering[entries])
    assert np.array_equal(table.entry_counts(), part.counts)
    for entry in entries[:30]:
        assert table.links(entry) == [(0, 0)] * (len(PATTERNS[part.links.of_entry[entry]]) // 2)


@pytest.mark.parametrize("seed", range(3))
def test_looking_up_finds_the_phrases_and_nothing_else(tmp_path, seed):
    part = random_part(seed)
    table, sources = written(tmp_path, [part]), part.sources.tolist()
    known = dict(
        zip(
            map(tuple, sources),
            table.grouped_by_source(np.arange(len(table))).tolist(),
            strict=True,
        )
    )
    for source in sources:
        for ids in (source, source[:-1], [*source, 0], [*source[:-1], 299]):
            found = table.look_up([WORDS[word] for word in ids])
            assert list(found) == known.get(tuple(ids), [])
    assert not table.look_up([WORDS[0], "new"])


def test_the_bytes_do_not_depend_on_where_the_parts_are_cut(tmp_path):
    part = random_part(0)
    stretch = np.digitize(part.phrase_of_entry, [1, 1, 17, 32, 200])
    pieces = [part.take(np.flatnonzero(stretch == number)) for number in range(6)]
    written(tmp_path / "whole", [part])
    written(tmp_path / "pieces", pieces)
    assert fingerprint(tmp_path / "whole") == fingerprint(tmp_path / "pieces")


def test_rounding_spares_the_probabilities_and_saves_room(tmp_path):
    part = random_part(0)
    scores = written(tmp_path / "rounded", [part.rounded()]).phrase_scores()
    written(tmp_path / "exact", [part])
    assert np.array_equal(scores[:, ::2], part.scores[:, ::2])
    assert 0 < np.abs(scores - part.scores).max() <= SCORE_STEP / 2
    rounded, exact = (
        (tmp_path / name / "entries.npy").stat().st_size for name in ("rounded", "exact")
    )
    assert rounded < exact - len(scores)
