"""Word links, and their text form: `i-j`, from 0, source first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Text
from decoder.files.lines import StrPath, lines_of, stream_lines
from smt.corpus import _native
from smt.sharding.off_heap import RaggedWriter

_LINES_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Links:
    """A row for each sentence pair: the source positions of its links, and the target positions."""

    source: Ragged
    target: Ragged

    def __len__(self) -> int:
        return len(self.source)

    def take(self, pairs: Array) -> "Links":
        return Links(self.source.take(pairs), self.target.take(pairs))

    def between(self, start: int, stop: int) -> "Links":
        return Links(self.source.between(start, stop), self.target.between(start, stop))

    def lines(self) -> list[str]:
        source, target = (
            np.ascontiguousarray(side.values, np.int32) for side in (self.source, self.target)
        )
        return lines_of([_native.format_links(self.source.with_values(source), target)])

    @classmethod
    def read(cls, path: StrPath, source: Text, target: Text, encoding: str = "utf-8") -> "Links":
        """Read and check the links of a corpus. They come back sorted and without repeats."""
        lines, links, fault = stream_lines(path, encoding), LinksWriter(), None
        pairs, count = len(source), 0
        while block := list(islice(lines, min(_LINES_AT_ONCE, pairs - count))):
            source_ids, target_ids = (
                text.ids.between(count, count + len(block)) for text in (source, target)
            )
            try:
                links.append(cls.parse(block, source_ids, target_ids, f"{path}, line", count + 1))
            except UserError as error:  # Raised later, since a wrong number of lines matters more.
                fault = fault or error
            count += len(block)
        # Blank lines at the end of the file do not count.
        extra = (number for number, line in enumerate(lines, count + 1) if line.strip())
        count = max(extra, default=count)
        if count != pairs:
            raise UserError(
                f"{path} has {count:,} lines and the corpus has {pairs:,}; "
                "give the links that were made for this corpus"
            )
        if fault:
            raise fault
        return links.mapped()

    @classmethod
    def parse(
        cls, lines: list[str], source: Ragged, target: Ragged, place: str, first: int = 1
    ) -> Self:
        block = "\n".join([*lines, ""]).encode()
        parsed = _native.parse_links(block, source.lengths, target.lengths)
        sources = Ragged(*parsed.source)
        row = len(sources)
        if parsed.outside:
            i, j = parsed.outside
            raise UserError(
                f"{place} {first + row}: the link {i}-{j} points outside a pair of "
                f"{source.lengths[row]} and {target.lengths[row]} words; links count from 0, "
                "source first"
            )
        if parsed.is_faulty:
            raise UserError(f"{place} {first + row}: expected links such as '0-0 1-2'")
        return cls(sources, sources.with_values(parsed.target))

    @classmethod
    def joined(cls, parts: Sequence["Links"]) -> Self:
        source = Ragged.joined(*(part.source for part in parts))
        target = np.concatenate([part.target.values for part in parts])
        return cls(source, source.with_values(target))

    def tokens(self, source: Text, target: Text) -> tuple[Array, Array]:
        """Each link's two ends as indices into the values of the two texts."""
        pair = self.source.rows
        return (
            source.ids.offsets[pair] + self.source.values,
            target.ids.offsets[pair] + self.target.values,
        )


class LinksWriter:
    """Collects links in temporary files, and then maps them."""

    def __init__(self) -> None:
        self._source, self._target = RaggedWriter(), RaggedWriter()

    def append(self, links: Links) -> None:
        self._source.append(links.source)
        self._target.append(links.target)

    def mapped(self) -> Links:
        source = self._source.mapped()
        return Links(source, source.with_values(self._target.mapped().values))
