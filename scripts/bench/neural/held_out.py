"""How well the phrase models fit sentences that they have not seen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import smt
from decoder import Array, Ragged, Runtime, Text
from decoder.base.plugins import load_plugin
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable
from neural_features.phrase_vectors.phrases import cut_out, distinct_rows, padded
from neural_features.phrase_vectors.reliable_pairs import reliable_spans
from neural_features.reordering.transitions import ORIENTATIONS, forced_transitions, orientations
from scripts.bench.table import Table
from scripts.bench.tuned_systems import TunedSystems
from smt.corpus.parallel_text import AlignedCorpus
from smt.submodels.description import describe

_RIVALS = 99


def _load_feature(network: Path) -> Any:
    submodel = describe(network)
    return load_plugin("feature", submodel.type)(network, submodel.options, Runtime())


@dataclass(frozen=True)
class HeldOut:
    """The best forced derivation of each held-out sentence pair.

    The held-out pairs are aligned together with the training text, and come first in `source`
    and `target`.
    """

    source: Text
    target: Text
    sentence: Array  # The sentence of each derivation.
    steps: Ragged
    # Extracted from the training text alone, with the three orientations that the classifiers use.
    table: PhraseTable

    @classmethod
    def of(cls, systems: TunedSystems, part: str) -> "HeldOut":
        sides = list(zip(systems.corpus.files(part), systems.corpus.files("train"), strict=True))

        def align(folder: Path) -> None:
            for name, files in zip(("source", "target"), sides, strict=True):
                write_lines(folder / name, [line for file in files for line in read_lines(file)])
            smt.align(folder / "source", folder / "target", folder / "links")
            (_, source), (_, target), links = *sides, systems.untuned.folder / "links"
            smt.extract(source, target, links, folder / "model", reordering="wbe-msd")

        folder = systems.steps.run(f"with-{part}", [*sides[0], *sides[1]], align).folder
        both = AlignedCorpus.read(folder / "source", folder / "target", folder / "links", "utf-8")
        job = smt.TrainingJob(both.source, both.target, both.links, folder, folder, Runtime(2))
        sentence, steps = smt.forced_derivations(job)
        held_out = np.flatnonzero(sentence < len(read_lines(sides[0][0])))
        table = PhraseTable.open(Model(folder / "model").table_folder)
        return cls(both.source, both.target, sentence[held_out], steps.take(held_out), table)

    def phrases(self, sentence: Array, spans: Array) -> tuple[Text, Text]:
        source, target = self.source, self.target
        return (
            Text(source.words, cut_out(source.ids, sentence, spans[:, 0], spans[:, 1])),
            Text(target.words, cut_out(target.ids, sentence, spans[:, 2], spans[:, 3])),
        )

    def entries(self, source: Text, target: Text) -> Array:
        """The table's entry for each pair, or -1."""
        table, targets = self.table, self.table.target_text()

        def entry(words: list[str], translation: list[str]) -> int:
            candidates = np.array(table.look_up(words), np.int64)
            known = targets.take(candidates).sentences()
            return int(candidates[known.index(translation)]) if translation in known else -1

        return np.array(list(map(entry, source.sentences(), target.sentences())))


class Retrieval:
    """Tests whether a model prefers the true translation of each distinct held-out phrase.

    One test sets the translation against rival target phrases of the same length. The other sets
    it against the same words in another order.
    """

    def __init__(self, held_out: HeldOut) -> None:
        phrases = held_out.phrases(*reliable_spans(held_out.sentence, held_out.steps))
        numbers = np.column_stack([distinct_rows(padded(side.ids))[1] for side in phrases])
        first, _ = distinct_rows(numbers)
        # A length is kept only if it has enough distinct target phrases to draw the rivals from.
        # The margin allows for the other true translations of a phrase, which cannot be rivals.
        lengths = phrases[1].ids.lengths
        supply = np.bincount(lengths[np.unique(numbers[:, 1], return_index=True)[1]])
        first = first[supply[lengths[first]] >= 1.2 * _RIVALS]
        (source_ids, target_ids), lengths = numbers[first].T, lengths[first]
        self._source, self._target = (side.take(first) for side in phrases)
        self._unseen = held_out.entries(self._source, self._target) < 0
        random, distinct = np.random.default_rng(0), np.unique(target_ids, return_index=True)[1]
        self._rivals = np.empty((len(first), _RIVALS), np.int64)
        for pair in range(len(first)):
            true_translations = target_ids[source_ids == source_ids[pair]]
            wrong = ~np.isin(target_ids[distinct], true_translations)
            wrong &= lengths[distinct] == lengths[pair]
            self._rivals[pair] = random.choice(distinct[wrong], _RIVALS, replace=False)
        sentences = self._target.sentences()
        self._movable = np.array([len(set(words)) > 1 for words in sentences])
        self._reordered = Text.of([_reordered(words, random) for words in sentences])

    def shares(self, feature: Any) -> list[float]:
        """The percentage that passes each test, of all pairs and of pairs that the table lacks."""

        def scores(target: Text) -> Array:
            total: Array = feature.score_pairs(self._source, target).sum(axis=1)
            return total

        # A bag-of-words model scores every word order alike but for rounding, which is no win.
        right = scores(self._target) - 1e-5
        wins = [right > scores(self._target.take(rivals)) for rivals in self._rivals.T]
        first = np.all(wins, axis=0)
        ordered, movable, unseen = right > scores(self._reordered), self._movable, self._unseen
        parts = first, first[unseen], ordered[movable], ordered[movable & unseen]
        return [100 * float(part.mean()) for part in parts]


