"""Attention and layer normalisation, by native kernels on a CPU and by torch elsewhere.

Torch's CPU kernels suit long sequences. On sentences they would take most of the training time.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array
from neural_features.kernels import _native
from neural_features.seq2seq.architectures.body import Layout, Padded


def as_array(tensor: Tensor) -> Array:
    """Numpy has no bfloat16, so the kernels take it as int16."""
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _as_tensor(array: Array) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.view(torch.bfloat16) if tensor.dtype == torch.int16 else tensor


def in_working_type(values: Tensor) -> Tensor:
    """In mixed precision on a CPU, even the residual stream is bfloat16, which saves many casts."""
    return values.bfloat16() if values.is_cpu and torch.is_autocast_enabled("cpu") else values


class LayerNorm(nn.LayerNorm):
    def forward(self, input: Tensor) -> Tensor:
        if not input.is_cpu:
            return super().forward(input)
        normed: Tensor = _Normalise.apply(input, self.weight, self.bias)  # type: ignore[no-untyped-call]
        return normed


def attend(queries: Tensor, asking: Layout, memory: Tensor, seen: Layout, causal: bool) -> Tensor:
    """Attention within each sentence. A row of `memory` holds keys and then values."""
    if not queries.is_cpu:
        padded = attend_padded(asking.padded(queries).values, seen.padded(memory), causal)
        return asking.packed(padded)
    spans = asking.sentences.offsets, seen.sentences.offsets, causal
    mixed: Tensor = _Attend.apply(queries, memory, spans)  # type: ignore[no-untyped-call]
    return mixed


def attend_padded(queries: Tensor, memory: Padded, causal: bool = False) -> Tensor:
    query, keys, values = (
        part.unflatten(2, (-1, _native.HEAD_WIDTH)).transpose(1, 2)
        for part in (queries, *memory.values.chunk(2, 2))
    )
    mask = None if causal else memory.present[:, None, None]
    mixed = functional.scaled_dot_product_attention(query, keys, values, mask, is_causal=causal)
    return mixed.transpose(1, 2).flatten(2)


class _Normalise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(x, gain)
        return _as_tensor(_native.normalise(as_array(x), as_array(gain), as_array(bias)))

    @staticmethod
    def backward(context: Any, *by_normed: Tensor) -> tuple[Tensor, ...]:
        arguments = map(as_array, (*context.saved_tensors, *by_normed))
        return tuple(map(_as_tensor, _native.normalise_back(*arguments)))


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, queries: Tensor, memory: Tensor, spans: tuple[Array, Array, bool]
    ) -> Tensor:
        context.save_for_backward(queries, memory)
        context.spans = spans
        return _as_tensor(_native.attend(as_array(queries), as_array(memory), *spans))

    @staticmethod
    def backward(context: Any, *by_mixed: Tensor) -> tuple[Tensor | None, ...]:
        queries, memory, gradient = map(as_array, (*context.saved_tensors, *by_mixed))
        query_offsets, key_offsets, causal = context.spans
        by_inputs = _native.attend_back(
            queries, memory, query_offsets, key_offsets, causal, gradient
        )
        return *map(_as_tensor, by_inputs), None
