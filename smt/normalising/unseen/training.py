"""Training the model of unseen words.

The ranker must learn from mistakes that the proposer makes on words it has never seen. Each rare
word is therefore proposed by a system that was built without the word's fold.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.files.scratch import scratch_folder
from smt.display.progress_bars import tracked
from smt.normalising.unseen.building import AlignedSpelling, build_proposer, store_word_list
from smt.normalising.unseen.edits import align_characters, can_align
from smt.normalising.unseen.fitting import fit_ranker
from smt.normalising.unseen.proposing import Proposer, bounded, is_respelt
from smt.normalising.unseen.ranking import RANKER, Features

_FOLDS = 6
_RARE_COUNT = 3  # A word that the tables have at most this often stands in for an unseen word.
_MOST_RARE_WORDS = 20_000


def train_unseen(
    pairs: Mapping[tuple[str, str], int], listed: Mapping[str, int], runtime: Runtime, folder: Path
) -> None:
    """`pairs` counts old and modern words, and `listed` counts the words of the word list."""
    usable = [pair for pair in sorted(pairs) if is_respelt(pair[0])]
    usable = [pair for pair in usable if can_align(*pair)]
    right = defaultdict[str, Counter[str]](Counter)
    for old, modern in usable:
        right[old][modern] = pairs[old, modern]
    if len(right) < _FOLDS:
        raise UserError(
            f"the tables have {len(right)} distinct old words, too few to learn spellings from; "
            f"give at least {_FOLDS}"
        )
    outputs = align_characters([(bounded(old), bounded(modern)) for old, modern in usable])
    spellings = [
        AlignedSpelling(*pair, pairs[pair], row) for pair, row in zip(usable, outputs, strict=True)
    ]
    with scratch_folder(runtime.temp_dir) as scratch:
        store_word_list(listed, runtime, word_list := scratch / "word-list")
        build_proposer(spellings, word_list, runtime, folder)
        lists = list(_held_out_lists(spellings, right, word_list, runtime))
    features = Features.joined([features for features, _ in lists])
    counts = np.concatenate([counts for _, counts in lists])
    fit_ranker(features, counts, Proposer(folder, runtime).starting_weights).save(folder / RANKER)


def _held_out_lists(
    spellings: Sequence[AlignedSpelling],
    right: Mapping[str, Counter[str]],
    word_list: Path,
    runtime: Runtime,
) -> Iterator[tuple[Features, Array]]:
    """The features of candidates, and how often the tables have each candidate for its word."""
    words = list(right)
    shuffled = [words[i] for i in np.random.default_rng(runtime.seed).permutation(len(words))]
    for number in tracked("Normalising held-out words", range(_FOLDS), _FOLDS):
        fold = shuffled[number::_FOLDS]
        rare = [word for word in fold if right[word].total() <= _RARE_COUNT] or fold
        held_out = set(fold)
        with scratch_folder(runtime.temp_dir) as scratch:
            rest = [pair for pair in spellings if pair.old not in held_out]
            build_proposer(rest, word_list, runtime, scratch)
            for found in Proposer(scratch, runtime).propose(rare[: _MOST_RARE_WORDS // _FOLDS]):
                rows = zip(found.word.tolist(), found.spellings, strict=True)
                counts = [right[found.words[word]][spelling] for word, spelling in rows]
                yield Features.of(found), np.array(counts, float)
