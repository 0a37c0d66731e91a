"""Translating tokenised sentences with a model."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from decoder.base.limits import check_nbest
from decoder.base.ragged import Array
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.features.combiner import Combiner
from decoder.features.feature_set import FeatureSet
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.files.read_ahead import ReadAhead
from decoder.model.config import NGRAM_TYPE, Mode
from decoder.model.folder import Model
from decoder.search.batching import in_batches, in_forced_batches, words_per_batch
from decoder.search.choosing import forced_searcher, free_searcher
from decoder.search.engine import Engine
from decoder.search.nbest import Hypothesis, NBestLists, Phrase
from decoder.search.option_sources import (
    ChooseReserved,
    ImprovisedPairs,
    OptionSource,
    with_offers,
    with_options,
)
from decoder.search.preordered import in_orders, restored_phrase
from decoder.search.searchers.prefix import Prefix, PrefixSettings, complete_prefix
from decoder.search.terms import Sentence, Term

Sentences = Iterable[Sequence[str] | Sentence]


class Decoder:
    """Searches for translations. Arguments left at None take their value from `model.yaml`."""

    def __init__(
        self,
        model: StrPath,
        *,
        beam: int | None = None,
        distortion_limit: int | None = None,
        threads: int | None = None,
        device: Device = "auto",
    ) -> None:
        with unchanged(model):
            self.model = Model(model)
            self.settings = self.model.config.search.changed(
                beam=beam, distortion_limit=distortion_limit
            )
            self._threads = thread_count(threads)
            self.features = FeatureSet(self.model, Runtime(self._threads, device))
            self._read_ahead = ReadAhead(_table_folders(self.model))
        self.layout, self.max_words = self.features.layout, self.features.max_words
        self.option_sources: list[OptionSource] = []
        self._lock = threading.Lock()  # Plugins hold the state of one batch at a time.
        self.reserve(lambda _: [])

    def decode(self, sentences: Sentences, nbest: int = 1) -> list[list[Hypothesis]]:
        """Up to `nbest` distinct translations of each sentence, best first."""
        return _hypotheses(self.batches(sentences, nbest))

    def force(
        self, sentences: Sentences, translations: Iterable[Sequence[str]], nbest: int = 1
    ) -> list[list[Hypothesis]]:
        """Up to `nbest` derivations of each given translation, best first. There may be none."""
        return _hypotheses(self.forced_batches(sentences, translations, nbest))

    def set_weights(self, weights: Mapping[str, Sequence[float]]) -> None:
        """Use these weights from now on. The model folder is not changed."""
        with self._lock:
            self.features.weights, self.features.search_weights = self.layout.join(weights), None
            self._choose_searchers()

    # The methods below serve the rest of the toolkit, and are not public.

    def batches(self, sentences: Sentences, nbest: int = 1) -> Iterator[NBestLists]:
        """What `decode` returns, as arrays, for one batch of sentences after another."""
        check_nbest(nbest)
        batch_words = words_per_batch(self.features, self.settings, nbest)
        if preordering := self.features.preordering:
            batch_words //= preordering.options.orders
        for batch in in_batches(sentences, batch_words, self.max_words, self._threads):
            with self._lock:
                self._read_ahead.before(sum(len(sentence.words) for sentence in batch))
                lists = self._free.search(self._with_options(batch), nbest)
            yield lists

    def forced_batches(
        self, sentences: Sentences, translations: Iterable[Sequence[str]], nbest: int = 1
    ) -> Iterator[NBestLists]:
        check_nbest(nbest)
        for batch in in_forced_batches(sentences, translations, self.max_words):
            with self._lock:
                lists = self._forced.search(self._with_options(batch), nbest)
            yield lists

    def complete(
        self, sentence: Sentence, prefix: Prefix, settings: PrefixSettings | None = None
    ) -> Hypothesis:
        """The best translation that starts with the prefix."""
        with self._lock:
            best, *_ = in_orders(self._with_options([sentence]), self._engine)
            found = complete_prefix(self._engine, best, prefix, settings or PrefixSettings())
        return replace(found, phrases=[restored_phrase(step, best) for step in found.phrases])

    def options(
        self, sentence: Sentence, suggestion: Sequence[str] | None = None
    ) -> list[tuple[Phrase, float]]:
        """The scored options of a free search, or of the search that spells `suggestion`."""
        with self._lock:
            sentence = replace(self._with_options([sentence])[0], given_translation=suggestion)
            sentence = with_options(sentence, [self._improvised_pairs])
            return [
                (restored_phrase(option, ordered), score)
                for ordered in in_orders([sentence], self._engine)
                for option, score in self._engine.scored_options(ordered)
            ]

    def offered_terms(self, sentence: Sentence) -> Sequence[Term]:
        """The options that the option sources and the features add to the sentence's own terms."""
        with self._lock:
            return self._with_options([sentence])[0].terms[len(sentence.terms) :]

    def set_tuned(self, weights: Array, combiner: Combiner | None, mode: Mode) -> None:
        """Rank by these weights and this combiner. Separate search weights stay as they are."""
        with self._lock:
            self.features.weights = weights
            self.features.combiner, self.features.combiner_mode = combiner, mode
            self._choose_searchers()

    def reserve(self, choose: ChooseReserved) -> None:
        """Let the chosen target words appear only where a forced term asks for them."""
        with self._lock:
            self._reserved = choose(self.features.standard.table.target_vocabulary)
            self._improvised_pairs = ImprovisedPairs(choose)
            self._choose_searchers()

    def _choose_searchers(self) -> None:
        self._engine = Engine(self.features, self.settings, self._reserved, self._threads)
        self._free = free_searcher(self._engine, self.settings, self._improvised_pairs)
        self._forced = forced_searcher(self._engine, self.settings)

    def _with_options(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        offered = with_offers(sentences, self.features.plugins.values())
        return [with_options(sentence, self.option_sources) for sentence in offered]


def _table_folders(model: Model) -> list[Path]:
    """The parts that a search reads all over: the LMs first, since every word needs them."""
    entries = model.config.features.items()
    lms = [model.folder_of(name) for name, entry in entries if entry.type == NGRAM_TYPE]
    scores = [model.folder / entry.scores for _, entry in entries if entry.scores]
    return [*lms, *scores, model.table_folder]


def _hypotheses(batches: Iterable[NBestLists]) -> list[list[Hypothesis]]:
    return [hypotheses for lists in batches for hypotheses in lists.hypotheses()]
