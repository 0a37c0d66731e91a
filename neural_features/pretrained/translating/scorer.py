"""Scoring and writing whole translations, in parts that fit the memory, and each only once."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from decoder import Array, Ragged
from neural_features.pretrained.translating.finished import EXPECTED_COST, log_probabilities
from neural_features.pretrained.translating.guidance import Guide
from neural_features.pretrained.translating.network import Network
from neural_features.pretrained.translating.states import States
from neural_features.seq2seq.decoding.beam import beam_search
from smt import Speller

Words = tuple[str, ...]
Listed = dict[Words, float]  # Translations, best first, with their totals.

_BYTES_OF_STATES = 1 << 30
_PREDICTIONS_AT_ONCE = 1 << 24  # Beam search holds a row of the vocabulary for each hypothesis.
_MOST_REMEMBERED = 500_000
_LENGTH_NORMALISATION = 1.0


class Remembered:
    """Results of earlier calls. Every round of tuning asks for mostly the same ones again."""

    def __init__(self) -> None:
        self.scores: dict[tuple[Words, str], tuple[float, ...]] = {}
        self.translations: dict[tuple[Words, int], Listed] = {}

    def forget_the_oldest(self) -> None:
        if len(self.scores) + 10 * len(self.translations) > _MOST_REMEMBERED:
            self.scores = dict(islice(self.scores.items(), (len(self.scores) + 1) // 2, None))
            self.translations = {}


@lru_cache(maxsize=2)
def remembered_for(identity: str) -> Remembered:
    """An experiment loads a network three times: to tune, to calibrate and to test."""
    return Remembered()


class Scorer:
    """A translation's scores are its log probability, its subwords and its unknown subwords."""

    def __init__(self, network: Network, speller: Speller, remembered: Remembered) -> None:
        self.network, self.speller, self._remembered = network, speller, remembered
        self._slot_bytes = States(network, ["a"]).slot_bytes

    def states(self, sources: Sequence[Words]) -> States:
        return States(self.network, list(map(self.speller.source_text, sources)))

    def encoded(
        self, pairs: Sequence[tuple[Words, Words]], is_final: Array
    ) -> tuple[list[list[int]], Array]:
        """The subwords that the network reads of each target, and all other parts of its scores."""
        subwords = self.network.subwords
        rows = subwords.targets([self.speller.target_text(*pair) for pair in pairs])
        unknown, scores = subwords.unknown, np.zeros((len(rows), 3))
        for row, ids in enumerate(rows):
            scores[row, 1:] = len(ids), ids.count(unknown)
            ids += [subwords.end] if is_final[row] else []
            scores[row, 0] = -EXPECTED_COST * len(ids[subwords.room :])
            del ids[subwords.room :]
        return rows, scores

    def scores(
        self,
        sources: Sequence[Words],
        sentence: Array,
        targets: Sequence[Words],
        totals: Array,
        weights: Array,
        places: int,
    ) -> Array:
        """Exact scores for the `places` best of each sentence by `totals + scores @ weights`."""
        self._remembered.forget_the_oldest()
        known = self._remembered.scores
        pairs = list(zip(map(sources.__getitem__, sentence), targets, strict=True))
        keys = [(source, " ".join(target)) for source, target in pairs]
        scores = np.array([known.get(key, (np.nan,) * 3) for key in keys]).reshape(-1, 3)
        is_new = np.isnan(scores[:, 0])
        new = np.flatnonzero(is_new)
        encoded, scores[new] = self.encoded([pairs[row] for row in new], np.ones(len(new), bool))
        remaining = iter(encoded)
        subwords = Ragged.of(next(remaining) if unseen else [] for unseen in is_new)
        if weights[0] > 0:
            leads = (totals + scores @ weights) / weights[0]
        else:
            leads, places = totals, len(totals)
        for numbers, rows in self._parts(sources, sentence, subwords.lengths):
            states = self.states([sources[number] for number in numbers])
            place = np.searchsorted(numbers, sentence[rows])
            read, is_whole = log_probabilities(
                states, place, subwords.take(rows), leads[rows], places
            )
            scores[rows, 0] += read
            known.update((keys[row], tuple(scores[row].tolist())) for row in rows[is_whole])
        return scores

    def _parts(
        self, sources: Sequence[Words], sentence: Array, lengths: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Sentences of similar length that have work to do, with the rows of their translations."""
        work = np.bincount(sentence, lengths, len(sources))
        order = _by_length(sources, np.flatnonzero(work))
        source_lengths = np.array([len(sources[number]) for number in order])
        # Translations share about half of their prefixes, and a word has about two subwords.
        slots = np.cumsum(work[order] / 2 + 2 * source_lengths)
        part = slots * self._slot_bytes // _BYTES_OF_STATES
        for numbers in np.split(order, np.flatnonzero(np.diff(part)) + 1) if len(order) else ():
            yield np.sort(numbers), np.flatnonzero(np.isin(sentence, numbers))

    def translations(
        self,
        sources: Sequence[Words],
        beam: int,
        lists: Sequence[Sequence[Words]] = (),
        guidance: float = 0,
    ) -> list[Listed]:
        """The network's translations of each source. With `guidance`, its list steers them."""
        self._remembered.forget_the_oldest()
        known, subwords = self._remembered.translations, self.network.subwords
        pairs = list(zip(sources, lists or [()] * len(sources), strict=True))
        keys = [(source, hash((*listed, beam, guidance))) for source, listed in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        order = sorted(new, key=lambda key: _length(key[0]))
        size = max(_PREDICTIONS_AT_ONCE // len(subwords.tokenizer) // beam, 1)
        for part in (order[first : first + size] for first in range(0, len(order), size)):
            guides = (self._encoded_list(*new[key]) for key in part)
            states = self.states([source for source, _ in part])
            guide = Guide(list(guides), guidance).steering(states) if guidance else None
            found = beam_search(states, beam, _LENGTH_NORMALISATION, guide)
            for key, finished in zip(part, found, strict=True):
                listed: Listed = {}
                for total, ids, _ in finished:
                    tokens = self.speller.target_tokens(key[0], subwords.text(ids))
                    listed.setdefault(tuple(tokens), total)
                known[key] = listed
        return list(map(known.__getitem__, keys))

    def _encoded_list(self, source: Words, listed: Sequence[Words]) -> list[list[int]]:
        return self.encoded([(source, target) for target in listed], np.ones(len(listed), bool))[0]


def _length(source: Words) -> tuple[int, Words]:
    return sum(map(len, source)) + len(source), source


def _by_length(sources: Sequence[Words], numbers: Array) -> Array:
    return np.array(sorted(numbers, key=lambda number: _length(sources[number])), int)
