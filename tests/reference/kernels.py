"""The networks' kernels, in plain numpy and torch."""

import numpy as np
import torch

HEAD_WIDTH = 32


def rounded(rows, precision):
    if precision == "float32":
        return rows.astype(float)
    scales = np.abs(rows).max(1, keepdims=True).clip(min=1e-20).astype(float) / 127
    return np.rint(rows / scales) * scales


def linear(inputs, weight, bias, precision):
    return rounded(inputs, precision) @ rounded(weight, precision).T + bias


def attention(queries, memory, causal=False):
    """All of one sentence's queries attend to all of its memory. The arguments are tensors."""
    heads = []
    for query, keys, values in zip(
        *(part.split(HEAD_WIDTH, 1) for part in (queries, *memory.chunk(2, 1))), strict=True
    ):
        scores = query @ keys.T / HEAD_WIDTH**0.5
        if causal:
            scores = scores + torch.full_like(scores, -torch.inf).triu(1)
        heads.append(scores.softmax(1) @ values)
    return torch.cat(heads, 1)
