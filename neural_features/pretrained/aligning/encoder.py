"""A vector for each word in its sentence, from a pretrained encoder."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel

from decoder import Array, Ragged, Text
from neural_features.pretrained.stored import Origin
from neural_features.seq2seq.pairs import padded

_SUBWORDS_AT_ONCE = {"cpu": 512, "cuda": 16_384}  # Small batches need the least padding.
_LONGEST_WINDOW = 512
_MOST_SUBWORDS_OF_A_WORD = 32
_SIGNS = "▁￭␣"  # The toolkit's tokenisers mark spacing with these, and no encoder knows them.
# A sentence's mean vector is taken as if it had this many more subwords, each of them zero.
_SHRINKAGE = 3


class _Window(NamedTuple):
    """Subwords that are read together. Those from `first` up to `last` get their vectors here."""

    start: int
    stop: int
    first: int
    last: int


class Encoder:
    def __init__(self, origin: Origin, dtype: torch.dtype, device: torch.device) -> None:
        self.tokenizer, self.device = origin.tokenizer(), device
        self.model = origin.network(AutoModel, dtype, unused="pooler").to(device)
        if hasattr(self.model, "pooler"):
            self.model.pooler = None
        special = self.tokenizer("")["input_ids"]
        self._opening, self._closing = special[:-1], special[-1:]
        # RoBERTa counts its positions from 2.
        positions = getattr(origin.config, "max_position_embeddings", _LONGEST_WINDOW) - 2
        self._width = min(positions, _LONGEST_WINDOW) - len(special)

    def subwords(self, text: Text) -> Ragged:
        """The ids of each of `text.words`. Every word has at least one."""
        spelt = [f" {word.strip(_SIGNS) or word}" for word in text.words]
        rows = self.tokenizer(spelt, add_special_tokens=False, verbose=False)["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        return Ragged.of((ids[:_MOST_SUBWORDS_OF_A_WORD] or unknown for ids in rows), np.int64)

    def word_vectors(self, sentences: Ragged, subwords: Ragged) -> Tensor:
        """Vectors of length 1, as [sentences, words, width]. Padding has zeros.

        Much of each vector tells only of the language and of the sentence as a whole. Subtracting
        the sentence's mean leaves what sets a word apart.
        """
        by_word = subwords.take(sentences.values)
        by_sentence = Ragged(by_word.values, by_word.offsets[sentences.offsets])
        vectors = self._subword_vectors(by_sentence)
        sentence, word = self._placed(by_sentence.rows), self._placed(by_word.rows)
        sums = vectors.new_zeros(len(sentences), vectors.shape[1]).index_add(0, sentence, vectors)
        means = sums / self._placed(by_sentence.lengths + _SHRINKAGE)[:, None]
        words = vectors.new_zeros(len(by_word), vectors.shape[1])
        words = words.index_add(0, word, vectors - means[sentence])
        table = words.new_zeros(len(sentences), sentences.lengths.max(), words.shape[1])
        places = self._placed(sentences.rows), self._placed(sentences.positions)
        return table.index_put(places, torch.nn.functional.normalize(words, dim=1))

    def _subword_vectors(self, sentences: Ragged) -> Tensor:
        edges = sentences.offsets.tolist()
        windows = [window for span in pairwise(edges) for window in self._windows(*span)]
        windows.sort(key=lambda window: window.start - window.stop)
        ids, parts, places = sentences.values.tolist(), [], []
        while windows:
            longest = windows[0].stop - windows[0].start + len(self._opening + self._closing)
            count = max(_SUBWORDS_AT_ONCE[self.device.type] // longest, 1)
            batch, windows = windows[:count], windows[count:]
            rows = (self._opening + ids[start:stop] + self._closing for start, stop, _, _ in batch)
            inputs = padded(Ragged.of(rows)).to(self.device)
            present = inputs >= 0
            inputs = inputs.where(present, self.tokenizer.pad_token_id or 0)
            states = self.model(input_ids=inputs, attention_mask=present).last_hidden_state
            for of_window, (start, _, first, last) in zip(states, batch, strict=True):
                shift = len(self._opening) - start
                parts.append(of_window[first + shift : last + shift])
                places.append(np.arange(first, last))
        return torch.cat(parts).float()[self._placed(np.argsort(np.concatenate(places)))]

    def _windows(self, start: int, stop: int) -> Iterator[_Window]:
        """Cover a sentence. If it is too long, windows overlap so that each subword has context."""
        margin, first = self._width // 4, start
        while first < stop:
            left = max(min(first - margin, stop - self._width), start)
            right = min(left + self._width, stop)
            last = stop if right == stop else right - margin
            yield _Window(left, right, first, last)
            first = last

    def _placed(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)
