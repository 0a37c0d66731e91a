"""Building a normaliser, which is an ordinary model of words that never reorders.

Its phrase table holds the known words, its LM judges their context, and the feature `spelling`
guesses the other words.
"""

from collections import Counter
from itertools import groupby, product
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from decoder.base.ragged import Ragged, offsets_of
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.scratch import scratch_folder
from decoder.model.config import (
    CONFIG_FILE,
    NGRAM_TYPE,
    FeatureEntry,
    Languages,
    ModelConfig,
    SearchSettings,
    TextSettings,
)
from decoder.model.folder import Model, writing_model
from decoder.model.table_writer import write_table
from decoder.model.tables.part import EntryCounts, EntryLinks, TablePart
from smt.corpus.preparing import TEXT_FOLDER
from smt.extraction.extracting import TABLE_FOLDER
from smt.normalising.feature import FEATURE_NAME, KNOWN, WORD_LM
from smt.normalising.tables import SpellingData
from smt.normalising.unseen.building import estimate_lm
from smt.normalising.unseen.training import train_unseen
from smt.normalising.unseen.word_counts import WordCounts
from smt.submodels.adding import LM_NAME

_WORD_LM_ORDER = 3
# The most that is added to a count, to decide between spellings that are equally common.
_TIE_BREAK = 0.3


def weights_for(context: float) -> dict[str, list[float]]:
    """`context` is the weight of the word LM. The penalty prefers joined words to their parts."""
    return {
        "phrase_table": [1.0],
        "phrase_penalty": [-1.0],
        "unknown_word": [0.0],
        LM_NAME: [context],
        FEATURE_NAME: [1.0, 0.0 - context],
    }


def build_normaliser(
    data: SpellingData, languages: Languages, context: float, runtime: Runtime, output: Path
) -> None:
    weights = weights_for(context)
    with writing_model(output) as folder, scratch_folder(runtime.temp_dir) as spelling:
        train_unseen(data.pairs, data.listed, runtime, spelling)
        WordCounts.of(Counter(old for old, _ in data.pairs)).save(spelling / KNOWN)
        estimate_lm(Text.of(data.modern_lines), _WORD_LM_ORDER, runtime, spelling / WORD_LM)
        _write_known_words(data, folder / TABLE_FOLDER)
        (folder / TEXT_FOLDER).mkdir()
        data.old_habits.save(folder / TEXT_FOLDER / "source.json")
        data.modern_habits.save(folder / TEXT_FOLDER / "target.json")
        paths = {"phrase_table": TABLE_FOLDER, "phrase_penalty": None, "unknown_word": None}
        ModelConfig(
            languages=languages,
            text=TextSettings(tokenizer="spellings", path=TEXT_FOLDER, protect="markup"),
            features={
                name: FeatureEntry(type=name, weights=weights[name], path=path)
                for name, path in paths.items()
            },
            search=SearchSettings(distortion_limit=0),
        ).save(folder / CONFIG_FILE)
        model = Model(folder)
        lm = FeatureEntry(type=NGRAM_TYPE, weights=weights[LM_NAME])
        model.add_feature(LM_NAME, lm, spelling / WORD_LM)
        guesser = FeatureEntry(type=FEATURE_NAME, weights=weights[FEATURE_NAME])
        model.add_feature(FEATURE_NAME, guesser, spelling)


def _write_known_words(data: SpellingData, folder: Path) -> None:
    """The table's only score is the relative frequency p(modern | old)."""
    pairs = sorted(data.pairs, key=lambda pair: (pair[0].split(), pair[1].split()))
    olds, moderns = Counter[str](), Counter[str]()
    for (old, modern), count in data.pairs.items():
        olds[old] += count
        moderns[modern] += count

    def smoothed_count(old: str, modern: str) -> float:
        merit = (modern in data.listed) + Levenshtein.normalized_similarity(old, modern)
        return data.pairs[old, modern] + _TIE_BREAK * merit / 2

    groups = [list(group) for _, group in groupby(pairs, lambda pair: pair[0])]
    smoothed = np.array([smoothed_count(*pair) for pair in pairs])
    counts = Ragged(smoothed, offsets_of(list(map(len, groups))))
    scores = np.log(counts.values / counts.sums()[counts.rows]).astype(np.float32)
    sources = Text.of(group[0][0].split() for group in groups)
    targets = Text.of(modern.split() for _, modern in pairs)
    shapes = [(len(old.split()), len(modern.split())) for old, modern in pairs]
    patterns = {shape: number for number, shape in enumerate(sorted(set(shapes)))}
    links = ([end for link in product(*map(range, shape)) for end in link] for shape in patterns)
    frequencies = [(moderns[modern], olds[old], data.pairs[old, modern]) for old, modern in pairs]
    part = TablePart(
        sources=sources.ids,
        entries_per_source=counts.lengths,
        targets=targets.ids,
        scores=scores[:, None],
        reordering=np.empty((len(pairs), 0), np.float32),
        counts=EntryCounts(*np.array(frequencies, np.float32).T.copy()),
        links=EntryLinks(
            Ragged.of(links, np.uint8), np.array(list(map(patterns.__getitem__, shapes)), np.int32)
        ),
    )
    write_table(
        folder,
        [part],
        source_vocabulary=Vocabulary.of(sources.words),
        target_vocabulary=Vocabulary.of(targets.words),
        score_count=1,
        reordering_model=None,
    )
