"""What is known of finished translations that tells whether they are right.

Every signal is read from a derivation, the tables or the memory's hints, so none needs a further
search. A stored calibration refers to a signal by its name, so a signal that changes its meaning
needs a new name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np

from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Text
from decoder.model.config import (
    CONTENT_WORDS_TYPE,
    MEMORY_TYPE,
    NEGATION_TYPE,
    NGRAM_TYPE,
    STANDARD_TYPES,
)
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel
from decoder.model.phrase_table import PhraseTable
from decoder.search.decoder import Decoder
from decoder.search.nbest import NBestLists, entries_of
from smt.translating.confidence.regression import Signals
from smt.translating.source_lines import SourceSentence

_CHANNELS, _LEARNT = 2, 1  # `Hints` has a channel for fuzzy matches, and then one for learnt pairs.
_AVERAGED = ("token length", "copied", "known word left as it was")
# The direct phrase probability, the LM's score, and the n-gram gain of each channel of the hints.
_TELLING_SCORES = {"phrase_table": slice(2, 3), NGRAM_TYPE: slice(1), MEMORY_TYPE: slice(2, 8, 5)}
_LOWEST_LM_SCORE = -7.0  # An unknown word would otherwise outweigh the rest of its sentence.


@dataclass(frozen=True, eq=False)
class Evidence:
    """The signals of some translations, each of which translates one sentence.

    A dev set has many tokens but few sentences. Sentences therefore have few signals: more of them
    fit the dev set better, and other text worse.
    """

    letters: Ragged  # For each token of each translation, its number of characters.
    is_term: Array  # For each token, whether a glossary or a protected span dictates it.
    of_tokens: Signals
    of_sentences: Signals

    @classmethod
    def of(cls, lists: NBestLists, parts: Sequence[SourceSentence], decoder: Decoder) -> Self:
        """`parts` has an item for each sentence of the lists' batch."""
        target, rows, tables = lists.target(), lists.derivations.sentence, decoder.features.standard
        letters, steps = _letters(target), lists.derivations.options.values
        # For each token, the step of its derivation that wrote it, and its translation.
        step, row = lists.batch.options.target.ids.take(steps).rows, letters.rows
        of_phrases = _phrase_signals(lists, tables.table)
        lengths, scores = (
            _length_signals(lists, letters),
            _score_signals(lists, letters, decoder.model),
        )
        context = {**lengths, **scores.of_plugins, **_match_signals(parts, rows)}
        in_memory = _hinted_weights(target, rows, parts)
        of_tokens = {
            **{name: values[row] for name, values in context.items()},
            **{name: values[step] for name, values in of_phrases.items()},
            **_spelling_signals(lists, target, letters, of_phrases["copied"][step]),
            **_lm_signals(target, tables.lms),
            **_memory_signals(in_memory.sum(axis=0), context["match"][row]),
        }
        of_sentences = {
            **{name: _mean(letters, of_tokens[name]) for name in _AVERAGED},
            "in learnt pairs": _mean(letters, in_memory[_LEARNT] > 0),
            "one token": letters.lengths == 1,
            "growth": lengths["growth"],
            "growth squared": lengths["growth"] ** 2,
            **scores.standard,
            **scores.of_plugins,
        }
        return cls(letters, _in_terms(lists, target, steps[step], parts), of_tokens, of_sentences)

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> Self:
        def together(sets: Sequence[Signals]) -> Signals:
            return {name: np.concatenate([signals[name] for signals in sets]) for name in sets[0]}

        return cls(
            Ragged.joined(*(part.letters for part in parts)),
            np.concatenate([part.is_term for part in parts]),
            together([part.of_tokens for part in parts]),
            together([part.of_sentences for part in parts]),
        )

    def given_tokens(self, confidences: Array) -> Signals:
        """The signals of the sentences, once their tokens have these confidences."""
        lowest = np.ones(len(self.letters))
        np.minimum.at(lowest, self.letters.rows, confidences)
        mean = _mean(self.letters, confidences)
        return {"mean confidence": mean, "lowest confidence": lowest, **self.of_sentences}


