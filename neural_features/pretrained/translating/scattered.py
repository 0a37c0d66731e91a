"""Keys and values that stay where they are stored, until something needs them side by side."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from torch.utils._pytree import tree_map_only

from neural_features.pretrained.translating import _native

_DESCRIBING = {
    Tensor.size,
    *(getattr(Tensor, name).__get__ for name in ("shape", "ndim", "dtype", "device")),
}


def rows_of(slots: Tensor, rows: Tensor) -> Tensor:
    """`slots[rows]` in the shape [prefixes, heads, rows, width], as attention takes it."""
    _, heads, width = slots.shape
    if not (slots.is_cpu and slots.dtype == torch.bfloat16 and width % _native.LANES == 0):
        return _gathered(slots, rows)
    shape = len(rows), heads, rows.shape[1], width
    scattered = slots.new_empty(()).expand(shape).as_subclass(_Scattered)
    scattered.slots, scattered.rows = slots, rows
    return scattered


def _gathered(slots: Tensor, rows: Tensor) -> Tensor:
    gathered: Tensor = slots.index_select(0, rows.ravel()).unflatten(0, rows.shape)
    return gathered.transpose(1, 2)


class _Scattered(Tensor):
    """Torch's attention reads this tensor in place. Any other operation gets a gathered copy.

    A network of any architecture therefore computes what it would with an ordinary tensor.
    """

    slots: Tensor
    rows: Tensor

    @classmethod
    def __torch_function__(
        cls, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        with torch._C.DisableTorchFunctionSubclass():
            if function in _DESCRIBING:
                return function(*args, **kwargs)
            if function is scaled_dot_product_attention and _is_plain(args, kwargs):
                return _attend(*args, kwargs.get("attn_mask"), kwargs.get("scale"))
            args, kwargs = tree_map_only(
                cls, lambda part: _gathered(part.slots, part.rows), (args, kwargs)
            )
            return function(*args, **kwargs)


def _is_plain(arguments: Sequence[Any], keywords: dict[str, Any]) -> bool:
    """Whether a call of attention asks for no more than the kernel does."""
    if len(arguments) != 3 or keywords.get("is_causal") or keywords.get("dropout_p"):
        return False
    _, keys, values = arguments
    return type(keys) is type(values) is _Scattered and keys.shape == values.shape


def _attend(*arguments: Any) -> Tensor:
    queries, keys, values, mask, scale = arguments
    bias = torch.zeros(*queries.shape[:3], keys.shape[2])
    if mask is not None:
        bias += torch.where(mask, 0, -torch.inf) if mask.dtype == torch.bool else mask
    scaled = queries.float() * (1 / math.sqrt(queries.shape[3]) if scale is None else scale)
    mixed = _native.attend(
        scaled.flatten(1, 2).contiguous().numpy(),
        keys.slots.view(torch.uint16).numpy(),
        values.slots.view(torch.uint16).numpy(),
        keys.rows.numpy(),
        bias.flatten(1, 2).numpy(),
    )
    return torch.from_numpy(mixed).view(queries.shape).to(queries.dtype)
