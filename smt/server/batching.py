"""One thread that translates together all the requests that arrived while it was busy."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from smt.server.refusals import QueueFull
from smt.translating.source_lines import SourceLine

_Result = TypeVar("_Result")
Translate = Callable[[Sequence[SourceLine]], Sequence[_Result]]


def size_of(lines: Sequence[SourceLine]) -> int:
    """An empty line counts as a token, since it takes time too."""
    return sum(len(line.words) or 1 for line in lines)


@dataclass(eq=False, slots=True)
class _Job:
    lines: Sequence[SourceLine]
    size: int
    translate: Translate[Any]  # Neighbouring jobs with the same function share a batch.
    answer: asyncio.Future[Any]


class Batcher:
    """A queue of requests, to be used from a single event loop. All sizes are in tokens.

    Cancelling the future of a request takes the request out of the queue.
    """

    def __init__(self, translate: Translate[str], batch_size: int, queue_size: int) -> None:
        self._translate, self._batch_size, self._queue_size = translate, batch_size, queue_size
        self._jobs: OrderedDict[_Job, None] = OrderedDict()
        self._thread = ThreadPoolExecutor(1)
        self._is_draining = False
        self._lock = threading.Lock()  # For `_jobs` and `_is_draining`, which the thread shares.
        self.waiting = 0  # Tokens that are being read, are queued, or are being translated.

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """Holds a place in the queue for a request whose lines are still being read."""
        self._take_room(size)
        try:
            yield
        finally:
            self.waiting -= size

    def translate(self, lines: Sequence[SourceLine]) -> asyncio.Future[Sequence[str]]:
        return self.apply(self._translate, lines)

    def apply(
        self, translate: Translate[_Result], lines: Sequence[SourceLine]
    ) -> asyncio.Future[Sequence[_Result]]:
        """`translate` must give one result for each line."""
        loop = asyncio.get_running_loop()
        job = _Job(lines, size_of(lines), translate, loop.create_future())
        self._take_room(job.size)
        job.answer.add_done_callback(lambda _: self._drop_if_queued(job))
        with self._lock:
            self._jobs[job] = None
            was_draining, self._is_draining = self._is_draining, True
        if not was_draining:
            # The requests that have arrived along with this one can still join its batch.
            loop.call_soon(self._thread.submit, self._drain, loop)
        return job.answer

    async def run(self, lines: Sequence[SourceLine], work: Callable[[], _Result]) -> _Result:
        """Does other work on the lines when their turn comes. Such work is never batched."""
        results: list[_Result] = []

        def work_alone(lines: Sequence[SourceLine]) -> Sequence[SourceLine]:
            results.append(work())
            return lines

        await self.apply(work_alone, lines)
        return results[0]

    def _take_room(self, size: int) -> None:
        if self.waiting and self.waiting + size > self._queue_size:
            raise QueueFull
        self.waiting += size

    def _drop_if_queued(self, job: _Job) -> None:
        with self._lock:
            if job in self._jobs:
                del self._jobs[job]
                self.waiting -= job.size

    def _drain(self, loop: asyncio.AbstractEventLoop) -> None:
        """The thread takes each batch itself, so it searches while the loop sends the answers."""
        while batch := self._next_batch():
            loop.call_soon_threadsafe(self._answer, batch, _outcomes(batch))

    def _next_batch(self) -> list[_Job]:
        batch: list[_Job] = []
        size = 0
        with self._lock:
            for job in self._jobs:
                size += job.size
                if batch and (size > self._batch_size or job.translate != batch[0].translate):
                    break
                batch.append(job)
            for job in batch:
                del self._jobs[job]
            self._is_draining = bool(batch)
        return batch

    def _answer(self, batch: list[_Job], outcomes: list[Any]) -> None:
        for job, outcome in zip(batch, outcomes, strict=True):
            self.waiting -= job.size
            if job.answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.answer.set_exception(outcome)
            else:
                job.answer.set_result(outcome)


def _outcomes(batch: list[_Job]) -> list[Any]:
    """Each job's results or exception.

    If a batch fails, each job is tried alone, so that only the faulty request gets the error.
    """
    try:
        results = iter(batch[0].translate([line for job in batch for line in job.lines]))
        return [[next(results) for _ in job.lines] for job in batch]
    except Exception as error:
        return [error] if len(batch) == 1 else [_outcomes([job])[0] for job in batch]
