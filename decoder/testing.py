"""Checks a feature plugin against the contract that search relies on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations, Options
from decoder.features.checked_calls import (
    check_protocol,
    checked_extension,
    checked_join,
    checked_leaves,
    checked_scores,
)
from decoder.features.loading import in_chart
from decoder.features.protocols import Feature, JoinFeature, StatefulFeature
from decoder.features.trees import Trees
from decoder.search.replay import replay, replay_steps


class _Phrase(NamedTuple):
    start: int
    stop: int
    words: tuple[str, ...]
    links: tuple[tuple[int, int], ...]


# The words of a source sentence, and several translations of it.
_Case = tuple[list[str], list[list[_Phrase]]]

_AWKWARD_WORDS = ["<s>", "</s>", "<unk>", "never-seen-Ω"]
_SENTENCE_LENGTHS = (1, 0, 4, 3, 7)
_DERIVATIONS = 12


def check_feature(
    feature: Feature,
    source_words: Sequence[str],
    target_words: Sequence[str],
    *,
    tolerance: float = 1e-3,
    seed: int = 1,
) -> None:
    """Raise if `feature` breaks its contract on random translations made of the given words.

    Give a few words that the feature knows. The check adds unknown words and reserved words.
    """
    check_protocol(feature)
    if (stand_in := in_chart(feature)) is not feature:
        check_feature(stand_in, source_words, target_words, tolerance=tolerance, seed=seed)
    random = np.random.default_rng(seed)
    sources, targets = [*source_words, *_AWKWARD_WORDS], [*target_words, *_AWKWARD_WORDS]
    cases = [_random_case(random, length, sources, targets) for length in _SENTENCE_LENGTHS]
    if isinstance(feature, JoinFeature):
        cases = [(words, _with_inner_twins(random, lists, targets)) for words, lists in cases]

    def require_close(actual: Array, expected: Array, problem: str) -> None:
        if not np.allclose(actual, expected, rtol=0, atol=tolerance):
            difference = np.abs(actual - expected).max()
            raise AssertionError(f"{type(feature).__name__}: {problem} (by {difference:.3g})")

    batch, derivations = _as_batch(cases)
    together = replay(feature, batch, derivations)
    require_close(replay(feature, batch, derivations), together, "scores change between calls")
    alone = [
        replay(feature, *_as_batch([(words, [phrases])]))
        for words, translations in cases
        for phrases in translations
    ]
    require_close(np.concatenate(alone), together, "scores depend on the rest of the batch")
    if isinstance(feature, StatefulFeature):
        stepwise, disagreement = _step_by_step(feature, batch, derivations)
        if hasattr(feature, "score_finished"):
            summed = replay_steps(feature, batch, derivations)
            require_close(summed, together, "score_finished differs from the sum of the steps")
        if hasattr(feature, "score_contenders"):
            for winners in _winners(feature, batch, derivations, together, random):
                require_close(*winners, "score_contenders changes the best translations")
        require_close(stepwise, together, "a state changes once it has been extended")
        if feature.exact_keys:
            require_close(disagreement, np.zeros(1), "states with equal keys score differently")
    if isinstance(feature, JoinFeature):
        one_by_one, disagreement = _join_by_join(feature, batch, derivations)
        require_close(one_by_one, together, "a state changes once it has been joined")
        if feature.exact_keys:
            require_close(disagreement, np.zeros(1), "states with equal keys score differently")


def _winners(
    feature: Any, batch: Batch, derivations: Derivations, scores: Array, random: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """For each list, the best totals according to `score_contenders` and to the true `scores`."""
    for sign, places in product((1, -1), (1, 3)):
        totals = random.normal(0, 5, len(derivations))
        weights = sign * random.uniform(0.1, 1, feature.score_count)
        given = feature.score_contenders(batch, derivations, totals.copy(), weights, places)
        actual = totals + checked_scores(feature, given, len(totals)) @ weights
        expected = totals + scores @ weights
        for sentence in range(len(batch.source)):
            rows = np.flatnonzero(derivations.sentence == sentence)
            yield np.sort(actual[rows])[-places:], np.sort(expected[rows])[-places:]


def _step_by_step(
    feature: StatefulFeature, batch: Batch, derivations: Derivations
) -> tuple[Array, Array]:
    """Score each derivation one step at a time.

    Also returns the largest difference between the scores that two states with equal keys give to
    the same continuation.
    """
    roots = np.asarray(feature.start(batch), np.int64)
    if roots.shape != (len(batch.source),):
        raise AssertionError(f"{type(feature).__name__}: start() must return one handle a sentence")
    options = batch.options
    if hasattr(feature, "estimate"):
        checked_scores(feature, feature.estimate(np.arange(len(options))), len(options))
    totals = np.zeros((len(derivations), feature.score_count))
    alike: dict[object, list[tuple[Array, Array]]] = defaultdict(list)
    for row, (sentence, steps) in enumerate(
        zip(derivations.sentence, derivations.options.tolist(), strict=True)
    ):
        handle, covered = roots[[sentence]], set[int]()
        for taken, step in enumerate(steps, 1):
            is_final = np.array([taken == len(steps)])
            scores, handle, key = checked_extension(feature, handle, np.array([step]), is_final)
            totals[row] += scores[0]
            covered.update(range(options.start[step], options.stop[step]))
            if taken < len(steps):
                position = (sentence, frozenset(covered), options.stop[step])
                alike[position, key.tobytes()].append((handle, np.array(steps[taken:])))
    disagreement = np.zeros(1)
    for states in alike.values():
        for (first, rest), (second, _) in combinations(states, 2):
            handles = np.concatenate([first, second])
            for taken, step in enumerate(rest, 1):
                scores, handles, _ = checked_extension(
                    feature, handles, np.full(2, step), np.full(2, taken == len(rest))
                )
                disagreement = np.maximum(disagreement, np.abs(scores[0] - scores[1]).max())
    return totals, disagreement


def _join_by_join(
    feature: JoinFeature, batch: Batch, derivations: Derivations
) -> tuple[Array, Array]:
    """Score each tree one join at a time.

    Also returns the largest difference between the scores of two joins whose parts the search
    would have recombined.
    """
    trees, leaves = Trees.of(batch, derivations), checked_leaves(feature, batch)
    scores = list(leaves.scores)
    handles = np.append(leaves.handles, np.zeros(len(trees.joins), np.int64))
    # A node's state is what recombination compares: its first option, its last, and the rest.
    states: list[tuple[int, int, object]] = [(at, at, None) for at in range(len(scores))]
    score_by_parts: dict[object, Array] = {}
    disagreement = np.zeros(1)
    for row in range(len(trees.joins)):
        join = trees.joins.take(np.array([row]))
        extension = checked_join(feature, join.renumbered(handles))
        handles[len(scores)] = extension.handles[0]
        scores.append(extension.scores[0])
        first, second = states[join.first[0]], states[join.second[0]]
        rest = join.start[0], join.stop[0], join.inverted[0], extension.keys.tobytes()
        states.append((first[0], second[1], rest))
        earlier = score_by_parts.setdefault((first, second), scores[-1])
        disagreement = np.maximum(disagreement, np.abs(earlier - scores[-1]).max())
    return trees.nodes.with_values(np.array(scores)[trees.nodes.values]).sums(), disagreement


def _with_inner_twins(
    random: np.random.Generator, translations: list[list[_Phrase]], targets: list[str]
) -> list[list[_Phrase]]:
    """Adds pairs of translations in source order that differ only in their second phrase.

    The search compares the first and last phrases of a join itself, so keys can only be wrongly
    equal for joins that differ inside.
    """
    added = []
    for phrases in map(sorted, translations):
        if len(phrases) > 3:
            other = phrases[1]._replace(words=(targets[random.integers(len(targets))],), links=())
            added += [phrases, [phrases[0], other, *phrases[2:]]]
    return translations + added


def _random_case(
    random: np.random.Generator, length: int, sources: list[str], targets: list[str]
) -> _Case:
    def words(pool: list[str], count: int) -> list[str]:
        return [pool[index] for index in random.integers(len(pool), size=count)]

    def phrase(start: int, stop: int) -> _Phrase:
        target = words(targets, int(random.choice([0, 1, 1, 1, 2, 2, 4])))
        cells = [(i, j) for j in range(len(target)) for i in range(stop - start)]
        links = tuple(cell for cell in cells if random.random() < 0.5)
        return _Phrase(start, stop, tuple(target), links)

    def translation() -> list[_Phrase]:
        cuts = [cut for cut in range(length + 1) if cut in (0, length) or random.random() < 0.7]
        phrases = [phrase(start, stop) for start, stop in pairwise(cuts)]
        return [phrases[index] for index in random.permutation(len(phrases))]

    translations = [translation() for _ in range(_DERIVATIONS)]
    # Keys are most often wrongly equal for translations that differ only in the first phrase.
    twins = [[phrase(steps[0].start, steps[0].stop), *steps[1:]] for steps in translations if steps]
    return words(sources, length), translations + twins


def _as_batch(cases: list[_Case]) -> tuple[Batch, Derivations]:
    ids: dict[tuple[int, _Phrase], int] = {}
    sentences, steps = [], []
    for sentence, (_, translations) in enumerate(cases):
        for phrases in translations:
            sentences.append(sentence)
            steps.append([ids.setdefault((sentence, phrase), len(ids)) for phrase in phrases])
    phrases = [phrase for _, phrase in ids]
    options = Options(
        np.array([sentence for sentence, _ in ids], np.int32),
        np.array([phrase.start for phrase in phrases], np.int32),
        np.array([phrase.stop for phrase in phrases], np.int32),
        np.zeros(len(ids), bool),
        Text.of(phrase.words for phrase in phrases),
        Ragged.of([i for i, _ in phrase.links] for phrase in phrases),
        Ragged.of([j for _, j in phrase.links] for phrase in phrases),
    )
    batch = Batch(Text.of(words for words, _ in cases), options)
    return batch, Derivations(np.array(sentences), Ragged.of(steps, np.int64))
