"""Cutting the input into batches that are large enough to be fast and small enough to fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from decoder.base.limits import check_forced_length, check_lengths
from decoder.features.feature_set import FeatureSet
from decoder.model.config import SearchSettings
from decoder.search.terms import Sentence, as_sentence

BATCH_WORDS = 20_000
_FORCED_BATCH_SENTENCES = 500
# Plugins keep a state for every hypothesis of a batch, so their batches are limited by hypotheses.
_PLUGIN_BATCH_HYPOTHESES = 100_000
_BEAMS_PER_CHART_WORD = 5


def words_per_batch(features: FeatureSet, settings: SearchSettings, nbest: int) -> int:
    words = BATCH_WORDS // max(1, nbest // 25)
    if features.search_calls_python:
        # Where the stack search has one stack for a word, a chart has several cells.
        beams_per_word = _BEAMS_PER_CHART_WORD if settings.algorithm == "chart" else 1
        return min(words, _PLUGIN_BATCH_HYPOTHESES // (beams_per_word * (settings.beam or 1000)))
    # A plugin has `keep` if its states are large enough to be worth freeing.
    if any(hasattr(plugin, "keep") for plugin in features.replayed.values()):
        return min(words, 2 * _PLUGIN_BATCH_HYPOTHESES // settings.rescore)
    return words


def in_batches(
    sentences: Iterable[Sequence[str] | Sentence],
    batch_words: int,
    max_words: int,
    fewest_sentences: int = 1,
) -> Iterator[list[Sentence]]:
    """Runs of consecutive sentences. A sentence of more than `max_words` words is refused."""
    batch: list[Sentence] = []
    words = 0
    for line, sentence in enumerate(map(as_sentence, sentences), 1):
        check_lengths([sentence.words], first_line=line, limit=max_words)
        batch.append(sentence)
        words += len(sentence.words) + 1
        if words >= batch_words and len(batch) >= fewest_sentences:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def in_forced_batches(
    sentences: Iterable[Sequence[str] | Sentence],
    translations: Iterable[Sequence[str]],
    max_words: int,
) -> Iterator[list[Sentence]]:
    """Runs of sentences with their given translations. All lengths are checked before the first."""
    forced = []
    pairs = zip(map(as_sentence, sentences), translations, strict=True)
    for line, (sentence, translation) in enumerate(pairs, 1):
        check_forced_length(line, max(len(sentence.words), len(translation)), max_words)
        forced.append(replace(sentence, given_translation=translation))
    for first in range(0, len(forced), _FORCED_BATCH_SENTENCES):
        yield forced[first : first + _FORCED_BATCH_SENTENCES]
