"""Learning the tables for unknown words from an aligned corpus, and giving them to a model."""

from collections import Counter, defaultdict

from decoder.files.scratch import scratch_folder
from decoder.model.folder import Model
from smt.corpus.parallel_text import AlignedCorpus
from smt.unknown_words import names, pieces, relatives, transliteration
from smt.unknown_words.lexicon import Lexicon, spelling
from smt.unknown_words.mining import mine
from smt.unknown_words.tables import Table, Tables

_MOST_WORDS = 100_000  # Only the commonest words of a larger vocabulary teach the guesses.
_TRANSLATIONS_OF_A_WORD = 3
# A rare word that is linked only to function words was probably misaligned.
_FUNCTION_DISCOUNT = 0.2
_MOST_MINED, _MINED_LENGTHS = 3000, range(4, 13)


def learn_tables(corpus: AlignedCorpus, in_pieces: bool) -> Tables:
    lexicon = Lexicon.of(corpus, in_pieces)
    translations, linked = _translations(lexicon)
    mined = mine(_candidates(lexicon))
    return Tables(
        translations=Table.of(translations),
        relatives=Table.of(relatives.learn(translations)),
        pieces=Table.of(pieces.learn(linked, lexicon.function_words())),
        spellings=Table.of(transliteration.learn(mined)),
        habits=Table.of(names.learn(lexicon, {source for source, _ in mined})),
    )


def add_tables(model: Model, corpus: AlignedCorpus, in_pieces: bool) -> None:
    with scratch_folder(model.folder) as scratch:
        learn_tables(corpus, in_pieces).save(folder := scratch / "tables")
        model.update_with_files(
            "unknown-words", folder, lambda config, path: config.changed(unknown_words=path)
        )


_Probabilities = dict[str, dict[str, float]]


def _translations(lexicon: Lexicon) -> tuple[_Probabilities, _Probabilities]:
    """For each word in lower case: its likeliest translations, and its linked target words.

    Another form of the word may need other function words, so the head of each translation also
    counts as a translation.
    """
    merged: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for word, _ in lexicon.counts.most_common(_MOST_WORDS):
        if word in lexicon.translations and any(map(str.isalpha, word)):
            merged[word.lower()] += lexicon.translations[word]
    translations: _Probabilities = {}
    linked: _Probabilities = {}
    function_words = lexicon.function_words()
    for word, counts in merged.items():
        phrases, words = defaultdict[str, float](float), defaultdict[str, float](float)
        for translation, count in counts.items():
            share = count / counts.total()
            head = lexicon.head(translation)
            weight = share / 2 * (_FUNCTION_DISCOUNT if head in function_words else 1)
            phrases[" ".join(translation)] += weight
            phrases[head] += weight
            for target in dict.fromkeys(translation):
                words[target] += share
        translations[word] = dict(Counter(phrases).most_common(_TRANSLATIONS_OF_A_WORD))
        linked[word] = words
    return translations, linked


def _candidates(lexicon: Lexicon) -> list[tuple[str, str]]:
    """Pairs of linked words that may be transliterations. Rare words are the likeliest to be."""
    pairs: dict[tuple[str, str], None] = {}
    for word, _ in reversed(lexicon.counts.most_common()):
        for translation, _ in lexicon.translations.get(word, Counter()).most_common(1):
            pair = word.lower(), spelling(lexicon.head(translation)).lower()
            is_copy = pair[0] in pair[1] or pair[1] in pair[0]
            if not is_copy and all(len(side) in _MINED_LENGTHS for side in pair):
                pairs[pair] = None
    return list(pairs)[:_MOST_MINED]
