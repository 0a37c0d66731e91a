"""The option source for the words of a sentence that the training text lacks.

Such options have no phrase scores, so the search could not tell a sure guess from a wild one. Only
the best guesses are therefore offered, and the LM chooses among them. A word with no good guess is
left to the search, which copies it or translates its subwords.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

from decoder.base.vocabulary import Text
from decoder.features.negation_guard import NegationGuard
from decoder.search.decoder import Decoder
from decoder.search.terms import MAX_TERM_WORDS, Sentence, Term
from smt.text.classes import CLASSES
from smt.unknown_words import compounds, names, pieces, relatives, transliteration
from smt.unknown_words.lexicon import spelling, word_spans
from smt.unknown_words.tables import Guess, Tables

_GUESSED_LENGTHS = range(4, 41)
_LEAST_SCORE = 0.3
# A guess must be surer to replace a possible name, or a translation that subwords would give.
_LEAST_SCORE_OF_RIVAL = 0.55
_MOST_GUESSES, _LEAST_SHARE_OF_BEST = 4, 0.85
# If translators keep this share of the rare words of a shape, such words are names.
_SHARE_OF_NAMES = 0.4

_Tokens = tuple[str, ...]


class Guesser:
    def __init__(
        self, decoder: Decoder, split_term: Callable[[str], list[str]], guard: NegationGuard | None
    ) -> None:
        config = decoder.model.config
        assert config.unknown_words
        self._tables = Tables.open(decoder.model.folder / config.unknown_words)
        self._phrases, self._split_term = decoder.features.standard.table, split_term
        self._in_pieces, self._guard = config.text.tokenizer == "sentencepiece", guard
        self._offers = lru_cache(maxsize=1 << 16)(self._find_offers)

    def options(self, sentence: Sentence) -> Iterator[Term]:
        """A word that has a term, or a translation from the memory, needs no guess."""
        tokens = sentence.words
        taken = {i for term in sentence.terms for i in range(term.start, term.stop)}
        hints = sentence.hints.phrases.reshape(-1, 4)[:, :2].tolist() if sentence.hints else []
        for start, stop in word_spans(tokens, self._in_pieces):
            offers = self._offers(tuple(tokens[start:stop]), start == 0)
            if offers and taken.isdisjoint(range(start, stop)) and [start, stop] not in hints:
                yield from (Term(start, stop, words) for words in offers)

    def _find_offers(self, tokens: _Tokens, is_first_word: bool) -> list[_Tokens]:
        word = spelling(tokens)
        is_too_long = len(word) > _GUESSED_LENGTHS[-1] or len(tokens) > MAX_TERM_WORDS
        if is_too_long or word in CLASSES or self._phrases.look_up(tokens):
            return []
        shape = names.shape_of(word, is_first_word)
        treatment = names.treatment_of(shape, self._tables)
        is_name = shape != "lower" and sum(treatment) >= _SHARE_OF_NAMES
        if shape == "code" or (is_name and treatment.copied >= treatment.transliterated):
            return self._copies(word)
        if len(word) not in _GUESSED_LENGTHS:
            return []
        if is_name:
            return [tuple(guess.text.split()) for guess in self._transliterations(word, 1)]
        has_rival = self._in_pieces or shape == "capitalised"
        guesses = [*self._translations(word.lower()), *self._transliterations(word, sum(treatment))]
        return self._best(tokens, guesses, _LEAST_SCORE_OF_RIVAL if has_rival else _LEAST_SCORE)

    def _copies(self, word: str) -> list[_Tokens]:
        """The search copies a whole word by itself, but it would translate a name's subwords."""
        name = names.without_prefix(word, self._tables)
        tokens = self._split_term(name) if self._in_pieces or name != word else []
        return [tuple(tokens)] if tokens else []

    def _translations(self, word: str) -> Iterator[Guess]:
        for method in (relatives, compounds, pieces):
            yield from method.guesses(word, self._tables)

    def _transliterations(self, word: str, prior: float) -> Iterator[Guess]:
        if prior and (guess := transliteration.guess(word.lower(), self._tables)):
            text = guess.text.capitalize() if word.istitle() else guess.text
            if text != word and (tokens := self._split_term(text)):
                yield Guess(" ".join(tokens), guess.score * prior**0.5)

    def _best(self, source: _Tokens, guesses: list[Guess], least_score: float) -> list[_Tokens]:
        ranked = sorted(
            (guess for guess in guesses if guess.score >= least_score), key=lambda g: -g.score
        )
        if ranked and self._guard:
            targets = Text.of(guess.text.split() for guess in ranked)
            allowed = self._guard.allows(Text.of([source] * len(ranked)), targets)
            ranked = [
                guess for guess, is_allowed in zip(ranked, allowed, strict=True) if is_allowed
            ]
        close = (g.text for g in ranked if g.score >= _LEAST_SHARE_OF_BEST * ranked[0].score)
        return [tuple(text.split()) for text in dict.fromkeys(close)][:_MOST_GUESSES]
