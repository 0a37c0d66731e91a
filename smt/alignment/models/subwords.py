"""An aligner for small corpora, in which the forms of a word share statistics through their pieces.

An HMM is trained on each of several views of the text: whole words, and byte-pair pieces of a few
sizes. With V views, and u and u' ranging over the units of a view that overlap tokens i and j,

    p(i-j) = 1/V Σ_v max p_v(u-u')

The views make different mistakes, so their mean is better than any of them. The tokens may be words
or subwords.
"""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt

from decoder.base.errors import UserError
from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.files.manifest import RESTORE, DamageError
from decoder.files.settings import Settings
from smt.alignment.models.hmm import Hmm, HmmOptions
from smt.alignment.models.parameters import Parameters
from smt.alignment.protocol import Predictions
from smt.corpus.links import Links
from smt.corpus.parallel_text import MAX_TRAINING_WORDS
from smt.submodels.jobs import TrainingJob
from smt.text.processing import SIDES
from smt.text.raw.subwords import WORD_START, byte_pair_model, words_in_pieces

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

_WHOLE_WORDS = 0  # Stands for the view without pieces, among the numbers of pieces.
_LEAST_BEST_LINK = 0.2  # A word whose likeliest link is less likely than this has no link.
_POSITION_BITS = 16


def _as_list(value: Any) -> Any:
    """A flag gives the numbers as one string, such as "2000,500"."""
    return value.split(",") if isinstance(value, str) else value


class SubwordOptions(HmmOptions):
    pieces: Annotated[list[PositiveInt], BeforeValidator(_as_list)] = Field(
        default=[2000, 700, 250], min_length=1, description="The number of pieces in each view."
    )


class _View(NamedTuple):
    units: Text
    # For each unit of the text, the positions in its sentence of the first and last token in it.
    first: Array
    last: Array


def _folded(word: str) -> str:
    """The word in lower case, unless that would move the places of its letters."""
    lower = word.lower()
    return lower if len(lower) == len(word) else word


class _Words:
    """The words that the tokens of a text spell."""

    def __init__(self, tokens: Text) -> None:
        self._tokens, self._are_pieces = tokens, words_in_pieces(tokens.words)
        self.text = Text.of(map(self._words_of, tokens.sentences()))

    def _words_of(self, tokens: list[str]) -> list[str]:
        words = "".join(tokens).split(WORD_START) if self._are_pieces else tokens
        return [_folded(word.replace(WORD_START, "_")) for word in words if word]

    def view(self, pieces: "SentencePieceProcessor | None") -> _View:
        units, tokens = self._units(pieces), self._tokens
        token_lengths = [
            len(token) - self._are_pieces * token.count(WORD_START) for token in tokens.words
        ]
        unit_lengths = [len(unit) - unit.count(WORD_START) for unit in units.words]
        token_ends = np.cumsum(np.array(token_lengths, int)[tokens.ids.values])
        edges = offsets_of(np.array(unit_lengths, int)[units.ids.values])
        first, last = np.searchsorted(token_ends, [edges[:-1], edges[1:] - 1], side="right")
        sentence_starts = tokens.ids.offsets[units.ids.rows]
        return _View(units, first - sentence_starts, last - sentence_starts)

    def _units(self, pieces: "SentencePieceProcessor | None") -> Text:
        if pieces is None:
            return self.text

        def split(word: str) -> list[str]:
            first, *rest = pieces.encode(f" {word}", out_type=str)
            return [first + rest[0], *rest[1:]] if first == WORD_START and rest else [first, *rest]

        by_word = {word: split(word) for word in self.text.words}

        def units_of(words: list[str]) -> list[str]:
            units = [piece for word in words for piece in by_word[word]]
            return units if len(units) <= MAX_TRAINING_WORDS else words

        return Text.of(map(units_of, self.text.sentences()))


def _open_pieces(folder: Path, size: int, side: str) -> "SentencePieceProcessor | None":
    from sentencepiece import SentencePieceProcessor

    if size == _WHOLE_WORDS:
        return None
    path = folder / f"{side}-{size}.spm"
    try:
        return SentencePieceProcessor(model_proto=path.read_bytes())
    except (OSError, RuntimeError):
        raise DamageError(f"{path} is missing or cut short; {RESTORE}") from None


