from collections.abc import Sequence

from decoder.base.packed import Packed
from decoder.base.ragged import Array, Ragged
from decoder.features.stored_scores import StoredScores
from decoder.model.ngram import NgramModel
from decoder.model.phrase_table import PhraseTable
from decoder.model.tables.part import TablePart
from decoder.search.hints import Hints
from decoder.search.searchers.prefix import Prefix, PrefixSettings
from decoder.search.terms import Term

class SourceArrays:
    words: tuple[Array, Array]
    first_entries: Array
    entry_counts: Array

class EntryArrays:
    targets: tuple[Array, Array]
    scores: Array
    reordering: Array
    counts: Array
    link_pattern: Array

class TableEncoder:
    def __init__(
        self, *, source_words: int, target_words: int, score_count: int, reordering_count: int
    ) -> None: ...
    def add(self, part: TablePart) -> tuple[Array, Array]: ...
    def take_uses(self, palette: int) -> Array: ...
    def take_rows(self, palette: int) -> Array: ...
    def take_link_patterns(self) -> tuple[Array, Array]: ...

class CompiledNgrams:
    words: list[str]
    order: int
    states: Array
    unigrams: Array
    transitions: Array

class LaidOutNgrams:
    unigrams: Array
    runs: dict[str, Array]
    has_dead_ends: bool

class ArpaCompiler:
    @property
    def line(self) -> int: ...
    def feed(self, block: str | bytes) -> None: ...
    def finish(self) -> CompiledNgrams: ...

class Rows:
    values: Array
    offsets: Array

class OptionArrays:
    sentence: Array
    start: Array
    stop: Array
    copied: Array
    improvised: Array
    entry: Array
    target: Rows
    source_links: Rows
    target_links: Rows

class Proposals:
    parent_arc: Array
    option: Array
    is_final: Array

class Results:
    list_offsets: Array
    totals: Array
    standard_values: Array
    options: Rows
    arcs: Array

class DistinctSteps:
    first: Array
    inverse: Array

class SearchSettings:
    def __init__(
        self,
        *,
        beam: int,
        proposals: int,
        distortion_limit: int,
        table_limit: int,
        score_scale: float,
    ) -> None: ...

class Engine:
    def __init__(
        self,
        *,
        table: PhraseTable,
        lms: tuple[NgramModel, ...],
        stored_scores: tuple[StoredScores, ...],
        weights: list[float],
        settings: SearchSettings,
        reserved: Sequence[int],
        takes_hints: bool,
    ) -> None: ...

class Batch:
    def __init__(
        self,
        engine: Engine,
        *,
        sentences: list[Sequence[str]],
        terms: list[list[Term]],
        hints: list[Hints | None],
        threads: int,
    ) -> None: ...
    def search(self, count: int) -> Results: ...
    def force(self, translations: list[Sequence[str]], count: int) -> Results: ...
    def collect_options(self) -> int: ...
    def collect_fitting(self, translations: list[Sequence[str]]) -> None: ...
    def option_scores(self) -> Array: ...
    def add_plugin_scores(self, exact: Array, estimates: Array) -> None: ...
    def propose(self) -> Proposals: ...
    def proposal_values(self) -> Array: ...
    def commit(self, scores: Array, keys: Array) -> None: ...
    def live_arcs(self) -> Array: ...
    def results(self, count: int) -> Results: ...
    def describe(self, options: Array) -> OptionArrays: ...
    def target_words(self) -> list[str]: ...

class Charts:
    def __init__(
        self, batch: Batch, *, span_limit: int, lm_order: int, has_join_plugins: bool
    ) -> None: ...
    def search(self, count: int) -> Results: ...
    def force(self, translations: list[Sequence[str]], count: int) -> Results: ...
    def propose(self) -> dict[str, Array]:
        """The fields of `Joins`. `first` and `second` are nodes."""
    def commit(self, scores: Array, keys: Array) -> None: ...

def bracket(starts: Array, stops: Array, derivations: Ragged) -> dict[str, Array]: ...
def pack_rows(fields: Array, widths: Sequence[int]) -> Array: ...
def unpack_field(packed: Packed, field: int, rows: Array) -> Array: ...
def read_sources(table: PhraseTable, phrases: Array) -> SourceArrays: ...
def read_entries(table: PhraseTable, entries: Array, targets_only: bool) -> EntryArrays: ...
def phrases_of_entries(table: PhraseTable, entries: Array) -> Array: ...
def look_up_phrase(table: PhraseTable, words: list[str]) -> tuple[int, int]: ...
def verify_table(table: PhraseTable) -> None: ...
def encode_symbols(symbols: Array, codes: list[Array]) -> tuple[Array, Array]: ...
def lay_out_ngrams(model: NgramModel) -> LaidOutNgrams: ...
def score_words(model: NgramModel, words: list[str]) -> Array: ...
def distinct_steps(parents: Array, steps: Array) -> DistinctSteps: ...
def hash_rows(keys: Array) -> Array: ...

class CompletionStep:
    start: int
    stop: int
    words: list[str]
    links: list[tuple[int, int]]
    copied: bool
    improvised: bool

class Completion:
    steps: list[CompletionStep]
    score: float

def complete_prefix(
    engine: Engine,
    *,
    source: Sequence[str],
    terms: list[Term],
    hints: Hints | None,
    prefix: Prefix,
    settings: PrefixSettings,
) -> Completion: ...
