"""A pretend CUDA device, on which the GPU branches run with real numbers on a CPU.

A tensor is "on the device" if its storage carries a flag, so views and `.data` follow their base.
Every call to torch passes through `_PretendDevice`, which refuses what CUDA refuses and flags the
results. The device knows nothing of speed, memory, NCCL or the order in which a GPU sums.

Use `pretend_cuda()` within a test. `pytest -p support.pretend_cuda -m gpu` runs the tests that
need a GPU on this device. Only the thread that entered `pretend_cuda()` sees the device.
"""

from contextlib import ExitStack, contextmanager
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode

_CUDA = torch.device("cuda", 0)

# CUDA's autocast treats these operations differently from the CPU's; see ATen/autocast_mode.h.
_AUTOCAST_TO_FLOAT32 = {
    *("exp", "log", "log1p", "rsqrt", "reciprocal", "pow", "__pow__", "square", "softplus"),
    *("softmax", "log_softmax", "logsumexp", "sum", "cumsum", "norm", "normalize", "layer_norm"),
}
_AUTOCAST_TO_BFLOAT16 = {"einsum", "mv"}
_CUDNN_RECURRENCES, _CELLS = {"gru", "lstm"}, {"gru_cell", "lstm_cell"}
_PRODUCTS = {"matmul", "__matmul__", "mm", "bmm", "addmm", "mv"}
_PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}
_ACROSS_DEVICES = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}


def is_on_device(tensor):
    return hasattr(tensor.untyped_storage(), "is_on_pretend_device")


def _tensors_in(value):
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors_in(item)


def _put_on_device(value):
    for tensor in _tensors_in(value):
        tensor.untyped_storage().is_on_pretend_device = True
    return value


class _PretendDevice(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name == "__get__":
            return _attribute(function, args[0])
        if name in ("to", "cpu", "cuda"):
            return _moved(name, *args, **kwargs)
        if name in _ACROSS_DEVICES or name == "_parse_to":
            return function(*args, **kwargs)
        if kwargs.get("device") is not None:
            if torch.device(kwargs["device"]).type != "cuda":
                return function(*args, **kwargs)
            return _put_on_device(function(*args, **kwargs | {"device": "cpu"}))
        operands = list(_tensors_in([args, list(kwargs.values())]))
        if not any(map(is_on_device, operands)):
            return function(*args, **kwargs)
        _refuse_as_cuda_does(name, args, operands)
        result = function(*_autocast_as_cuda_does(name, args), **kwargs)
        # The lengths of packed sequences stay on the CPU.
        _put_on_device(result[0] if name in _PACKING else result)
        return result


def _attribute(getter, tensor):
    name = getattr(getter.__self__, "__name__", "")
    if not is_on_device(tensor):
        return getter(tensor)
    # `is_cuda` stays false, because torch's own modules would answer it by calling cuDNN.
    pretended = {"device": _CUDA, "is_cpu": False}
    return pretended[name] if name in pretended else _put_on_device(getter(tensor))


def _moved(method, tensor, *args, copy=False, **kwargs):
    if method != "to":
        args = [method]
    elif args and isinstance(args[0], torch.Tensor):
        args = ["cuda" if is_on_device(args[0]) else "cpu", args[0].dtype]
    device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
    to_device = device.type == "cuda" if device else is_on_device(tensor)
    result = tensor.to(dtype or tensor.dtype, copy=copy or to_device != is_on_device(tensor))
    return _put_on_device(result) if to_device else result


def _refuse_as_cuda_does(name, args, operands):
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert a cuda tensor to numpy")
    if name in _PRODUCTS and not operands[0].is_floating_point():
        raise RuntimeError(f"{name} is not implemented for integers on cuda")
    if name in _CUDNN_RECURRENCES and torch.is_autocast_enabled("cpu"):
        raise RuntimeError(f"cuDNN would run {name} in float16, where small gradients vanish")
    if name in _CELLS and torch.is_autocast_enabled("cpu"):
        raise RuntimeError(f"some versions of torch lack {name} for bfloat16 on cuda")
    if name in _PACKING and is_on_device(args[1]):
        raise RuntimeError("the lengths of packed sequences must be on the cpu")
    if name in ("__getitem__", "__setitem__"):
        # Indices may be on the CPU, but a tensor on the CPU takes no indices from the device.
        operands = [args[0], *_tensors_in(args[2:])]
    elif name in _PACKING | _CUDNN_RECURRENCES:
        operands = [operand for operand in operands if operand.is_floating_point()]
    # A single number on the CPU may join an operation on the device, but cannot receive its result.
    receives = name.endswith("_") and not name.endswith("__") and not is_on_device(operands[0])
    if receives or any(operand.ndim and not is_on_device(operand) for operand in operands):
        raise RuntimeError(f"{name}: expected all tensors to be on the same device")


def _autocast_as_cuda_does(name, args):
    if name not in _AUTOCAST_TO_FLOAT32 | _AUTOCAST_TO_BFLOAT16:
        return args
    if not torch.is_autocast_enabled("cpu"):
        return args
    dtype = torch.float32 if name in _AUTOCAST_TO_FLOAT32 else torch.bfloat16
    return [
        arg.to(dtype) if isinstance(arg, torch.Tensor) and arg.is_floating_point() else arg
        for arg in args
    ]


class _Autocast(torch.autocast):
    """CUDA's autocast is played by the CPU's. Autocast for the CPU leaves the device as it is."""

    def __init__(self, device_type, dtype=None, enabled=True, cache_enabled=None):
        if device_type != "cuda":
            dtype, enabled = None, torch.is_autocast_enabled("cpu")
        super().__init__("cpu", dtype, enabled, cache_enabled)


@contextmanager
def pretend_cuda(bfloat16=True):
    """Without `bfloat16`, the device is an older GPU, on which training stays in float32."""
    answers = {
        "is_available": True,
        "device_count": 1,
        "is_bf16_supported": bfloat16,
        "is_current_stream_capturing": False,
    }
    with ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(mock.patch.object(torch.cuda, name, lambda a=answer, **_: a))
        stack.enter_context(mock.patch.object(torch, "autocast", _Autocast))
        stack.enter_context(_PretendDevice())
        yield


def pytest_configure(config):
    stack = ExitStack()
    stack.enter_context(pretend_cuda())
    config.add_cleanup(stack.close)
