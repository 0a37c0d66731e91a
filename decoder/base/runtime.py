"""The threads, device, seed and other resources with which a job runs."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from decoder.base.errors import UserError

Device = Literal["auto", "cpu", "cuda"]


def default_memory() -> int:
    """Half of the machine's memory, in bytes."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2


def is_follower() -> bool:
    """Whether `torchrun` started this process with a rank above 0. Only rank 0 writes results."""
    return _from_torchrun("RANK", 0) > 0


def _from_torchrun(name: str, default: int) -> int:
    return int(os.environ[name]) if "TORCHELASTIC_RUN_ID" in os.environ else default


def thread_count(requested: int | None) -> int:
    """The requested number of threads. The default is this process's share of the cores."""
    if requested is None:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return max((len(usable) or os.cpu_count() or 1) // _from_torchrun("LOCAL_WORLD_SIZE", 1), 1)
    if requested < 1:
        raise UserError(f"threads must be at least 1, not {requested}")
    return requested


@dataclass(frozen=True)
class Runtime:
    threads: int = 1
    device: Device = "auto"
    seed: int = 1
    memory: int | None = None  # A budget in bytes.
    temp_dir: Path | None = None
    cluster: str | None = None  # The address of a Dask scheduler.