def _views(sides: list[_Words], folder: Path, size: int) -> list[_View]:
    return [
        words.view(_open_pieces(folder, size, side))
        for side, words in zip(SIDES, sides, strict=True)
    ]


def _token_links(predicted: Predictions, source: _View, target: _View) -> tuple[Array, Array]:
    """The links between tokens as sorted keys, and the best probability that each has."""
    assert predicted.candidates is not None and predicted.probabilities is not None
    source_units, target_units = predicted.candidates.tokens(source.units, target.units)
    heights = (source.last - source.first + 1)[source_units]
    widths = (target.last - target.first + 1)[target_units]
    offsets = offsets_of(heights * widths)
    cells = Ragged(np.empty(offsets[-1], bool), offsets)
    link = cells.rows
    row, column = np.divmod(cells.positions, widths[link])
    keys = predicted.candidates.source.rows[link].astype(np.int64)
    keys = keys << _POSITION_BITS | source.first[source_units][link] + row
    keys = keys << _POSITION_BITS | target.first[target_units][link] + column
    distinct, which = np.unique(keys, return_inverse=True)
    best = np.zeros(len(distinct), np.float32)
    np.maximum.at(best, which, predicted.probabilities[link])
    return distinct, best


def _best_partners(text: Text, tokens: Array, partners: Array, probabilities: Array) -> Ragged:
    order = np.argsort(-probabilities, kind="stable")
    order = order[probabilities[order] >= _LEAST_BEST_LINK]
    linked, firsts = np.unique(tokens[order], return_index=True)
    best = np.full(len(text.ids.values), -1, np.int32)
    best[linked] = partners[order[firsts]]
    return text.ids.with_values(best)


class Subwords:
    """HMMs over words and over their pieces, averaged."""

    Options: ClassVar[type[Settings]] = SubwordOptions
    symmetrisation = "posterior"

    def __init__(self) -> None:
        self._open = lru_cache(16)(Parameters.open)  # A large corpus is aligned in many calls.

    def train(self, job: TrainingJob, options: SubwordOptions) -> None:
        assert job.source is not None
        sides = [_Words(job.source), _Words(job.target)]
        for size in sorted({_WHOLE_WORDS, *options.pieces}):
            for side, words in zip(SIDES, sides, strict=True) if size != _WHOLE_WORDS else ():
                lines = [" " + " ".join(sentence) for sentence in words.text.sentences()]
                (job.folder / f"{side}-{size}.spm").write_bytes(byte_pair_model(lines, size))
            source, target = (view.units for view in _views(sides, job.folder, size))
            (folder := job.folder / f"view-{size}").mkdir()
            Hmm().train(replace(job, source=source, target=target, folder=folder), options)

    def align(
        self, source: Text, target: Text, options: SubwordOptions, folder: Path, runtime: Runtime
    ) -> Predictions:
        sides, by_view = [_Words(source), _Words(target)], []
        for size in sorted({_WHOLE_WORDS, *options.pieces}):
            if not (folder / f"view-{size}").is_dir():
                raise UserError(f"{folder} has no view of {size} pieces; train it again with them")
            sources, targets = _views(sides, folder, size)
            hmm = self._open(folder / f"view-{size}")
            predicted = hmm.predict(sources.units, targets.units, runtime.threads)
            by_view.append(_token_links(predicted, sources, targets))
        keys, probabilities = map(np.concatenate, zip(*by_view, strict=True))
        keys, which = np.unique(keys, return_inverse=True)
        probabilities = (np.bincount(which, probabilities) / len(by_view)).astype(np.float32)
        pair, i, j = keys >> 2 * _POSITION_BITS, *np.divmod(keys % (1 << 32), 1 << _POSITION_BITS)
        offsets = offsets_of(np.bincount(pair, minlength=len(source)))
        links = Links(Ragged(i.astype(np.int32), offsets), Ragged(j.astype(np.int32), offsets))
        source_tokens, target_tokens = links.tokens(source, target)
        return Predictions(
            _best_partners(target, target_tokens, i, probabilities),
            _best_partners(source, source_tokens, j, probabilities),
            links,
            probabilities,
        )
