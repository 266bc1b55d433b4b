"""Running the network on other threads while this one spells the next comments."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
# A thread waits this long for Python's lock between its jobs. At the usual 5 ms, it is idle a tenth of the time.
SWITCH_SECONDS = 0.0003


class Jobs:
    """Does each job at once, on this thread, which is quickest for a few comments."""

    def shares(self, items: list[Item]) -> list[list[Item]]:
        """The items dealt out to the threads."""
        return [items]

    def embed(self, job: Callable[[], None]) -> None:
        """Start to embed words."""
        job()

    def read(self, job: Callable[[], Item]) -> Callable[[], Item]:
        """Start to read comments, after the words so far. Returns a function that waits for the result."""
        result = job()
        return lambda: result

    def wait_for_words(self) -> None:
        """Return once all words so far are embedded."""

    def close(self) -> None:
        """Drop the jobs that have not begun."""


class ThreadedJobs(Jobs):
    """Its threads last for one call, so none is missing after a fork."""

    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._embeddings: list[Future[Any]] = []
        self._usual_switch = sys.getswitchinterval()
        sys.setswitchinterval(min(self._usual_switch, SWITCH_SECONDS))

    def shares(self, items: list[Item]) -> list[list[Item]]:
        return [items[first :: self._threads] for first in range(min(self._threads, len(items)))]

    def embed(self, job: Callable[[], None]) -> None:
        unfinished = [future for future in self._embeddings if not future.done() or future.exception()]
        self._embeddings = [*unfinished, self._pool.submit(job)]

    def read(self, job: Callable[[], Item]) -> Callable[[], Item]:
        def after(embeddings: list[Future[Any]]) -> Item:
            _wait_for(embeddings)  # jobs begin in order, so these have all begun
            return job()

        return self._pool.submit(after, self._embeddings).result

    def wait_for_words(self) -> None:
        _wait_for(self._embeddings)

    def close(self) -> None:
        # A call that began during another found the short interval, and must not put that back.
        sys.setswitchinterval(max(self._usual_switch, sys.getswitchinterval()))
        self._pool.shutdown(cancel_futures=True)


def _wait_for(futures: list[Future[Any]]) -> None:
    for future in futures:
        future.result()
