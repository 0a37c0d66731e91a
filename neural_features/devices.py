"""Where torch runs."""

import torch

from decoder import Runtime, UserError


def torch_device(runtime: Runtime) -> torch.device:
    """Apply the thread count, and choose the device."""
    if runtime.device == "cuda" and not torch.cuda.is_available():
        raise UserError("no CUDA device is available; use --device cpu, or auto")
    torch.set_num_threads(runtime.threads)
    return torch.device("cuda" if runtime.device != "cpu" and torch.cuda.is_available() else "cpu")
