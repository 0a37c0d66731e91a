"""Building a proposer's folder from aligned spellings."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from decoder.base.ragged import Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.files.scratch import scratch_folder
from decoder.model.config import ModelConfig, SearchSettings
from decoder.model.folder import Model
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.extraction.extracting import PhraseSettings, write_untuned
from smt.lm import kneser_ney
from smt.normalising.unseen import proposing
from smt.normalising.unseen.proposing import LONGEST_WORD, bounded
from smt.normalising.unseen.word_counts import WordCounts
from smt.sharding.workers import workers_for
from smt.submodels.adding import describe_ngrams, join

_PHRASES = PhraseSettings(smoothing="kneser-ney", reordering="none", storage="exact")
_TABLE_LM_ORDER, _LIST_LM_ORDER, _EDIT_LM_ORDER = 7, 8, 6
_SEARCH = SearchSettings(beam=30, distortion_limit=0)
# The search only has to get the right spelling onto the list, which the ranker then sorts. These
# weights therefore serve every language. The distortion of a monotone search is 0, but its weight
# widens the margins of pruning, which would otherwise leave two or three candidates.
_WEIGHTS = {
    "phrase_table": [0.35, 0.03, 0.12, -0.03],
    "distortion": [2.0],
    "word_penalty": [-0.03],
    "phrase_penalty": [0.05],
    "lm": [0.18],
    "word_list": [0.19],
}
_WORD_LIST_LM = "lm"


class AlignedSpelling(NamedTuple):
    old: str
    modern: str
    tokens: int  # How often the tables have the pair.
    outputs: list[str]  # What each character of the bounded old word becomes.


def estimate_lm(text: Text, order: int, runtime: Runtime, folder: Path) -> None:
    with workers_for(runtime, 0) as workers, _without_warnings(kneser_ney.logger):
        kneser_ney.Estimate(text, [0] * order, workers).write(folder, exact=True)


@contextmanager
def _without_warnings(logger: logging.Logger) -> Iterator[None]:
    """An alphabet is too small to estimate discounts from, and the user can do nothing about it."""
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def store_word_list(listed: Mapping[str, int], runtime: Runtime, folder: Path) -> None:
    """Write what every proposer takes from the word list, which may be empty."""
    folder.mkdir()
    WordCounts.of(listed).save(folder / proposing.LISTED)
    if words := sorted(word for word in listed if len(word) <= LONGEST_WORD):
        estimate_lm(Text.of(map(bounded, words)), _LIST_LM_ORDER, runtime, folder / _WORD_LIST_LM)
        describe_ngrams(folder / _WORD_LIST_LM)


def build_proposer(
    spellings: Sequence[AlignedSpelling], word_list: Path, runtime: Runtime, folder: Path
) -> None:
    """Each distinct pair counts once, since unseen words behave as rare words do."""
    characters = folder / proposing.CHARACTERS
    characters.mkdir(parents=True)
    write_untuned(_corpus_of(spellings), _PHRASES, characters, runtime)
    tokens, old_spellings = Counter[str](), Counter(pair.modern for pair in spellings)
    for pair in spellings:
        tokens[pair.modern] += pair.tokens
    WordCounts.of(tokens).save(folder / proposing.TOKENS)
    WordCounts.of(old_spellings).save(folder / proposing.SPELLINGS)
    WordCounts.open(word_list / proposing.LISTED).save(folder / proposing.LISTED)

    model = Model(characters)
    with scratch_folder(runtime.temp_dir) as lm:
        estimate_lm(Text.of(map(bounded, tokens)), _TABLE_LM_ORDER, runtime, lm)
        describe_ngrams(lm)
        join(model, lm)
    if (word_list / _WORD_LIST_LM).is_dir():
        join(model, word_list / _WORD_LIST_LM, "word_list")
    model.update(_with_search_settings)

    edits = [list(map(str.__add__, bounded(pair.old), pair.outputs)) for pair in spellings]
    estimate_lm(Text.of(edits), _EDIT_LM_ORDER, runtime, folder / proposing.FORWARD_EDITS)
    backward = Text.of(sequence[::-1] for sequence in edits)
    estimate_lm(backward, _EDIT_LM_ORDER, runtime, folder / proposing.BACKWARD_EDITS)


def _with_search_settings(config: ModelConfig) -> ModelConfig:
    entries = config.features.items()
    features = {name: entry.changed(weights=_WEIGHTS.get(name)) for name, entry in entries}
    return config.changed(features=features, search=_SEARCH)


def _corpus_of(spellings: Sequence[AlignedSpelling]) -> AlignedCorpus:
    links = [list(_links_of(pair.outputs)) for pair in spellings]
    return AlignedCorpus(
        Text.of(bounded(pair.old) for pair in spellings),
        Text.of(bounded(pair.modern) for pair in spellings),
        Links(*(Ragged.of([link[side] for link in row] for row in links) for side in (0, 1))),
    )


def _links_of(outputs: Sequence[str]) -> Iterator[tuple[int, int]]:
    written = 0
    for position, output in enumerate(outputs):
        yield from ((position, written + place) for place in range(len(output)))
        written += len(output)
