"""Running a function over shards: in threads, or on a cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

from decoder.base.pools import in_order
from decoder.base.runtime import Runtime, default_memory
from decoder.files.scratch import scratch_folder
from smt.sharding.cluster import Cluster

logger = logging.getLogger(__name__)

Shard = TypeVar("Shard")
Result = TypeVar("Result")

# In bytes of memory.
_PROGRAM = 100_000_000
SMALLEST_SHARD = 16_000_000
_COMFORTABLE_SHARD = 200_000_000
# Every shard writes a part for every bucket, so many shards mean very many small parts. Past this
# number, the shards grow instead if the budget allows.
_MANY_SHARDS = 128


class Workers:
    """Runs a job's shards within a memory budget. Their temporary files go in `folder`.

    The number of shards varies with the budget and the threads, so a job's result must not depend
    on where its shards are cut.
    """

    def __init__(self, folder: Path, threads: int, spare: int, cluster: Cluster | None) -> None:
        self.folder, self._cluster, self._spare = folder, cluster, spare
        self._threads = max(min(threads, spare // SMALLEST_SHARD), 1)
        self._pool = ThreadPoolExecutor(self._threads)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def shard_count(self, job_bytes: float, comfortable: int = _COMFORTABLE_SHARD) -> int:
        """How many shards to cut a job into, if it would take `job_bytes` of memory uncut.

        There are enough shards to fit the budget, to keep each near the `comfortable` size, and to
        give every thread work.
        """
        by_process = self._cluster.threads() if self._cluster else [self._threads]
        allowed = max(self._spare // max(*by_process, self._threads), SMALLEST_SHARD)
        count = max(
            job_bytes / allowed,
            min(job_bytes / comfortable, _MANY_SHARDS),
            min(job_bytes / SMALLEST_SHARD, sum(by_process) - 1),
        )
        whole, threads = int(count) + 1, sum(by_process)
        # A multiple of the threads leaves none of them idle during the last shards.
        return whole + -whole % threads if whole > threads else whole

    def map(self, function: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        """Yield the results in order. Only a few are computed ahead, which bounds the memory."""
        return (self._cluster.map if self._cluster else self.map_here)(function, shards)

    def map_here(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """Like `map`, but in this process's threads even if there is a cluster."""
        return in_order(self._pool, function, shards, ahead=self._threads)


@contextmanager
def workers_for(runtime: Runtime, held_bytes: int) -> Iterator[Workers]:
    """`held_bytes` is what the caller keeps in memory whatever the budget."""
    least = _PROGRAM + held_bytes
    if runtime.memory and runtime.memory < least:
        logger.warning(
            "This step needs about %s MB for this text, so it goes over the memory budget",
            f"{(least + SMALLEST_SHARD) / 1e6:,.0f}",
        )
    spare = (runtime.memory or default_memory()) - least
    with (
        scratch_folder(runtime.temp_dir) as folder,
        closing(Cluster(runtime.cluster, folder)) if runtime.cluster else nullcontext() as cluster,
        closing(Workers(folder, runtime.threads, spare, cluster)) as workers,
    ):
        yield workers
