"""Counts of the content words that a phrase pair drops and adds.

Every word is a content word unless it is frequent and has no steady translation. A phrase pair
drops a content word of its source if no word of its target is a plausible translation of that word.
It adds a content word of its target in the same way.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.settings import Settings
from decoder.files.stored_arrays import ArrayFormat, StoredArrays
from decoder.model.config import CONTENT_WORDS_TYPE
from smt.submodels.description import SubModel
from smt.submodels.jobs import TrainingJob, aligned_corpus
from smt.submodels.meaning.word_pairs import LinkCounts, WordIds, lack_a_partner

# A function word makes up at least this share of the text, and has no steady translation.
_LEAST_FUNCTION_SHARE = 0.001
# A translation is steady if it has this share of a word's occurrences. Most function words are
# short, so a short word must meet a stricter standard.
_STEADY_SHARE, _STEADY_SHARE_IF_SHORT, _SHORT = 0.25, 0.85, 3
# A translation is plausible if its links make up this share of the occurrences of either word.
_LEAST_PLAUSIBLE_SHARE = 0.1
_STARTING_WEIGHT = 0.02
_SIDES = ("source", "target")


class Trainer:
    """Counts of the content words that a phrase pair drops and adds."""

    needs = ("source", "target", "links")

    class Options(Settings):
        pass

    def train(self, job: TrainingJob, options: Options) -> SubModel:
        corpus = aligned_corpus(job)
        links, texts = LinkCounts.of(corpus), (corpus.source, corpus.target)
        by_side = links, links.turned()
        is_content = list(map(_content_words, texts, by_side))
        arrays: dict[str, Array | Ragged | Vocabulary] = {}
        for side, name in enumerate(_SIDES):
            arrays[f"{name}_words"] = Vocabulary.of(texts[side].words)
            arrays[f"{name}_is_content"] = is_content[side]
            arrays[f"{name}_translations"] = _plausible(
                by_side[side], texts[side], texts[1 - side], is_content[1 - side]
            )
        _FORMAT.save(job.folder, arrays)
        return SubModel(type=CONTENT_WORDS_TYPE, weights=[_STARTING_WEIGHT] * 2)


def _content_words(text: Text, links: LinkCounts) -> Array:
    frequencies = text.frequencies()
    commonest = np.zeros(len(frequencies))
    np.maximum.at(commonest, links.word, links.count)
    letters = np.array([sum(map(str.isalnum, word)) for word in text.words])
    needed = np.where(letters <= _SHORT, _STEADY_SHARE_IF_SHORT, _STEADY_SHARE)
    is_rare = frequencies < _LEAST_FUNCTION_SHARE * frequencies.sum()
    is_content: Array = (letters > 0) & (is_rare | (commonest >= needed * frequencies))
    return is_content


def _plausible(links: LinkCounts, text: Text, other: Text, other_is_content: Array) -> Array:
    """The keys of the pairs in which the partner plausibly translates the word.

    A function word counts only if it is the word's usual translation, since a rare word is often
    linked to a function word by mistake.
    """
    of_word = links.count / text.frequencies()[links.word]
    of_partner = links.count / other.frequencies()[links.partner]
    is_plausible = np.where(
        other_is_content[links.partner],
        np.maximum(of_word, of_partner) >= _LEAST_PLAUSIBLE_SHARE,
        (of_word >= 0.5) & (links.count > 2),
    )
    keys: Array = links.keys[is_plausible]
    return keys


class _Side(NamedTuple):
    ids: WordIds
    is_content: Array  # By word, and last for an unknown word.
    translations: Array

    def untranslated(self, phrases: Ragged, others: Ragged) -> Array:
        return lack_a_partner(
            phrases, self.is_content.take(phrases.values), others, self.translations
        )


class Feature:
    """The two scores are minus the number of content words dropped, and minus the number added."""

    score_count = 2
    scores_in_bulk = True

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        self._source, self._target = _FORMAT.open(folder)

    def score_pairs(self, source: Text, target: Text) -> Array:
        sources = self._source.ids.of(source)
        targets = self._target.ids.of(target)
        dropped = self._source.untranslated(sources, targets)
        added = self._target.untranslated(targets, sources)
        return (-np.column_stack([dropped, added])).astype(np.float32)


def _read_version_1(stored: StoredArrays) -> list[_Side]:
    return [
        _Side(
            WordIds(stored.vocabulary(f"{name}_words")),
            np.append(stored.array(f"{name}_is_content", np.bool_, (None,)), False),
            stored.array(f"{name}_translations", np.int64, (None,)),
        )
        for name in _SIDES
    ]


_FORMAT = ArrayFormat("content words", {1: _read_version_1})
