"""One vocabulary of subwords for both languages (Sennrich et al. 2016)."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from decoder import Array, Ragged, Text
from neural_features.common.word_ids import MASKED, UNKNOWN

# SentencePiece reads "▁" as a space, so a literal "▁" is replaced by an em space. That is safe
# because no word contains white space.
_SPACE_MARK, _STAND_IN = "▁", "\u2003"
# SentencePiece removes the unknown piece's spelling from the training text, so that spelling is
# white space too.
_UNKNOWN_SPELLING = "\u2002"
# The network sees only this many characters of a word.
_LONGEST_WORD = 64
_RESERVED = MASKED + 1
_WORDS_PER_MERGE, _FEWEST_MERGES, _MOST_MERGES = 130, 1000, 16_000


class Subwords:
    """Words are cut one by one, so a phrase has the same subwords wherever it stands.

    `ids` maps SentencePiece's numbers to the network's ids. The ids below `predicted` are the
    reserved ids and the subwords of the target text. `of_source` lists, in ascending order, the
    reserved ids and the subwords of the source text.
    """

    def __init__(self, model: bytes, ids: Array, predicted: int, of_source: Array) -> None:
        self.model, self.ids, self.predicted, self.of_source = model, ids, predicted, of_source
        self._processor = SentencePieceProcessor(model_proto=model)
        self.spellings = [""] * len(self)
        for piece, subword_id in enumerate(ids.tolist()):
            if subword_id >= _RESERVED:
                self.spellings[subword_id] = self._processor.id_to_piece(piece)

    @classmethod
    def learn(cls, source: Text, target: Text, merges: int | None) -> Self:
        counts = Counter[str]()
        for text in (source, target):
            frequencies = np.bincount(text.ids.values, minlength=len(text.words)).tolist()
            for word, count in zip(_escaped(text.words), frequencies, strict=True):
                counts[word] += count
        if merges is None:
            merges = min(max(counts.total() // _WORDS_PER_MERGE, _FEWEST_MERGES), _MOST_MERGES)
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=(f"{word}\t{count}" for word, count in counts.items() if count),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=merges + len(set().union(*counts)) + 2,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            split_by_number=False,
            unk_piece=_UNKNOWN_SPELLING,
            bos_id=-1,
            eos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
        return cls._numbered(model.getvalue(), source, target)

    @classmethod
    def _numbered(cls, model: bytes, source: Text, target: Text) -> Self:
        processor = SentencePieceProcessor(model_proto=model)
        pieces = np.delete(np.arange(len(processor)), processor.unk_id())
        in_source, in_target = (
            np.isin(pieces, Ragged.of(processor.encode(_escaped(text.compact().words))).values)
            for text in (source, target)
        )
        ids = np.full(len(processor), UNKNOWN, np.int64)
        ids[pieces[np.argsort(~in_target, kind="stable")]] = _RESERVED + np.arange(len(pieces))
        of_source = np.union1d(np.arange(_RESERVED), ids[pieces[in_source]])
        return cls(model, ids, _RESERVED + int(in_target.sum()), of_source)

    def __len__(self) -> int:
        return _RESERVED + len(self.ids) - 1

    def encode(self, text: Text) -> Ragged:
        words = self.by_word(text)
        return Ragged(words.values, words.offsets[text.ids.offsets])

    def by_word(self, text: Text) -> Ragged:
        """A row for each word of the text."""
        pieces = self._processor.encode(_escaped(text.words), num_threads=1) if text.words else []
        words = Ragged.of(pieces).take(text.ids.values)
        return words.with_values(self.ids[words.values])

    @cached_property
    def opens_word(self) -> Array:
        """For each id, whether a word starts with that subword."""
        return np.array([spelling.startswith(_SPACE_MARK) for spelling in self.spellings])

    @staticmethod
    def is_spelt(ids: Array) -> Array:
        """Whether each id, or each class, is a subword and not a reserved one."""
        return ids >= _RESERVED

    def labels(self, ids: Array, reverse: bool = False) -> Array:
        """The output class of each subword. Those that the predicted side never had are UNKNOWN."""
        if not reverse:
            return np.where(ids < self.predicted, ids, UNKNOWN)
        classes = np.full(len(self), UNKNOWN)
        classes[self.of_source] = np.arange(len(self.of_source))
        labels: Array = classes[ids]
        return labels

    def words(self, ids: Sequence[int]) -> list[str]:
        spelt = "".join(self.spellings[subword_id] for subword_id in ids).split(_SPACE_MARK)
        return [word.replace(_STAND_IN, _SPACE_MARK) for word in spelt if word]


def _escaped(words: Sequence[str]) -> list[str]:
    return [word[:_LONGEST_WORD].replace(_SPACE_MARK, _STAND_IN) for word in words]