def _reordered(words: list[str], random: np.random.Generator) -> list[str]:
    while len(set(words)) > 1:
        if (shuffled := random.permutation(words).tolist()) != words:
            return list(shuffled)
    return words


class Orientations:
    """Tests how well a model predicts the orientation between consecutive phrase pairs.

    A transition counts only if both pairs are in the table, since search meets no others.
    """

    def __init__(self, held_out: HeldOut) -> None:
        self._words = source, target = held_out.source, held_out.target
        self._derivations = held_out.sentence, held_out.steps
        pairs, (_, previous, current, _) = forced_transitions(
            source.ids, target.ids, *self._derivations
        )
        real = np.arange(len(pairs.start) - 2 * len(source))
        entries = np.full(len(pairs.start), -1)
        entries[real] = held_out.entries(
            Text(source.words, pairs.source.take(real)), Text(target.words, pairs.target.take(real))
        )
        known = (entries[previous] >= 0) & (entries[current] >= 0)
        self._previous, self._current = previous[known], current[known]
        self._truth = orientations(pairs.moves(self._previous, self._current))
        table = held_out.table.reordering_scores()
        self._backward = table[entries[self._current], :ORIENTATIONS]
        self._forward = table[entries[self._previous], ORIENTATIONS:]

    def of_table(self) -> dict[str, list[float]]:
        prior = np.log(np.bincount(self._truth) / len(self._truth))
        return {
            "The commonest orientation": self._fit(np.tile(prior, (len(self._truth), 1))),
            "Table, by the current pair": self._fit(self._backward),
            "Table, by both pairs": self._fit(self._backward + self._forward - prior),
        }

    def of_feature(self, feature: Any) -> list[float]:
        stored, (source, target) = feature.stored, self._words
        encoded = stored.source_ids.encode(source), stored.target_ids.encode(target)
        pairs, _ = forced_transitions(*encoded, *self._derivations)
        feature.classifier.start(pairs.source, pairs.target)
        steps, count = (self._previous, self._current), len(self._truth)
        columns = [
            feature.classifier.scores(*steps, np.full(count, orientation))[:, orientation]
            for orientation in range(ORIENTATIONS)
        ]
        return self._fit(np.column_stack(columns))

    def _fit(self, logits: Array) -> list[float]:
        """The accuracy in percent, and the perplexity."""
        scores = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        right = scores[np.arange(len(scores)), self._truth]
        return [100 * np.mean(scores.argmax(axis=1) == self._truth), np.exp(-right.mean())]


def tables(systems: TunedSystems) -> tuple[Table, Table]:
    """The tables of `Retrieval` and of `Orientations`, on the test set."""
    held_out = HeldOut.of(systems, "test")
    retrieval, orientations = Retrieval(held_out), Orientations(held_out)

    def trained(*names: str) -> dict[str, Any]:
        return {
            f"`{name}`": _load_feature(systems.network(name).folder / "network") for name in names
        }

    shares = [
        [name, *(f"{share:.1f}" for share in retrieval.shares(feature))]
        for name, feature in trained("brae", "bilingual_embedding").items()
    ]
    fits = orientations.of_table()
    for name, feature in trained("maxent_reordering", "rae_reordering").items():
        fits[name] = orientations.of_feature(feature)
    fit_rows = [[name, f"{right:.1f}", f"{fit:.3f}"] for name, (right, fit) in fits.items()]
    tests = ["First of 100, %", "For new pairs, %", "Word order, %", "For new pairs, %"]
    return (
        Table(["Model", *tests], shares),
        Table(["Predictor", "Right, %", "Perplexity"], fit_rows),
    )
