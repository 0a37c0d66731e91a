"""A table from runs of subwords to their translations, and the advisers that consult one."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from safetensors import numpy as tensors

from decoder import Array, Ragged, Runtime
from neural_features.common.runs import hashes, ranks, runs, scrambled, slices_of
from neural_features.common.versions import reading
from neural_features.seq2seq.methods.encoding import part_numbers
from neural_features.seq2seq.methods.output.advice import ANY, StretchAdvice
from neural_features.seq2seq.methods.seams import Adviser
from neural_features.seq2seq.methods.word_pairs import WordPairs

_DISCOUNT = 0.5  # Added to each total, so that a pair that was seen once is not certain.
# Once a translation has begun, its next subword counts this many times as much as a new start.
_CONTINUATION = 4.0


@dataclass(frozen=True, eq=False)
class TranslationTable:
    """An entry for each pair, in the order of `source`."""

    source: Array  # The hash of the source run.
    count: Array
    total: Array  # The count of the source run, with all its translations.
    target_values: Array
    target_offsets: Array

    @classmethod
    def counted(cls, source: Ragged, target: Ragged, weights: Array, kept: int) -> Self:
        """Add up the weights of equal pairs, and keep the commonest translations of each run."""
        keys = hashes(source)
        pair_keys = scrambled(keys) + hashes(target)
        _, first, pair = np.unique(pair_keys, return_index=True, return_inverse=True)
        counts, keys = np.bincount(pair, weights), keys[first]
        run = np.unique(keys, return_inverse=True)[1]
        best = np.flatnonzero(ranks(run, counts) < kept)
        best = best[np.argsort(keys[best], kind="stable")]
        totals, targets = np.bincount(run, counts)[run[best]], target.take(first[best])
        numbers = (values.astype(np.float32) for values in (counts[best], totals))
        return cls(keys[best], *numbers, targets.values, targets.offsets)  # type: ignore[call-arg]

    def entries(self, source: Ragged) -> Ragged:
        keys = hashes(source)
        return runs(self.source.searchsorted(keys), self.source.searchsorted(keys, "right"))

    def targets(self, entries: Array) -> Ragged:
        return Ragged(self.target_values, self.target_offsets).take(entries)


class TableAdviser(Adviser):
    """Holds a table for each direction of the network."""

    needs_links = True
    file_name: ClassVar[str]

    @abstractmethod
    def table(self, pairs: WordPairs) -> TranslationTable: ...

    @abstractmethod
    def stretches(self, rows: Ragged) -> tuple[Array, Array]:
        """Where in `rows.values` the runs that a table may hold start, in order, and stop."""

    def learn(self, pairs: WordPairs) -> None:
        self._tables = [self.table(pairs)]
        if self.options.both_directions:
            self._tables.append(self.table(pairs.turned()))

    def save(self, folder: Path) -> None:
        arrays = {
            f"{direction}.{name}": values
            for direction, table in enumerate(self._tables)
            for name, values in vars(table).items()
        }
        (folder / self.file_name).write_bytes(tensors.save(arrays))

    def load(self, folder: Path, runtime: Runtime) -> None:
        with reading(folder / self.file_name) as path:
            arrays, names = tensors.load_file(path), TranslationTable.__dataclass_fields__
            self._tables = [
                TranslationTable(*(arrays[f"{direction}.{name}"] for name in names))
                for direction in range(1 + self.options.both_directions)
            ]

    def advice(self, given: Ragged, reverse: bool, reference: Ragged | None) -> StretchAdvice:
        table, (starts, stops) = self._tables[reverse], self.stretches(given)
        in_sentence = part_numbers(given)[starts] == 0
        starts, stops = starts[in_sentence], stops[in_sentence]
        found = table.entries(slices_of(given.values, starts, stops))
        stretch, targets = found.rows, table.targets(found.values)
        sentence = given.rows[starts][stretch]
        counts, totals = table.count[found.values], table.total[found.values]
        if reference is not None:
            # Leaving one out: a translation that the reference has was counted in this very pair.
            taken = np.minimum(counts, self._occur_in(reference, sentence, targets))
            counts = counts - taken
            totals = totals - np.minimum(np.bincount(stretch, taken), 1)[stretch]
        option, opens = targets.rows, targets.positions == 0
        first = given.offsets[sentence]
        return StretchAdvice(
            offsets=sentence[option].searchsorted(np.arange(len(given) + 1)),
            start=(starts[stretch] - first)[option],
            stop=(stops[stretch] - first)[option],
            previous=np.where(opens, ANY, np.roll(targets.values, 1)),
            label=self.subwords.labels(targets.values, reverse),
            weight=(counts / (totals + _DISCOUNT))[option] * np.where(opens, 1, _CONTINUATION),
        )

    def _occur_in(self, reference: Ragged, sentence: Array, targets: Ragged) -> Array:
        def keys(rows: Array, phrases: Ragged) -> Array:
            return scrambled(rows.astype(np.uint64)) + hashes(phrases)

        starts, stops = self.stretches(reference)
        present = keys(reference.rows[starts], slices_of(reference.values, starts, stops))
        return np.isin(keys(sentence, targets), present)
