"""Making the stored memory of a corpus.

`store_texts` runs while the raw text is at hand, and `build_memory` runs once the pairs that are
trained on have their links.
"""

from collections.abc import Iterator
from itertools import chain, compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from decoder.base.ragged import Array
from decoder.model.config import MEMORY_TYPE, FeatureEntry
from decoder.model.folder import Model
from smt.corpus.parallel_text import AlignedCorpus
from smt.sharding.off_heap import Spool
from smt.text.processing import TextProcessor
from smt.translating.memory.aligned.aligner import links_of
from smt.translating.memory.aligned.link_counts import LinkCounts
from smt.translating.memory.aligned.tokenising import tokenised
from smt.translating.memory.entries import pairs_in
from smt.translating.memory.settings import STARTING_WEIGHTS
from smt.translating.memory.stored.index import StoredIndex, write_index
from smt.translating.memory.stored.texts import (
    INDEX_FOLDER,
    TEXTS_FOLDER,
    StoredTexts,
    write_patched,
    write_texts,
)

if TYPE_CHECKING:  # Translating should not wait for the readers of corpora to load.
    from smt.corpus.formats.pairs import Pairs

_PAIRS_AT_ONCE = 10_000


def store_texts(train: "Pairs", is_trained_on: Array, held_out: "Pairs", folder: Path) -> None:
    untrained = compress(pairs_in(train), ~is_trained_on) if not is_trained_on.all() else ()
    left_out = Spool(pair for pair in untrained if pair.has_both_sides)
    withheld = (pair for pair in pairs_in(held_out) if pair.has_both_sides)
    trained = int(np.count_nonzero(is_trained_on))
    pairs = chain(compress(pairs_in(train), is_trained_on), left_out, withheld)
    write_texts(pairs, trained, trained + len(left_out), folder)


def build_memory(
    texts_folder: Path, aligned_files: tuple[Path, Path, Path], text: TextProcessor, folder: Path
) -> None:
    """`aligned_files` hold the source, the target and the links of the training pairs."""
    texts, trained = StoredTexts.open(texts_folder), AlignedCorpus.read(*aligned_files)
    counts = LinkCounts.of(trained)

    def untrained() -> Iterator[AlignedCorpus]:
        for first in range(texts.trained, len(texts), _PAIRS_AT_ONCE):
            numbers = range(first, min(first + _PAIRS_AT_ONCE, len(texts)))
            source, target = tokenised(text, [texts[number] for number in numbers])
            yield AlignedCorpus(source, target, links_of(counts, source, target))

    write_index(chain(trained.parts(), untrained()), counts, texts.repeats, folder / INDEX_FOLDER)
    tokens = StoredIndex.open(folder / INDEX_FOLDER).pairs
    write_patched(texts_folder, tokens, folder / TEXTS_FOLDER)


def attach_memory(model: Model, folder: Path) -> None:
    entry = FeatureEntry(type=MEMORY_TYPE, weights=list(STARTING_WEIGHTS))
    model.add_feature(MEMORY_TYPE, entry, folder)
