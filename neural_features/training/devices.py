"""The device and the threads on which torch runs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

from decoder import Runtime, UserError
from neural_features.kernels import _native
from neural_features.training.busy_cores import share_busy_cores
from neural_features.training.team import local_rank


def torch_device(runtime: Runtime) -> torch.device:
    """Apply the thread count, and choose the device."""
    if runtime.device == "cuda" and not torch.cuda.is_available():
        raise UserError("no CUDA device is available; use --device cpu, or auto")
    torch.set_num_threads(runtime.threads)
    if runtime.device == "cpu" or not torch.cuda.is_available():
        share_busy_cores(runtime.threads)
        return torch.device("cpu")
    if (rank := local_rank()) is not None:
        if rank >= (count := torch.cuda.device_count()):
            raise UserError(f"this machine has {count} CUDA devices; start a process for each")
        torch.cuda.set_device(rank)
    return torch.device("cuda")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has instructions that multiply in bfloat16."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return _native.multiplies_bfloat16()


@contextmanager
def single_threaded_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool in which each thread runs torch single-threaded.

    The caller's torch thread count is restored afterwards.
    """
    threads_before = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads_before)
