"""Calling a Hugging Face network on whole sentences, or for one step of many prefixes."""

from typing import Any

import torch
from torch import Tensor
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    Cache,
    DynamicCache,
    DynamicLayer,
    EncoderDecoderCache,
)
from transformers.modeling_outputs import BaseModelOutput

from neural_features.pretrained.options import UseOptions
from neural_features.pretrained.stored import Origin
from neural_features.pretrained.translating.scattered import rows_of
from neural_features.pretrained.translating.subwords import Subwords


class Network:
    """Ids are padded with negative numbers. A causal LM ignores the encoder's inputs."""

    def __init__(
        self, origin: Origin, options: UseOptions, dtype: torch.dtype, device: torch.device
    ) -> None:
        self.has_encoder, self.device = origin.config.is_encoder_decoder, device
        self.subwords = Subwords.of(origin.tokenizer(), origin.config, options)
        kind = AutoModelForSeq2SeqLM if self.has_encoder else AutoModelForCausalLM
        self.model = origin.network(kind, dtype).to(device)

    def logits(self, encoder_inputs: Tensor, inputs: Tensor, cache: Cache | None = None) -> Tensor:
        """The scores of the subword after each of `inputs`."""
        arguments: dict[str, Any] = {"input_ids": inputs.clamp(min=0)}
        if self.has_encoder:
            arguments = {
                "input_ids": encoder_inputs.clamp(min=0),
                "attention_mask": encoder_inputs >= 0,
                "decoder_input_ids": arguments["input_ids"],
            }
        logits: Tensor = self.model(**arguments, cache=cache, use_cache=cache is not None).logits
        return logits


class Steps:
    """Runs the decoder for the last subword of many prefixes that have the same length.

    Prefixes form a tree, so each keeps only the keys and values of its last subword, in a *slot*.
    A step reads the slots of each prefix's ancestors.
    """

    def __init__(self, network: Network, encoder_inputs: Tensor) -> None:
        """Encode each sentence once, by a first step that also shows the shapes of the states."""
        self._network, self._present = network, encoder_inputs >= 0
        own, cross = DynamicCache(), DynamicCache()
        rows = len(encoder_inputs) if network.has_encoder else 1
        any_subword = torch.full((rows, 1), network.subwords.end, device=network.device)
        cache = EncoderDecoderCache(own, cross) if network.has_encoder else own
        self.vocabulary = network.logits(encoder_inputs, any_subword, cache).shape[-1]
        self._slots, self._encoded = _by_subword(own), _by_subword(cross)
        self.slot_bytes = sum(part[0].nbytes for layer in self._slots for part in layer)

    def run(self, subwords: Tensor, paths: Tensor, sentence: Tensor) -> Tensor:
        """The logits after each prefix. A row of `paths` has the slots of all its subwords."""
        own = Cache(layers=[_SlotLayer(slots, paths) for slots in self._slots])
        model, inputs = self._network.model, subwords[:, None]
        if not self._network.has_encoder:
            return self._network.logits(inputs, inputs, own)[:, 0]
        present = self._present[sentence]
        rows = sentence[:, None] * present.shape[1] + torch.arange(present.shape[1]).to(sentence)
        cross = Cache(layers=[_EncodedLayer(keys, values, rows) for keys, values in self._encoded])
        # The cache has the encoder's keys and values, so only the shape of its output is read.
        unread = self._encoded[0][0].new_zeros(()).expand(*present.shape, 1)
        logits: Tensor = model(
            decoder_input_ids=inputs,
            encoder_outputs=BaseModelOutput(unread),
            attention_mask=present,
            cache=EncoderDecoderCache(own, cross),
            use_cache=True,
        ).logits
        return logits[:, 0]

    def reserve(self, count: int) -> None:
        """Make room for this many slots in all."""
        for layer in self._slots:
            for side, old in enumerate(layer):
                if len(old) < count:
                    layer[side] = old.new_empty(2 * count, *old.shape[1:])
                    layer[side][: len(old)] = old

    def keep(self, slots: Tensor) -> None:
        """Move these slots to the front, in their order."""
        for layer in self._slots:
            for part in layer:
                part[: len(slots)] = part.index_select(0, slots)


class _SlotLayer(DynamicLayer):  # type: ignore[misc]
    def __init__(self, slots: list[Tensor], paths: Tensor) -> None:
        super().__init__()
        self._slots, self._paths = slots, paths

    def get_seq_length(self) -> int:
        return self._paths.shape[1] - 1

    def update(
        self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        keys, values = self._slots
        return self._with_past(keys, key_states), self._with_past(values, value_states)

    def _with_past(self, slots: Tensor, new: Tensor) -> Tensor:
        slots.index_copy_(0, self._paths[:, -1], new[:, :, 0])
        return rows_of(slots, self._paths)


class _EncodedLayer(DynamicLayer):  # type: ignore[misc]
    """Finds the keys and values of each prefix's sentence only when the layer reads them."""

    def __init__(self, keys: Tensor, values: Tensor, rows: Tensor) -> None:
        self._parts, self._rows = {"keys": keys, "values": values}, rows

    def get_seq_length(self) -> int:
        return self._rows.shape[1]

    def __getattr__(self, name: str) -> Tensor:
        if name not in self._parts:
            raise AttributeError(name)
        return rows_of(self._parts[name], self._rows)


def _by_subword(cache: Any) -> list[list[Tensor]]:
    """Each layer's keys and values, with a row for each subword of each sentence."""
    return [
        [part.transpose(1, 2).flatten(0, 1).contiguous() for part in (layer.keys, layer.values)]
        for layer in cache.layers
    ]
