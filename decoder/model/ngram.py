"""N-gram language models, stored as the automaton that search uses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from decoder import _native
from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.base.vocabulary import Vocabulary
from decoder.files.arpa_text import read_arpa_blocks
from decoder.files.array_damage import verify_vocabulary
from decoder.files.lines import StrPath
from decoder.files.stored_arrays import ArrayFormat, PackedWriter, StoredArrays, append_arrays
from decoder.model.ngrams.compact import GROUP_SLOTS, LEVELS, CompactNgrams, Outline, StateRuns
from decoder.model.ngrams.hashed import HashedNgrams
from decoder.model.storage import Storage, is_exact

# How a model spells these when they are ordinary words of a text.
ESCAPED_MARKERS = {"<s>": "&lt;s&gt;", "</s>": "&lt;/s&gt;", "<unk>": "&lt;unk&gt;"}

Layout = CompactNgrams | HashedNgrams


@dataclass(frozen=True, eq=False)
class NgramModel:
    vocabulary: Vocabulary
    layout: Layout

    @classmethod
    def from_arpa(cls, path: StrPath, encoding: str = "utf-8") -> Self:
        return cls.compile(read_arpa_blocks(path, encoding), str(path))

    @classmethod
    def compile(cls, arpa_blocks: Iterable[str | bytes], name: str) -> Self:
        compiler = _native.ArpaCompiler()
        try:
            for block in arpa_blocks:
                compiler.feed(block)
            compiled = compiler.finish()
        except ValueError as error:
            raise UserError(f"{name}, line {compiler.line}: {error}") from None
        vocabulary = Vocabulary.of(compiled.words)
        # Nothing is looked up in these records, so they need not be hashed.
        listed = HashedNgrams(
            compiled.order, compiled.states, compiled.unigrams, compiled.transitions
        )
        return cls(vocabulary, cls(vocabulary, listed).compact_layout())

    @property
    def order(self) -> int:
        return self.layout.order

    def score(self, words: Sequence[str]) -> Array:
        """The log10 probability of each word of a sentence, and then of its end."""
        return _native.score_words(self, list(words))

    def verify(self) -> None:
        """Read every value, to see that it is possible."""
        verify_vocabulary(self.vocabulary)
        self.layout.verify()

    def compact_layout(self) -> CompactNgrams:
        """A model of version 1 must have been verified. It is laid out anew in memory."""
        if isinstance(self.layout, CompactNgrams):
            return self.layout
        laid_out = _native.lay_out_ngrams(self)
        runs = StateRuns(**laid_out.runs)
        outline = Outline(
            self.order, laid_out.unigrams, len(runs.next_states), laid_out.has_dead_ends
        )
        return CompactNgrams.exact(outline, runs)

    def save(self, folder: Path, storage: Storage = "exact") -> None:
        """A model whose scores lie beyond the levels of quantisation stays exact."""
        layout = self.compact_layout()
        exact = is_exact(storage, layout.outline.slot_count) or not all(
            runs.fits_the_levels for runs in layout.runs()
        )
        write_ngrams(folder, self.vocabulary, layout.outline, layout.runs(), exact=exact)

    @staticmethod
    def open(folder: Path) -> "NgramModel":
        return _FORMAT.open(folder)


def write_ngrams(
    folder: Path,
    vocabulary: Vocabulary,
    outline: Outline,
    parts: Iterable[StateRuns],
    *,
    exact: bool,
) -> None:
    """Write a model part by part. The parts hold all the states but the empty context."""
    folder.mkdir(exist_ok=True)
    states, first_slot = PackedWriter(folder, "states", outline.state_widths(exact=exact)), 0
    first, last = map(StateRuns.of_a_blank_state, (0, GROUP_SLOTS))
    for runs in chain([first], parts, [last]):
        states.append(runs.state_rows(first_slot, exact=exact))
        probabilities = runs.stored_probabilities(exact=exact)
        append_arrays(folder, next_states=runs.next_states, probabilities=probabilities)
        first_slot += len(runs.next_states)
    _FORMAT.save(
        folder,
        {
            "vocabulary": vocabulary,
            "unigrams": outline.unigrams,
            "states": states,
            "levels": LEVELS,
        },
        order=outline.order,
        has_dead_ends=outline.has_dead_ends,
    )


def _read(layout: type[Layout], stored: StoredArrays) -> NgramModel:
    vocabulary = stored.vocabulary("vocabulary")
    return NgramModel(vocabulary, layout.read(stored, vocabulary))


_FORMAT = ArrayFormat(
    "n-gram model", {1: partial(_read, HashedNgrams), 2: partial(_read, CompactNgrams)}
)
