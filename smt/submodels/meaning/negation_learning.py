"""Learning which words negate, from a short list and the word links of a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import regex

from decoder.base.ragged import Array, Ragged
from smt.corpus.parallel_text import AlignedCorpus
from smt.sharding.off_heap import row_runs
from smt.submodels.meaning.negation_lists import NegationList, matching, plain_spellings
from smt.submodels.meaning.negation_prefixes import Morphology, stem_translations
from smt.submodels.meaning.word_pairs import (
    LinkCounts,
    chosen_parts,
    count_by_row,
    keys_of,
    tally,
    turned,
    values_at,
)

# In a language without a list, a word is explicit if it is linked to an explicit negation in this
# share of its occurrences. Most of its other occurrences translate words like "unable".
_EXPLICIT_SHARE, _LEAST_EXPLICIT_COUNT = 0.4, 5
# A word is implicit if it alone stands for an explicit negation in this share of its occurrences.
_IMPLICIT_SHARE = 0.15
# Below this share it is optional instead, unless it has a negating prefix.
_RELIABLE_SHARE = 0.3
# A word is also optional if this share of its sentences have an explicit negation anyway.
_COMPANION_SHARE = 0.4
# A prefix negates if this share of the word's translations show the stem.
_STEM_SHARE = 0.1
# A word's shares are trusted from this many occurrences on.
_LEAST_WORD_EVIDENCE = 10
# A bigram is an idiom if less than this share of its translations are negated.
_MOST_IDIOM_SHARE = 0.2
# A partner with a smaller share of its links to a word, such as "the", is a slip of the aligner.
_LEAST_CARRIER_SHARE = 0.005
# Marks, numbers and placeholders never negate.
_WORD = regex.compile(r"['-]?\p{L}[\p{L}\p{M}\p{N}\p{Cf}'-]*")


class Role(IntEnum):
    NONE = 0
    EXPLICIT = 1  # "not", "never": the translation needs a negation of some kind.
    IMPLICIT = 2  # "invalid", "failed": the translation needs a negation, or else a carrier.
    OPTIONAL = 3  # "most", French "ne": it may stand for a negation, but needs no translation.


@dataclass(frozen=True, eq=False)
class Negations:
    """The negations of one language."""

    roles: Array  # By word.
    # The sorted keys of an implicit negation with each word of the other language that translates
    # the whole of it. "Failed" has the carrier "fehlgeschlagen", but not "konnte".
    carriers: Array
    # The sorted keys of the bigrams in which such a word does not negate, as in "not only".
    idioms: Array


class _Language:
    """One side of the corpus. In `corpus` and `links`, this language is the source."""

    def __init__(self, corpus: AlignedCorpus, links: LinkCounts, listed: NegationList) -> None:
        self.corpus, self.links, self.has_list = corpus, links, bool(listed.words)
        self.ids, self.frequencies = corpus.source.ids, corpus.source.frequencies()
        spellings = plain_spellings(corpus.source.words)
        self.morphology = Morphology.of(spellings, listed.prefixes)
        self.is_word = np.array([bool(_WORD.fullmatch(word)) for word in spellings])
        self.roles = np.zeros(len(spellings), np.int8)
        self.roles[matching(listed.words, spellings)] = Role.EXPLICIT
        self.is_companion = np.array(matching(listed.companions, spellings))
        self.roles[self.is_companion] = Role.OPTIONAL
        self.is_prefixed = np.zeros(len(spellings), bool)
        self._runs = row_runs(self.ids)
        self._sentences_having: dict[bytes, Array] = {}

    def sentences_having(self, is_chosen: Array) -> Array:
        """For each sentence, whether it has one of the chosen words."""
        key = is_chosen.tobytes()
        if key not in self._sentences_having:
            parts = (self.ids.between(*run) for run in self._runs)
            self._sentences_having[key] = np.concatenate(
                [count_by_row(part, is_chosen.take(part.values)) > 0 for part in parts]
            )
        return self._sentences_having[key]

    def sentences(self, is_chosen: Array) -> Iterator[Ragged]:
        """The chosen sentences in order, few enough at a time to work on in memory."""
        for start, stop in self._runs:
            yield self.ids.take(start + np.flatnonzero(is_chosen[start:stop]))

    def sentences_with(self, role: Role) -> Array:
        return self.sentences_having(self.roles == role)

    def occurrences_in(self, is_chosen: Array) -> Array:
        """By word, its occurrences in the chosen sentences."""
        counts = np.zeros(len(self.roles), np.int64)
        for part in self.sentences(is_chosen):
            counts += np.bincount(part.values, minlength=len(counts))
        return counts

    def assign(self, role: Role, is_chosen: Array) -> None:
        """Give the role to those of the chosen words that have none."""
        self.roles[is_chosen & self.is_word & (self.roles == Role.NONE)] = role


def learn_negations(
    corpus: AlignedCorpus, source_list: NegationList, target_list: NegationList
) -> tuple[Negations, Negations]:
    """The negations of the source and of the target. One of the two lists may be empty."""
    links = LinkCounts.of(corpus)
    source = _Language(corpus, links, source_list)
    target = _Language(turned(corpus), links.turned(), target_list)
    directions = (source, target), (target, source)
    for language, other in directions:
        if not language.has_list:
            _learn_explicit(language, other)
    for step in (
        _doubt_listed_words,
        _learn_from_links,
        _learn_from_prefixes,
        _learn_from_sentences,
        _find_optional,
        _learn_from_implicit,
    ):
        for language, other in directions:
            step(language, other)
    source_negations, target_negations = (
        Negations(language.roles, _carriers(language, other), _idioms(language, other))
        for language, other in directions
    )
    return source_negations, target_negations


def _linked_to_explicit(language: _Language, other: _Language, is_chosen: Array) -> Array:
    """By word, how often it is linked to an explicit negation in the chosen sentences."""
    counts = np.zeros(len(language.roles), np.int64)
    for part in chosen_parts(language.corpus, is_chosen):
        tokens, partners = part.links.tokens(part.source, part.target)
        linked = np.unique(tokens[other.roles[part.target.ids.values[partners]] == Role.EXPLICIT])
        counts += np.bincount(part.source.ids.values[linked], minlength=len(counts))
    return counts


def _learn_explicit(language: _Language, other: _Language) -> None:
    """Take the commonest translations of "not" first, and skip those that only go along with them.

    "Konnte" is often linked to "couldn't", but "nicht" already accounts for those sentences.
    """
    is_negated = other.sentences_with(Role.EXPLICIT)
    counts = _linked_to_explicit(language, other, is_negated)
    least = np.maximum(_EXPLICIT_SHARE * language.frequencies, _LEAST_EXPLICIT_COUNT)
    is_candidate = (counts >= least) & language.is_word
    candidates = np.flatnonzero(is_candidate)
    negated = Ragged.joined(*(_only(is_candidate, part) for part in language.sentences(is_negated)))
    sentence_of, is_accounted_for = negated.rows, np.zeros(len(negated), bool)
    for word in candidates[np.argsort(-counts[candidates], kind="stable")]:
        sentences = sentence_of[negated.values == word]
        if is_accounted_for[sentences].mean() < 0.5:
            language.roles[word], is_accounted_for[sentences] = Role.EXPLICIT, True


def _only(is_kept: Array, sentences: Ragged) -> Ragged:
    """The sentences with only the words that `is_kept` marks."""
    tokens = np.flatnonzero(is_kept[sentences.values])
    return Ragged(sentences.values[tokens], np.searchsorted(tokens, sentences.offsets))


def _doubt_listed_words(language: _Language, other: _Language) -> None:
    """A listed word may mean something else in this corpus, as "no" does in "no 5"."""
    confirmed = language.occurrences_in(other.sentences_with(Role.EXPLICIT))
    is_doubtful = (language.frequencies >= _LEAST_WORD_EVIDENCE) & (
        confirmed < _IMPLICIT_SHARE * language.frequencies
    )
    language.roles[(language.roles == Role.EXPLICIT) & is_doubtful] = Role.IMPLICIT


def _explicit_only_in(other: _Language, language: _Language) -> Array:
    """For each sentence pair, whether `other` has an explicit negation and `language` has none."""
    is_so: Array = other.sentences_with(Role.EXPLICIT) & ~language.sentences_with(Role.EXPLICIT)
    return is_so


def _learn_from_links(language: _Language, other: _Language) -> None:
    counts = _linked_to_explicit(language, other, _explicit_only_in(other, language))
    language.assign(Role.IMPLICIT, counts >= np.maximum(_IMPLICIT_SHARE * language.frequencies, 1))


def _learn_from_prefixes(language: _Language, other: _Language) -> None:
    """A prefix negates if the translations show the stem, as "ungültig" does for "invalid".

    No translation of "information" shows "formation".
    """
    links = language.links
    bare, prefixed = stem_translations(links, language.morphology, other.morphology)
    counts = np.bincount(links.word, links.count * (bare | prefixed), len(language.roles))
    language.is_prefixed = counts >= np.maximum(_STEM_SHARE * language.frequencies, 1)
    language.assign(Role.IMPLICIT, language.is_prefixed)


def _learn_from_sentences(language: _Language, other: _Language) -> None:
    """Find the words that account for the remaining negations of the other side, best first.

    The links miss these words. In "failed to load" and "konnte nicht geladen werden", an aligner
    links "failed" to "konnte".
    """
    is_open = _explicit_only_in(other, language) & ~language.sentences_with(Role.IMPLICIT)
    # Counts only fall from here on, so a word that has too small a share now can never win.
    may_win = language.occurrences_in(is_open) >= _IMPLICIT_SHARE * language.frequencies
    sentences = Ragged.joined(*(_only(may_win, part) for part in language.sentences(is_open)))
    words, sentence_of = sentences.values, sentences.rows
    while len(words):
        counts = np.bincount(words, minlength=len(language.roles))
        # The added occurrences keep a rare word from winning by chance.
        shares = counts / (language.frequencies + _LEAST_WORD_EVIDENCE)
        merits = counts * shares * (shares >= _IMPLICIT_SHARE) * (counts >= _LEAST_EXPLICIT_COUNT)
        best = np.argmax(merits * language.is_word)
        if not (merits[best] and language.is_word[best]):
            return
        language.assign(Role.IMPLICIT, np.arange(len(counts)) == best)
        remains = ~np.isin(sentence_of, sentence_of[words == best])
        words, sentence_of = words[remains], sentence_of[remains]


def _find_optional(language: _Language, other: _Language) -> None:
    """Find the implicit negations that seldom negate, and those that go with an explicit one."""
    negating = language.occurrences_in(_explicit_only_in(other, language))
    beside = language.occurrences_in(language.sentences_with(Role.EXPLICIT))
    is_unreliable = (negating < _RELIABLE_SHARE * language.frequencies) & ~language.is_prefixed
    is_optional = is_unreliable | (beside >= _COMPANION_SHARE * language.frequencies)
    is_common = language.frequencies >= _LEAST_WORD_EVIDENCE
    language.roles[(language.roles == Role.IMPLICIT) & is_common & is_optional] = Role.OPTIONAL


def _learn_from_implicit(language: _Language, other: _Language) -> None:
    """A word that mostly translates implicit negations, with no other beside it, is one too."""
    unaided = ~language.sentences_having(language.roles != Role.NONE)
    links, size = LinkCounts.of(language.corpus, unaided), len(language.roles)
    bare, _ = stem_translations(other.links, other.morphology, language.morphology)
    is_stem = np.bincount(other.links.partner, bare, size) > 0
    counts = np.bincount(
        links.word, links.count * (other.roles[links.partner] == Role.IMPLICIT), size
    )
    language.assign(Role.IMPLICIT, (counts > np.maximum(0.5 * language.frequencies, 1)) & ~is_stem)


def _carriers(language: _Language, other: _Language) -> Array:
    links = language.links
    aided = LinkCounts.of(language.corpus, _explicit_only_in(other, language))
    needs_aid = values_at(links.keys, aided.keys, aided.count) > links.count / 2
    is_stem, _ = stem_translations(links, language.morphology, other.morphology)
    is_sound = (links.count >= _LEAST_CARRIER_SHARE * other.frequencies[links.partner]) | (
        links.count > np.maximum(0.2 * language.frequencies[links.word], 2)
    )
    is_implicit = language.roles[links.word] == Role.IMPLICIT
    keys: Array = links.keys[
        is_implicit & is_sound & other.is_word[links.partner] & ~needs_aid & ~is_stem
    ]
    return keys


def _idioms(language: _Language, other: _Language) -> Array:
    may_be_idiomatic = (language.roles != Role.NONE) & ~language.is_prefixed
    is_relevant = language.sentences_having(may_be_idiomatic)
    is_negated = other.sentences_having(
        np.isin(other.roles, (Role.EXPLICIT, Role.IMPLICIT)) | other.is_companion
    )

    def bigrams_in(is_chosen: Array) -> tuple[Array, Array]:
        parts = language.sentences(is_chosen)
        return tally(bigrams_around(part, may_be_idiomatic[part.values])[1] for part in parts)

    keys, counts = bigrams_in(is_relevant)
    negated = values_at(keys, *bigrams_in(is_relevant & is_negated))
    idioms: Array = keys[(negated + 1) / (counts + 2) < _MOST_IDIOM_SHARE]
    return idioms


def bigrams_around(rows: Ragged, is_marked: Array) -> tuple[Array, Array]:
    """The bigrams that hold a marked word: the index of each one's first word, and its key.

    A marked word between two equal words is paired with itself. This lets the corpus show that
    the pattern of 是不是 and 能不能 only asks a question.
    """
    words, first = rows.values, np.flatnonzero(is_marked[:-1] | is_marked[1:])
    first = first[~np.isin(first + 1, rows.offsets)]
    left, right = words[first], words[first + 1]
    before = np.flatnonzero((np.diff(first) == 1) & (left[:-1] == right[1:]))
    before = before[is_marked[first[before] + 1]]
    left[before] = right[before + 1] = right[before]
    return first, keys_of(left, right)
