"""Threads that do not change the result."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import torch

from decoder import Runtime
from neural_features.training import Map, start_torch


@contextmanager
def workers(runtime: Runtime) -> Iterator[tuple[torch.device, Map]]:
    """The device, and a `map` over threads.

    Torch itself gets one thread in each, since its sums depend on how many it has. The caller's
    own thread count and random numbers are as they were afterwards.
    """
    threads_before = torch.get_num_threads()
    pool = ThreadPoolExecutor(runtime.threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        with torch.random.fork_rng(devices=[]):
            device = start_torch(replace(runtime, threads=1))
            yield device, pool.map if device.type == "cpu" else map
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads_before)
