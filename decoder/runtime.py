"""How a job runs, as opposed to what it computes."""

import os
from dataclasses import dataclass
from typing import Literal

from decoder.errors import UserError

Device = Literal["auto", "cpu", "cuda"]


def thread_count(requested: int | None) -> int:
    """The requested number of threads or, given None, that of the usable cores."""
    if requested is None:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return len(usable) or os.cpu_count() or 1
    if requested < 1:
        raise UserError(f"threads must be at least 1, not {requested}")
    return requested


@dataclass(frozen=True)
class Runtime:
    threads: int = 1
    device: Device = "auto"
    seed: int = 1
