"""Adding the phrases of a few source-target pairs to a table that was made through a pivot."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.files.scratch import scratch_folder
from decoder.model.phrase_table import PhraseTable
from decoder.model.tables.part import DIRECT_PHRASE, INVERSE_PHRASE
from smt.alignment.word_aligner import WordAligner
from smt.corpus.formats.pairs import Pairs
from smt.corpus.parallel_text import AlignedCorpus, only_usable
from smt.extraction.extracting import PhraseSettings, write_untuned
from smt.phrase_tables.mixing.interpolating import interpolate
from smt.text.processing import TextProcessor

_LEAST_WORD_PAIR_SCORE = np.log(0.05)


def add_direct_pairs(
    pivoted: Path,
    pairs: Pairs,
    text: TextProcessor,
    runtime: Runtime,
    output: Path,
) -> None:
    table = PhraseTable.open(pivoted)
    tokens = list(map(text.split_pair, *pairs.sides[:2]))
    source, target = only_usable(*(Text.of(pair[side] for pair in tokens) for side in (0, 1)))
    # A few pairs align badly by themselves, so the aligner also gets the table's word pairs.
    lexicon = list(_word_pairs(table, set(source.words), set(target.words)))
    sides = (
        [*side.sentences(), *(pair[i] for pair in lexicon)]
        for i, side in enumerate((source, target))
    )
    aligner = WordAligner.train(*sides, threads=runtime.threads, seed=runtime.seed)
    corpus = AlignedCorpus(source.compact(), target.compact(), aligner.align(source, target).links)
    model = table.reordering_model
    reordering = f"{model.unit}-{model.orientations}" if model else "none"
    with scratch_folder(runtime.temp_dir) as scratch:
        settings = PhraseSettings().changed(reordering=reordering)
        direct = write_untuned(corpus, settings, scratch, runtime)
        interpolate(table, direct, output)


def _word_pairs(
    table: PhraseTable, sources: set[str], targets: set[str]
) -> Iterator[tuple[list[str], list[str]]]:
    """The likely translations of single words, among the given words."""
    entries = np.flatnonzero(table.source_lengths() == 1)
    scores = table.phrase_scores(entries)[:, [INVERSE_PHRASE, DIRECT_PHRASE]].sum(axis=1)
    entries = entries[scores > _LEAST_WORD_PAIR_SCORE]
    words = table.source_text().take(table.source_of(entries)).sentences()
    for source, target in zip(words, table.target_text(entries).sentences(), strict=True):
        if source[0] in sources and targets.issuperset(target):
            yield source, target
