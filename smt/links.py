"""Word links, and their text form: `i-j`, from 0, source first."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from decoder.errors import UserError
from decoder.lines import StrPath, read_lines
from decoder.ragged import Array, Ragged, offsets_of
from decoder.vocabulary import Text

_LINE = re.compile(r"\s*(?:[0-9]{1,9}-[0-9]{1,9}(?:\s+|$))*+")


@dataclass(frozen=True, eq=False)
class Links:
    """A row for each sentence pair: the source positions of its links, and the target positions."""

    source: Ragged
    target: Ragged

    def __len__(self) -> int:
        return len(self.source)

    def take(self, pairs: Array) -> "Links":
        return Links(self.source.take(pairs), self.target.take(pairs))

    def lines(self) -> list[str]:
        distinct, which = np.unique(
            self.source.values.astype(np.int64) << 32 | self.target.values, return_inverse=True
        )
        names = np.array(
            [f"{link >> 32}-{link & 0xFFFFFFFF}" for link in distinct.tolist()], object
        )
        return [" ".join(row) for row in self.source.with_values(names[which]).tolist()]

    @classmethod
    def read(cls, path: StrPath, source: Text, target: Text, encoding: str = "utf-8") -> Self:
        """Read and check the links of a corpus. They come back sorted, each once."""
        lines = read_lines(path, encoding)
        while len(lines) > len(source) and not lines[-1].strip():
            lines.pop()
        if len(lines) != len(source):
            raise UserError(
                f"{path} has {len(lines):,} lines and the corpus has {len(source):,}; "
                "give the links that were made for this corpus"
            )
        for number, line in enumerate(lines, 1):
            if not _LINE.fullmatch(line):
                raise UserError(f"{path}, line {number}: expected links such as '0-0 1-2'")
        numbers = " ".join(" ".join(line.replace("-", " ").split()) for line in lines).strip()
        ends = np.fromstring(numbers, np.int32, sep=" ").reshape(-1, 2)
        pair = np.repeat(np.arange(len(lines)), [line.count("-") for line in lines])
        source_lengths, target_lengths = source.ids.lengths, target.ids.lengths
        outside = (ends[:, 0] >= source_lengths[pair]) | (ends[:, 1] >= target_lengths[pair])
        if outside.any():
            (i, j), at = ends[outside.argmax()], pair[outside.argmax()]
            raise UserError(
                f"{path}, line {at + 1}: the link {i}-{j} points outside a pair of "
                f"{source_lengths[at]} and {target_lengths[at]} words; links count from 0, "
                "source first"
            )
        keys = (source.ids.offsets[pair] + ends[:, 0]) << 30 | ends[:, 1]
        _, kept = np.unique(keys, return_index=True)
        offsets = offsets_of(np.bincount(pair[kept], minlength=len(lines)))
        return cls(Ragged(ends[kept, 0], offsets), Ragged(ends[kept, 1], offsets))

    def tokens(self, source: Text, target: Text) -> tuple[Array, Array]:
        """Each link's two ends as indices into the values of the two texts."""
        pair = self.source.rows
        return (
            source.ids.offsets[pair] + self.source.values,
            target.ids.offsets[pair] + self.target.values,
        )
