"""A penalty that rules out the phrase pairs that drop or add a negation."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text, Vocabulary
from decoder.files.settings import Settings
from decoder.files.stored_arrays import ArrayFormat, StoredArrays
from decoder.model.config import NEGATION_TYPE
from decoder.model.phrase_table import LOWEST_SCORE
from smt.submodels.description import SubModel
from smt.submodels.jobs import TrainingJob, aligned_corpus
from smt.submodels.meaning.negation_learning import Negations, Role, bigrams_around, learn_negations
from smt.submodels.meaning.negation_lists import NegationList
from smt.submodels.meaning.word_pairs import (
    WordIds,
    count_by_row,
    is_among,
    lack_a_partner,
)

logger = logging.getLogger(__name__)

_SIDES = ("source", "target")
_WORDS_SHOWN = 8


def _as_items(value: Any) -> Any:
    """Accept a list also as one string. YAML reads a bare `no` as False, which is undone here."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    if isinstance(value, list):
        return ["no" if item is False else item for item in value]
    return ["no"] if value is False else value


ListItems = Annotated[list[str] | None, BeforeValidator(_as_items)]


class NegationOptions(Settings):
    source_language: str | None = Field(default=None, description="A code such as en.")
    target_language: str | None = Field(default=None, description="A code such as de.")
    source_negations: ListItems = Field(
        default=None, description="Replaces the source language's list, as in 'not no never un-'."
    )
    target_negations: ListItems = Field(
        default=None, description="Replaces the target language's list."
    )

    @property
    def lists(self) -> list[NegationList]:
        given = (
            (self.source_negations, self.source_language),
            (self.target_negations, self.target_language),
        )
        return [
            NegationList.of_language(language) if items is None else NegationList.of(items)
            for items, language in given
        ]

    @property
    def has_a_list(self) -> bool:
        return any(listed.words for listed in self.lists)


class Trainer:
    """A penalty that rules out the phrase pairs that drop or add a negation."""

    needs = ("source", "target", "links")
    Options = NegationOptions

    def train(self, job: TrainingJob, options: NegationOptions) -> SubModel:
        if not options.has_a_list:
            raise UserError(
                "learning the negations needs a few of one language; give --source-language and "
                "--target-language, or a list such as --source-negations 'not no never'"
            )
        corpus, arrays = aligned_corpus(job), dict[str, Array | Ragged | Vocabulary]()
        learnt = learn_negations(corpus, *options.lists)
        for name, text, negations in zip(
            _SIDES, (corpus.source, corpus.target), learnt, strict=True
        ):
            arrays[f"{name}_words"] = Vocabulary.of(text.words)
            arrays |= {f"{name}_{field}": array for field, array in vars(negations).items()}
            _log_commonest(name, text, negations.roles)
        _FORMAT.save(job.folder, arrays)
        return SubModel(type=NEGATION_TYPE, weights=[1.0])


def _log_commonest(side: str, text: Text, roles: Array) -> None:
    words = np.flatnonzero(roles)
    commonest = words[np.argsort(-text.frequencies()[words], kind="stable")[:_WORDS_SHOWN]]
    shown = " ".join(text.words[word] for word in commonest)
    logger.info("Negations in the %s: %s%s", side, f"{len(words):,}", shown and f", led by {shown}")


class _Phrases(NamedTuple):
    """One side of some phrase pairs, with the number of words of each role in each phrase."""

    ids: Ragged
    roles: Array  # By token.
    carriers: Array
    explicit: Array
    implicit: Array
    optional: Array


@dataclass(frozen=True, eq=False)
class _Side:
    vocabulary: Vocabulary
    negations: Negations

    @cached_property
    def ids(self) -> WordIds:
        return WordIds(self.vocabulary)

    def read(self, text: Text) -> _Phrases:
        ids = self.ids.of(text)
        roles = np.append(self.negations.roles, np.int8(Role.NONE)).take(ids.values)
        first, bigrams = bigrams_around(ids, roles != Role.NONE)
        first = first[is_among(bigrams, self.negations.idioms)]
        in_idiom = np.concatenate([first, first + 1])
        roles[in_idiom] = np.where(roles[in_idiom] == Role.EXPLICIT, Role.OPTIONAL, Role.NONE)
        counts = (
            count_by_row(ids, roles == role)
            for role in (Role.EXPLICIT, Role.IMPLICIT, Role.OPTIONAL)
        )
        return _Phrases(ids, roles, self.negations.carriers, *counts)


def _loses_a_negation(phrases: _Phrases, others: _Phrases) -> Array:
    """For each pair, whether `others` lacks a negation that `phrases` has.

    Explicit negations are not counted against each other, since many languages use two where others
    use one. An implicit negation can stand for an explicit one only if it is not needed for another
    implicit one: "cannot be deactivated" is not "kann deaktiviert werden".
    """
    is_negated = others.explicit + others.optional > 0
    loses_explicit = (phrases.explicit > 0) & ~is_negated & (others.implicit <= phrases.implicit)
    uncarried = lack_a_partner(
        phrases.ids, phrases.roles == Role.IMPLICIT, others.ids, phrases.carriers
    )
    spare = np.maximum(others.explicit + others.optional - phrases.explicit, 0)
    loses: Array = loses_explicit | ((uncarried > 0) & (others.implicit + spare == 0))
    return loses


class Feature:
    """Scores a pair 0 if both sides agree in negation, and otherwise as low as an unknown word."""

    score_count = 1
    scores_in_bulk = True

    def __init__(self, folder: Path, options: Mapping[str, Any], runtime: Runtime) -> None:
        self._source, self._target = _FORMAT.open(folder)

    def score_pairs(self, source: Text, target: Text) -> Array:
        sources, targets = self._source.read(source), self._target.read(target)
        differs = _loses_a_negation(sources, targets) | _loses_a_negation(targets, sources)
        return np.where(differs, LOWEST_SCORE, 0).astype(np.float32)[:, None]

    def negations(self, side: str, explicit_only: bool) -> frozenset[str]:
        chosen = self._source if side == "source" else self._target
        roles = chosen.negations.roles
        words = np.flatnonzero(roles == Role.EXPLICIT if explicit_only else roles)
        return frozenset(Vocabulary(chosen.vocabulary.spellings.take(words)).words())


def _read_version_1(stored: StoredArrays) -> list[_Side]:
    return [
        _Side(
            stored.vocabulary(f"{name}_words"),
            Negations(
                *(stored.array(f"{name}_{field}") for field in ("roles", "carriers", "idioms"))
            ),
        )
        for name in _SIDES
    ]


_FORMAT = ArrayFormat("negations", {1: _read_version_1})