def _letters(text: Text) -> Ragged:
    return text.ids.with_values(np.fromiter(map(len, text.words), np.int64)[text.ids.values])


def _mean(letters: Ragged, of_tokens: Array) -> Array:
    """The mean over each translation. A token counts by its length, as it does in chrF."""
    sums = letters.with_values(of_tokens * letters.values).sums()
    means: Array = sums / np.maximum(letters.sums(), 1)
    return means


def _length_signals(lists: NBestLists, letters: Ragged) -> Signals:
    rows, source = lists.derivations.sentence, _letters(lists.batch.source)
    tokens, characters = np.maximum(letters.lengths, 1), np.maximum(letters.sums(), 1)
    return {
        "tokens": np.log(tokens),
        "shortness": 1 / tokens,
        "characters": np.log(characters),
        "growth": np.log(characters / np.maximum(source.sums(), 1)[rows]),
        "growth in tokens": np.log(tokens / np.maximum(source.lengths, 1)[rows]),
    }


class _Scores(NamedTuple):
    standard: dict[str, Array]
    of_plugins: dict[str, Array]  # Neural features speak here.


def _score_signals(lists: NBestLists, letters: Ragged, model: Model) -> _Scores:
    """Feature values per token. They are unweighted, so new weights do not change their meaning."""
    scores, per_token = _Scores({}, {}), lists.features / np.maximum(letters.lengths, 1)[:, None]
    for name, entry in model.config.features.items():
        values = per_token[:, lists.layout.columns[name]]
        if entry.type in _TELLING_SCORES:
            scores.standard[f"feature {name}"] = values[:, _TELLING_SCORES[entry.type]].sum(axis=1)
        elif entry.type not in (*STANDARD_TYPES, NEGATION_TYPE, CONTENT_WORDS_TYPE):
            scores.of_plugins.update({f"feature {name} {i}": row for i, row in enumerate(values.T)})
    return scores


def _match_signals(parts: Sequence[SourceSentence], rows: Array) -> Signals:
    percents = [part.match.percent if part.match else 0 for part in parts]
    strengths = [max(hints.strengths) if (hints := part.sentence.hints) else 0 for part in parts]
    return {"match": np.array(percents)[rows] / 100, "hint strength": np.array(strengths)[rows]}


def _phrase_signals(lists: NBestLists, table: PhraseTable) -> Signals:
    """A value for each step of each derivation."""
    options, steps = lists.batch.options, lists.derivations.options
    start, stop = options.start[steps.values], options.stop[steps.values]
    width = stop - start - (0 if options.gaps is None else options.gaps.lengths[steps.values])
    entries = entries_of(options)[steps.values]
    in_table, length = entries >= 0, np.maximum(options.target.ids.lengths[steps.values], 1)
    scores, counts = np.zeros((len(entries), table.score_count)), np.zeros((2, len(entries)))
    scores[in_table] = table.phrase_scores(entries[in_table])
    _, counts[0, in_table], counts[1, in_table] = table.entry_counts(entries[in_table])
    # Every second score of a table is a lexical weight, which is a product over the words.
    scores[:, 1::2] /= length[:, None]
    sentence_lengths = lists.batch.source.ids.lengths[options.sentence[steps.values]]
    return {
        "copied": options.copied[steps.values],
        "in table": in_table,
        **{f"phrase score {i}": values for i, values in enumerate(scores.T)},
        "source phrase count": np.log1p(np.fmax(counts[0], 0)),
        "phrase pair count": np.log1p(np.fmax(counts[1], 0)),
        "phrase length": np.log(width),
        "phrase growth": np.log(length / width),
        "phrase is sentence": width == sentence_lengths,
        "phrase has moved": start != np.where(steps.positions > 0, np.roll(stop, 1), 0),
    }


