"""Where a trained network runs: in the native kernels on some threads, or in torch on a GPU."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from decoder import Runtime

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")


def runs_on_gpu(runtime: Runtime) -> bool:
    """Importing torch takes seconds, so it is asked only on a machine that has a GPU's driver."""
    if runtime.device != "auto":
        return runtime.device == "cuda"
    if "torch" not in sys.modules and not _has_gpu_driver():
        return False
    import torch

    return torch.cuda.is_available()


def _has_gpu_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # Torch presents AMD's GPUs as CUDA devices too.
    return True


class Workers:
    """Threads for work whose time is spent in kernels, which release the interpreter's lock."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None

    def map(self, work: Callable[[_Part], _Result], parts: Sequence[_Part]) -> list[_Result]:
        return list((self._pool.map if self._pool and len(parts) > 1 else map)(work, parts))

    def slices(self, count: int, fewest: int, most: int) -> list[slice]:
        """Equal runs of at most `most` rows. Long ones are shared evenly by the threads."""
        parts = -(-count // most)
        parts = max(parts, min(-(-parts // self.threads) * self.threads, count // fewest))
        return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
