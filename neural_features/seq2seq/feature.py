"""The encoder-decoder in search, on n-best lists, and as a source of translations."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from decoder import (
    Array,
    Batch,
    Derivations,
    Extension,
    Options,
    Ragged,
    Runtime,
    Suggestions,
    Text,
)
from neural_features.common.orientation import AnyFeature, Orientation
from neural_features.common.placement import Workers, runs_on_gpu
from neural_features.common.word_ids import END, UNKNOWN
from neural_features.seq2seq import stored
from neural_features.seq2seq.decoding.beam import Finished, beam_search, best_chances
from neural_features.seq2seq.decoding.finished import Contest, log_probabilities
from neural_features.seq2seq.decoding.known_scores import KnownScores
from neural_features.seq2seq.decoding.links import word_links
from neural_features.seq2seq.decoding.states import States
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.encoding import without_companions
from neural_features.seq2seq.methods.seams import Editor
from neural_features.seq2seq.options import MAX_WORDS
from neural_features.seq2seq.runners import on_cpu

_FEWEST_HYPOTHESES = 50  # Fewer hypotheses than this are not worth a separate thread.
# The columns of the scores. Only a network for both directions has the last.
_FORWARD, _COUNTS, _REVERSE = 0, slice(1, 3), 3

_Listed = dict[tuple[str, ...], float]  # Translations, best first, with their totals.


class Seq2seqFeature:
    """The encoder-decoder as a feature with three or four scores.

    The scores are the log probability, the number of subwords that the network cannot predict, the
    number of words in improvised phrases, and for a network of both directions the log probability
    of the source. A handle is a node of the tree of subword prefixes.
    """

    exact_keys = False
    max_words = MAX_WORDS

    def __init__(self, network: stored.StoredSeq2seq, methods: Methods, runtime: Runtime) -> None:
        self._methods = methods
        if runs_on_gpu(runtime) and not methods.need_head:
            from neural_features.seq2seq.runners import on_gpu
            from neural_features.training.devices import torch_device

            self._runners = on_gpu.runners(network, methods, torch_device(runtime))
            self._workers = Workers()
        else:
            self._runners, self._workers = (
                on_cpu.runners(network, methods),
                Workers(runtime.threads),
            )
        del self._runners[network.options.scored_directions :]
        self._forward, self._subwords = self._runners[0], network.subwords
        self.score_count, self.suggestions = 2 + len(self._runners), network.options.suggestions
        self._normalisation = network.options.length_normalisation
        self._suggested: KnownScores | None = None

    def start(self, batch: Batch) -> Array:
        options, self._source = batch.options, self._methods.encode_source(batch.source)
        self._sentence, self._phrases = options.sentence, self._subwords.encode(options.target)
        self._counts = self._counted(options, self._phrases)
        self._states = States(self._forward, self._source, self._workers)
        return self._states.starts

    def estimate(self, options: Array) -> Array:
        """Score each subword by its best log probability at any step of the greedy translation."""
        chances = best_chances(States(self._forward, self._source, self._workers))
        phrases = self._phrases.take(options)
        scores = chances[
            self._sentence[options][phrases.rows], self._subwords.labels(phrases.values)
        ]
        return self._columns(phrases.with_values(scores).sums(), self._counts[options])

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        states, phrases = self._states, self._phrases.take(options)
        nodes, before = states.prefixes.walk(parents, phrases, states.compute)
        final = np.flatnonzero(is_final)
        states.compute(nodes[final])
        scores = states.scores(
            np.append(before, nodes[final]), np.append(phrases.values, np.full(len(final), END))
        )
        totals = np.bincount(np.append(phrases.rows, final), scores, len(options))
        columns = self._columns(totals, self._counts[options])
        if self.score_count > _REVERSE:
            columns[final, _REVERSE] = self._scores_of_source(nodes[final])
        return Extension(columns, nodes, states.prefixes.last_words[nodes])

    def keep(self, handles: Array) -> None:
        self._states.keep(handles)

    def score_finished(self, batch: Batch, derivations: Derivations) -> Array:
        count, weights = len(derivations), np.ones(self.score_count)
        return self.score_contenders(batch, derivations, np.zeros(count), weights, count)

    def score_contenders(
        self, batch: Batch, derivations: Derivations, totals: Array, weights: Array, places: int
    ) -> Array:
        steps, phrases = derivations.options, self._subwords.encode(batch.options.target)
        counts = steps.with_values(self._counted(batch.options, phrases)[steps.values]).sums()
        source, by_step = self._methods.encode_source(batch.source), phrases.take(steps.values)
        target = Ragged(by_step.values, by_step.offsets[steps.offsets])
        pairs = source, derivations.sentence, target
        contest = Contest(
            *pairs,
            totals + counts @ weights[_COUNTS],
            np.delete(weights, _COUNTS),
            places,
            self._suggested.of(*pairs) if self._suggested else np.full(len(target), np.nan),
        )
        scores = log_probabilities(self._runners, contest, self._workers)
        # An empty line has no step, so the search never scores its END either.
        scores[steps.lengths == 0] = 0
        return np.column_stack([scores[:, _FORWARD], counts, scores[:, 1:]])

    def _columns(self, log_p: Array, counts: Array) -> Array:
        columns = np.zeros((len(log_p), self.score_count))
        columns[:, _FORWARD], columns[:, _COUNTS] = log_p, counts
        return columns

    def _scores_of_source(self, finished_nodes: Array) -> Array:
        nodes, node_of_row = np.unique(finished_nodes, return_inverse=True)
        source = without_companions(self._source).take(self._states.prefixes.origin[nodes])
        contest = Contest.of_pairs(self._states.subwords(nodes), source)
        scores: Array = log_probabilities(self._runners[1:], contest, self._workers)[node_of_row, 0]
        return scores

    def _counted(self, options: Options, phrases: Ragged) -> Array:
        counts = np.zeros((len(options), 2))
        counts[:, 0] = phrases.with_values(self._subwords.labels(phrases.values) == UNKNOWN).sums()
        if options.improvised is not None:
            counts[:, 1] = options.improvised * np.maximum(options.target.ids.lengths, 1)
        return counts

    def suggest(self, source: Text, count: int) -> Suggestions:
        encoded = self._methods.encode_source(source)
        order = np.argsort(encoded.lengths, kind="stable")
        fewest, most = (
            max(hypotheses // count, 1)
            for hypotheses in (_FEWEST_HYPOTHESES, self._forward.rows_at_once)
        )
        parts = [
            encoded.take(order[rows]) for rows in self._workers.slices(len(order), fewest, most)
        ]
        by_part = self._workers.map(
            lambda part: beam_search(States(self._forward, part), count, self._normalisation), parts
        )
        found = list(chain.from_iterable(by_part))
        flat = list(chain.from_iterable(found))
        self._suggested = KnownScores(
            encoded,
            np.repeat(order, list(map(len, found))),
            Ragged.of(finished.subwords for finished in flat),
            np.array([finished.log_probability for finished in flat]),
        )
        lists = [self._spelt(found[place]) for place in np.argsort(order).tolist()]
        return Suggestions(
            np.repeat(np.arange(len(lists)), list(map(len, lists))),
            Text.of(words for listed in lists for words in listed),
            np.array([total for listed in lists for total in listed.values()]),
        )

    def _spelt(self, translations: list[Finished]) -> _Listed:
        """If several translations spell the same words, only the best is kept."""
        listed: _Listed = {}
        for total, subwords, _ in translations:
            listed.setdefault(tuple(self._subwords.words(subwords)), total)
        return listed


class LinkingFeature(Seq2seqFeature):
    """A network whose attention has learnt word links."""

    def links(self, source: Text, target: Text) -> tuple[Ragged, Ragged]:
        given = self._methods.encode_source(source)
        runs = self._workers.slices(len(given), _FEWEST_HYPOTHESES, self._forward.rows_at_once)
        by_run = self._workers.map(
            lambda run: word_links(
                self._forward,
                given.between(run.start, run.stop),
                target.between(run.start, run.stop),
            ),
            runs,
        )
        no_links = Ragged.of([], np.int64)
        sources, targets = zip((no_links, no_links), *by_run, strict=True)
        return Ragged.joined(*sources), Ragged.joined(*targets)

    def suggest(self, source: Text, count: int) -> Suggestions:
        suggestions = super().suggest(source, count)
        for editor in self._methods.of(Editor):
            sources, targets = source.take(suggestions.sentence), suggestions.target
            sides = (side.tolist() for side in self.links(sources, targets))
            links = [list(zip(*row, strict=True)) for row in zip(*sides, strict=True)]
            edited = map(editor.edited, sources.sentences(), targets.sentences(), links)
            first_row: dict[tuple[int, tuple[str, ...]], int] = {}
            for row, words in enumerate(edited):
                first_row.setdefault((suggestions.sentence[row], tuple(words)), row)
            rows, text = list(first_row.values()), Text.of(words for _, words in first_row)
            suggestions = Suggestions(suggestions.sentence[rows], text, suggestions.totals[rows])
        return suggestions


def load(folder: Path, options: Mapping[str, Any], runtime: Runtime) -> AnyFeature:
    network = stored.load(folder, options)
    methods = Methods.of_stored(network, runtime)
    kind = LinkingFeature if methods.give_links else Seq2seqFeature
    return Orientation.of(options).apply(kind(network, methods, runtime))
