"""One reader for every kind of corpus file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from decoder.base.errors import UserError
from decoder.base.unicode import composed
from decoder.files.lines import StrPath
from decoder.files.settings import Settings
from decoder.model.config import Languages
from smt.corpus import _native
from smt.corpus.formats.endings import XLIFF_ENDINGS, ending_of, refuse_if_not_read
from smt.corpus.formats.gettext.catalogues import catalogue_languages, read_catalogue
from smt.corpus.formats.languages import code_of, find, parse_tag
from smt.corpus.formats.tables import first_labels, read_table, too_many_cells
from smt.corpus.formats.units import Dropped, Record, Unit, tidy_spaces
from smt.corpus.formats.xml.memories import memory_languages, read_memory
from smt.corpus.formats.xml.qt import qt_languages, read_qt
from smt.corpus.formats.xml.xliff import read_xliff, xliff_languages
from smt.corpus.parallel_text import as_paths, stream_parallel
from smt.sharding.off_heap import ITEMS_AT_ONCE, Spool


class _Reader(NamedTuple):
    """Both functions get the user's encoding, which only a file that declares none needs."""

    units: Callable[[StrPath, Languages | None, str], Iterable[Unit]]
    languages: Callable[[StrPath, str], list[str]]


_READERS = {
    **dict.fromkeys(("tmx", "tbx"), _Reader(read_memory, memory_languages)),
    **dict.fromkeys(XLIFF_ENDINGS, _Reader(read_xliff, xliff_languages)),
    **dict.fromkeys(("po", "pot", "mo", "gmo"), _Reader(read_catalogue, catalogue_languages)),
    "ts": _Reader(read_qt, qt_languages),
}
_TABLES = ("tsv", "tab", "csv")

Paths = Annotated[
    list[str],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value or []),
]


def is_memory(path: StrPath) -> bool:
    """Whether a file holds both sides, and is no table."""
    return ending_of(path) in _READERS


class CorpusFiles(Settings):
    """A text and its translations line by line, or one `file` that holds both sides."""

    source: str | None = None
    target: Paths = Field(default_factory=list)
    file: str | None = None
    columns: list[int | str] | None = Field(default=None, min_length=2, max_length=2)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value

    @field_validator("columns")
    @classmethod
    def _from_one(cls, columns: list[int | str] | None) -> list[int | str] | None:
        if any(isinstance(column, int) and column < 1 for column in columns or ()):
            raise ValueError("columns are counted from 1")
        return columns

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        given = {key for key, value in self if value and key in CorpusFiles.model_fields}
        if given not in ({"source", "target"}, {"file"}, {"file", "columns"}):
            raise ValueError("give 'source' and 'target', or one 'file' and perhaps its 'columns'")
        return self

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.file, self.source, *self.target) if path]


def grouped(paths: Sequence[StrPath]) -> list[CorpusFiles]:
    """Group a command's file arguments into corpora. Plain text comes in twos, source first."""
    for path in paths:
        refuse_if_not_read(path)
    plain = [str(path) for path in paths if ending_of(path) not in (*_TABLES, *_READERS)]
    if len(plain) % 2:  # The ending of a Qt file is also the code of Tsonga.
        stems = {Path(path).stem for path in plain}
        tsonga = {
            str(path) for path in paths if ending_of(path) == "ts" and Path(path).stem in stems
        }
        plain = [str(path) for path in paths if str(path) in (*plain, *tsonga)]
    if len(plain) == 1:
        plain = []  # A single text file is read as a table that holds both sides.
    if len(plain) % 2:
        raise UserError(
            f"{', '.join(plain)}: give text files in twos, each source before its target"
        )
    pairs = zip(plain[::2], plain[1::2], strict=True)
    single_files = [CorpusFiles(file=str(path)) for path in paths if str(path) not in plain]
    return [
        *(CorpusFiles(source=source, target=[target]) for source, target in pairs),
        *single_files,
    ]


@dataclass(frozen=True)
class Pairs:
    """The pairs of a corpus. Those of a large corpus are on disk, so read them in order."""

    sides: list[Spool[str]]  # The source lines, then those of each translation.
    dropped: list[Dropped] = field(default_factory=list)
    records: Spool[Record] = field(default_factory=Spool)  # One for each pair.
    languages: Languages | None = None

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        if len(parts) == 1 and len(parts[0].sides) == 2:
            return parts[0]
        return cls(
            [Spool(chain.from_iterable(part.sides[side] for part in parts)) for side in (0, 1)],
            [unit for part in parts for unit in part.dropped],
            Spool(chain.from_iterable(part.records for part in parts)),
            parts[0].languages if parts else None,
        )

    def take(self, rows: Sequence[int]) -> "Pairs":
        sides = [Spool(map(lines.__getitem__, rows)) for lines in self.sides]
        return Pairs(
            sides, self.dropped, Spool(map(self.records.__getitem__, rows)), self.languages
        )

    def written(self, side: int) -> Sequence[str]:
        """The source (0) or the target (1) texts with the spacing that their files give them."""
        if not any(record.written for record in self.records):
            return self.sides[side]
        pairs = zip(self.sides[side], self.records, strict=True)
        return Spool(record.written[side] if record.written else line for line, record in pairs)


def _clean(text: str) -> str:
    return " ".join(text.split())


def _cleaned_lines(lines: list[str]) -> list[str]:
    is_clean = _native.is_single_spaced("\n".join(lines).encode())
    return lines if is_clean else list(map(_clean, lines))