def _spelling_signals(lists: NBestLists, target: Text, letters: Ragged, copied: Array) -> Signals:
    tokens, rows, source = target.ids.values, target.ids.rows, lists.batch.source
    ids = {word: number for number, word in enumerate(target.words)}
    source_keys = _keys(source.ids.rows, source.renumbered(ids, -1).values)
    in_source = np.isin(_keys(lists.derivations.sentence[rows], tokens), source_keys)
    is_alphabetic = np.fromiter(map(str.isalpha, target.words), bool)[tokens]
    _, which, repeats = np.unique(_keys(rows, tokens), return_inverse=True, return_counts=True)
    is_linked, (_, links) = np.zeros(len(tokens), bool), lists.derivations.links(lists.batch)
    is_linked[target.ids.offsets[links.rows] + links.values] = True
    return {
        "token length": np.log(np.maximum(letters.values, 1)),
        "alphabetic": is_alphabetic,
        "capitalised": np.fromiter(map(str.istitle, target.words), bool)[tokens],
        "in source": in_source,
        "known word left as it was": in_source & is_alphabetic & ~copied,
        "repeats": np.log(repeats[which]),
        "linked": is_linked,
    }


def _lm_signals(target: Text, lms: Sequence[NgramModel]) -> Signals:
    # Each sentence has one score more than it has tokens, for its end.
    places, signals = np.arange(len(target.ids.values)) + target.ids.rows, dict[str, Array]()
    for i, lm in enumerate(lms):
        scores = np.fmax(np.concatenate(list(map(lm.score, target.sentences()))), _LOWEST_LM_SCORE)
        signals |= {f"lm {i}": scores[places], f"lm {i} of next token": scores[places + 1]}
    return signals


def _memory_signals(weight: Array, match: Array) -> Signals:
    """Fuzzy matches and learnt pairs count as one, since a shuffled dev set has little to learn."""
    return {
        "in memory": weight > 0,
        "weight in memory": np.log1p(weight),
        "in memory of close match": (weight > 0) * match,
        "against close match": (weight == 0) * match,
    }


def _hinted_weights(target: Text, rows: Array, parts: Sequence[SourceSentence]) -> Array:
    """For each channel and each token, the token's total weight in its sentence's passages."""
    tokens = target.ids.values
    hinted = {row: hints for row, part in enumerate(parts) if (hints := part.sentence.hints)}
    if not hinted:
        return np.zeros((_CHANNELS, len(tokens)))
    ids = {word: number for number, word in enumerate(target.words)}
    words = [hints.words.split(" ") for hints in hinted.values()]
    word_ids = np.fromiter(map(ids.get, chain.from_iterable(words), repeat(-1)), np.int64)
    sizes = [len(hints.passages) for hints in hinted.values()]
    passages = np.concatenate([hints.passages for hints in hinted.values()])
    passages = passages + np.repeat(offsets_of(list(map(len, words)))[:-1], sizes)
    weights = np.concatenate([hints.passage_weights for hints in hinted.values()])
    passage_keys = _keys(np.repeat(list(hinted), sizes), word_ids[passages])
    keys, which = np.unique(
        np.append(_keys(rows[target.ids.rows], tokens), passage_keys), return_inverse=True
    )
    of_tokens, of_passages = np.split(which, [len(tokens)])
    return np.array(
        [
            np.bincount(of_passages, channel, minlength=len(keys))[of_tokens]
            for channel in weights.reshape(-1, _CHANNELS).T
        ]
    )


def _in_terms(
    lists: NBestLists, target: Text, option_of_token: Array, parts: Sequence[SourceSentence]
) -> Array:
    options, is_term = lists.batch.options, np.zeros(len(option_of_token), bool)
    for row, sentence in enumerate(lists.derivations.sentence.tolist()):
        for term in parts[sentence].spellings:
            tokens = np.arange(*target.ids.offsets[row : row + 2])
            used = option_of_token[tokens]
            covers_term = (options.start[used] <= term.start) & (term.stop <= options.stop[used])
            for token in tokens[covers_term]:
                is_term[token] |= target.words[target.ids.values[token]] in term.words
    return is_term


def _keys(rows: Array, word_ids: Array) -> Array:
    """One number for each pair of a row and a word id, which may be -1."""
    keys: Array = (rows.astype(np.int64) << 32) + word_ids
    return keys
