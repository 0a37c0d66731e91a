"""Expectation maximisation for both alignment models, with the word pairs kept on disk.

The E-step runs over shards of the corpus. A shard holds its cells (`native/cells.h`), and reads the
word pairs block by block. The M-step runs over blocks of source words, and keeps only the pairs
that got a count. Counts are fixed-point integers until all shards are summed, so the result does
not depend on where the shards are cut.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from smt.alignment import _native
from smt.alignment.models.parameters import Direction, Parameters, WordPairs
from smt.display.progress_bars import progress
from smt.sharding.disk_arrays import (
    DiskArray,
    DiskRagged,
    by_bucket,
    discard,
    even_runs,
    read_joined,
    spill_columns,
    spill_ragged,
)
from smt.sharding.workers import Workers, workers_for
from smt.submodels.jobs import TrainingJob

# Bytes that stay in memory: for each sentence pair its offsets, and for each word its spelling and
# its parameters.
_PAIR_BYTES, _WORD_BYTES = 48, 300
# What a shard needs for each cell, which is a source token and a target token of one sentence pair,
# and for each token.
_CELL_BYTES, _TOKEN_BYTES = 9, 12
# The size of a shard if memory allows. The first round counts all word pairs, and a large shard
# lists fewer of them twice. Later every shard reads all the word pairs, which takes little of its
# time if it has several cells for each.
_FIRST_CELLS, _FEWEST_CELLS, _CELLS_PER_WORD_PAIR = 20_000_000, 2_000_000, 2
BLOCK_PAIRS = 500_000


class Counts(NamedTuple):
    """The expected counts of one direction, apart from the counts of word pairs."""

    nulls: Array  # Links to NULL, by generated word.
    observed: Array  # The position model's statistics under the posteriors.
    expected: Array  # The same statistics under the position model alone.


class _ShardCounts(NamedTuple):
    """What the E-step gives for one shard, in fixed point."""

    pairs: DiskRagged  # For each block, the records of `Cells.counts`.
    directions: list[Counts]


class Estimation:
    """The state of EM. A round calls `expect`, then `maximise` and `set_directions`.

    `groups` gives each source word a group number, in ascending order. The words of a group stay
    in one block, so that the M-step can pool their counts.
    """

    def __init__(
        self, source: Text, target: Text, groups: Array, null_probability: float, workers: Workers
    ) -> None:
        self._words, self._workers = (list(source.words), list(target.words)), workers
        ids, ones = np.empty(0, np.int32), partial(np.ones, dtype=np.float32)
        forward, reverse = (
            Direction(ones(0), ones(len(generated))) for generated in self._words[::-1]
        )
        self._model = Parameters([], [], ids, ids, forward, reverse, null_probability)
        self._texts = [spill_ragged(workers.folder, text.ids) for text in (source, target)]
        self._blocks = _blocks(source, target, groups)
        # Both have a file for each field of `WordPairs`, with a row for each block. Until the first
        # M-step there are no probabilities, and all word pairs are equally likely.
        self._probabilities: list[DiskRagged] = []
        self._counts: list[DiskRagged] = []

    @property
    def directions(self) -> tuple[Direction, Direction]:
        """The forward and reverse models. Their `emission` is empty, as it is kept on disk."""
        return self._model.forward, self._model.reverse

    def set_directions(self, forward: Direction, reverse: Direction) -> None:
        self._model = replace(self._model, forward=forward, reverse=reverse)

    def expect(self, *, agree: bool) -> list[Counts]:
        """Run the E-step. The counts of word pairs stay on disk, for `totals` and `maximise`."""
        workers, spills = self._workers, []
        sums: list[list[Array | int]] = [[0] * len(Counts._fields) for _ in range(2)]
        task = partial(
            _expect, self._model, self._probabilities, self._blocks, agree, workers.folder
        )
        for shard in workers.map(task, self._shards()):
            spills.append(shard.pairs)
            sums = [list(map(np.add, *terms)) for terms in zip(sums, shard.directions, strict=True)]
        summed = partial(_summed, len(self._words[1]))
        self._counts = spill_columns(workers.folder, workers.map_here(summed, by_bucket(spills)))
        discard(spills)
        return [
            Counts._make(np.divide(total, _native.COUNT_UNIT) for total in direction)
            for direction in sums
        ]

    def totals(self, weigh: Callable[[WordPairs], Sequence[Array]]) -> tuple[Array, Array]:
        """Sum the forward values by source word, and the reverse values by target word.

        `weigh` turns a block's counts into its forward and reverse values.
        """
        forward, reverse = (np.zeros(len(words)) for words in self._words)

        def block_totals(number: int) -> tuple[Array, Array]:
            block = _block(self._counts, number)
            weights = weigh(block)
            return np.bincount(block.source, weights[0]), np.bincount(block.target, weights[1])

        for by_source, by_target in self._workers.map_here(block_totals, range(len(self._blocks))):
            forward[: len(by_source)] += by_source
            reverse[: len(by_target)] += by_target
        return forward, reverse

    def maximise(self, emissions: Callable[[WordPairs], Iterable[Array]], floor: float) -> None:
        """Run the M-step, in which `emissions` turns a block's counts into probabilities.

        Word pairs that become less likely than `floor` in both directions are dropped.
        """

        def updated(number: int) -> list[Array]:
            block = _block(self._counts, number)
            forward, reverse = emissions(block)
            kept = np.flatnonzero(np.maximum(forward, reverse) > floor)
            return [column[kept] for column in (block.source, block.target, forward, reverse)]

        discard(self._probabilities)
        blocks = self._workers.map_here(updated, range(len(self._blocks)))
        self._probabilities = spill_columns(self._workers.folder, blocks)
        discard(self._counts)
        self._join_blocks()

    def save(self, folder: Path) -> None:
        model = replace(self._model, source_words=self._words[0], target_words=self._words[1])
        model.save(folder, map(partial(_block, self._probabilities), range(len(self._blocks))))

    def _join_blocks(self) -> None:
        """Most word pairs are dropped within two rounds, so the blocks can then take more words."""
        offsets = self._probabilities[0].offsets
        runs = even_runs(np.diff(offsets), offsets[-1] // BLOCK_PAIRS + 1)
        self._blocks = [(self._blocks[start][0], self._blocks[stop - 1][1]) for start, stop in runs]
        offsets = offsets[[0, *(stop for _, stop in runs)]]
        self._probabilities = [DiskRagged(column.values, offsets) for column in self._probabilities]

    def _shards(self) -> list[list[DiskRagged]]:
        sources, targets = (np.diff(text.offsets) for text in self._texts)
        sizes = _CELL_BYTES * sources * targets + _TOKEN_BYTES * (sources + targets)
        cells = _FIRST_CELLS
        if self._probabilities:
            cells = max(_FEWEST_CELLS, _CELLS_PER_WORD_PAIR * len(self._probabilities[0].values))
        comfortable = _CELL_BYTES * cells
        runs = even_runs(sizes, self._workers.shard_count(sizes.sum(), comfortable))
        return [[text.between(*run) for text in self._texts] for run in runs]


@contextmanager
def estimating(
    job: TrainingJob, source: Text, groups: Array, null_probability: float, rounds: int
) -> Iterator[tuple[Estimation, Callable[[int], None]]]:
    """Yield the state of EM and a function that advances the progress bar; then save the model.

    `source` is the job's source text, whose words may have been renumbered to follow `groups`.
    """
    held = _PAIR_BYTES * len(source) + _WORD_BYTES * (len(source.words) + len(job.target.words))
    with workers_for(job.runtime, held) as workers, progress("Aligning", rounds) as advance:
        em = Estimation(source, job.target, groups, null_probability, workers)
        yield em, advance
        em.save(job.folder)


def _blocks(source: Text, target: Text, groups: Array) -> list[tuple[int, int]]:
    """Cut the source words into ranges of about `BLOCK_PAIRS` word pairs.

    The cuts depend only on the text, so sums over blocks round alike under any memory budget.
    """
    partners = np.minimum(source.frequencies() * target.ids.lengths.mean(), len(target.words))
    runs = even_runs(np.bincount(groups, partners), int(partners.sum() / BLOCK_PAIRS) + 1)
    return list(map(tuple, np.searchsorted(groups, runs).tolist()))


def _block(columns: list[DiskRagged], number: int) -> WordPairs:
    return WordPairs._make(column[number].read() for column in columns)


def _expect(
    model: Parameters,
    probabilities: list[DiskRagged],
    blocks: list[tuple[int, int]],
    agree: bool,
    folder: Path,
    shard: list[DiskRagged],
) -> _ShardCounts:
    source, target = (side.read() for side in shard)
    cells = _native.Cells(source, target, len(model.forward.null_emission))
    if probabilities:
        for number in range(len(blocks)):
            cells.look_up(_block(probabilities, number))
    else:
        cells.make_uniform()
    counts = cells.expect(model, agree=agree)
    (pairs,) = spill_columns(folder, ([cells.counts(*words)] for words in blocks))
    directions = counts.forward, counts.reverse
    return _ShardCounts(
        pairs, [Counts(one.nulls, one.observed, one.expected) for one in directions]
    )


def _summed(target_words: int, by_shard: list[DiskArray]) -> WordPairs:
    """Add up all shards' counts of one block, reading about a block's worth of them at a time."""
    sums = by_shard[0].between(0, 0).read()
    lengths = np.array(list(map(len, by_shard)))
    for start, stop in even_runs(lengths, lengths.sum() // BLOCK_PAIRS + 1):
        more = read_joined(by_shard[start:stop])
        sums = _native.sum_counts(np.concatenate([sums, more]) if start else more, target_words)
    forward, reverse = (
        counts.astype(np.float32) / _native.COUNT_UNIT for counts in sums["count"].T
    )
    return WordPairs(sums["source"].copy(), sums["target"].copy(), forward, reverse)