def read_corpora(
    paths: StrPath | Sequence[StrPath], languages: Languages | None, encoding: str = "utf-8"
) -> Pairs:
    """The pairs of any mix of files. Without `languages`, the files' own labels give them."""
    corpora = grouped(as_paths(paths))
    if languages:
        corpora = [source_first(files, languages) for files in corpora]
    elif len(codes := declared_languages(corpora, encoding)) == 2:
        languages = Languages(source=codes[0], target=codes[1])
    return Pairs.joined([read_files(files, languages, encoding) for files in corpora])


def read_files(
    files: CorpusFiles, languages: Languages | None, encoding: str, folder: Path = Path()
) -> Pairs:
    paths = [folder / Path(path).expanduser() for path in files.paths]
    if not files.file:
        return _read_line_by_line(paths, files.paths[0], languages, encoding)
    if is_memory(paths[0]):
        units = _READERS[ending_of(paths[0])].units(paths[0], languages, encoding)
    else:
        units = _table_units(paths[0], files, languages, encoding)
    pairs = Pairs([Spool(), Spool()], languages=languages)
    kept = _without_faults(units, files.file, pairs.dropped)
    while block := list(islice(kept, ITEMS_AT_ONCE)):
        sources, targets, records = zip(*block, strict=True)
        pairs.sides[0].extend(sources)
        pairs.sides[1].extend(targets)
        pairs.records.extend(records)
    if not any(map(all, zip(*pairs.sides, strict=True))):
        reasons = ", ".join(sorted({fault for *_, fault in pairs.dropped}))
        raise UserError(
            f"{paths[0]} holds no finished translations{reasons and f': all are {reasons}'}"
        )
    return pairs


def _without_faults(
    units: Iterable[Unit], name: str, dropped: list[Dropped]
) -> Iterator[tuple[str, str, Record]]:
    """Yield the cleaned texts and the record of each sound unit, and add the rest to `dropped`."""
    bare_record = Record(name)
    for unit in units:
        written = composed(unit.source), composed(unit.target)
        source, target = map(_clean, written)
        if unit.fault:
            dropped.append((source, target, unit.fault))
            continue
        is_clean = written == (source, target)
        record = Record(name, unit.context, None if is_clean else written, unit.plural)
        yield source, target, bare_record if record == bare_record else record


def _read_line_by_line(
    paths: list[Path], name: str, languages: Languages | None, encoding: str
) -> Pairs:
    for path in paths:
        refuse_if_not_read(path)
    pairs = Pairs([Spool() for _ in paths], languages=languages)
    for sides in stream_parallel(paths, encoding):
        cleaned = list(map(_cleaned_lines, sides))
        records = [Record(name)] * len(sides[0])
        for row, (source, target) in enumerate(zip(*sides[:2], strict=True)):
            if "\u00a0" in (both := source + target) or "\u202f" in both:
                written = tidy_spaces(source), tidy_spaces(target)
                if written != (cleaned[0][row], cleaned[1][row]):
                    records[row] = Record(name, written=written)
        pairs.records.extend(records)
        for side, lines in zip(pairs.sides, cleaned, strict=True):
            side.extend(lines)
    return pairs


def _table_units(
    path: Path, files: CorpusFiles, languages: Languages | None, encoding: str
) -> Iterable[Unit]:
    table = read_table(path, languages, files.columns, encoding)
    if table.others and not table.header and not files.columns:
        raise too_many_cells(
            path, next(row for row in table.rows if any(map(row.cell, table.others))), 2
        )
    return (Unit(row.cell(table.source), row.cell(table.target)) for row in table.rows)


def source_first(files: CorpusFiles, languages: Languages) -> CorpusFiles:
    """Swap two files that came target first, as when a shell sorts the matches of `train.*`."""
    if files.source and find(list(map(ending_of, files.paths)), languages) == (1, 0):
        return CorpusFiles(source=files.target[0], target=[files.source])
    return files


def declared_languages(corpora: Sequence[CorpusFiles], encoding: str) -> list[str]:
    """The languages of the first corpus that names any.

    A code loses its region if another corpus has another variety, as with en-US and en-GB.
    """
    named = list(filter(None, (_languages_of(files, encoding) for files in corpora)))
    if len(first := named[0] if named else []) != 2:
        return first
    tags = [parse_tag(code) for codes in named for code in codes]

    def shared_code(code: str) -> str:
        tag = parse_tag(code)
        regions = {other.region for other in tags if other.language == tag.language} - {""}
        scripts = {other.likely.script for other in tags if other.language == tag.language}
        return tag.language if len(regions) > 1 and len(scripts) == 1 else code

    are_related = parse_tag(first[0]).language == parse_tag(first[1]).language
    return first if are_related else list(map(shared_code, first))


def _languages_of(files: CorpusFiles, encoding: str) -> list[str]:
    """The languages that the files declare, or that their headers or name endings show."""
    if not files.file:
        labels = list(map(ending_of, files.paths))
    elif Path(files.file).is_fifo():  # A pipe can be read only once.
        labels = []
    elif is_memory(files.file):
        return _READERS[ending_of(files.file)].languages(files.file, encoding)
    else:
        labels = first_labels(files.file, encoding)
    codes = [code for code in map(code_of, labels) if code]
    return codes if len(set(codes)) > 1 else []
