"""Running the network on other threads while this one spells the next comments."""

import sys
from collections import deque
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
    """The calling thread is one of the `threads`, and takes jobs while it waits, so that each has a core to itself.

    The others last for one call, so none is missing after a fork.
    """

    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(max(threads - 1, 1))
        self._queue: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._embeddings: list[Future[Any]] = []
        self._usual_switch = sys.getswitchinterval()
        sys.setswitchinterval(min(self._usual_switch, SWITCH_SECONDS))

    def shares(self, items: list[Item]) -> list[list[Item]]:
        return [items[first :: self._threads] for first in range(min(self._threads, len(items)))]

    def embed(self, job: Callable[[], None]) -> None:
        unfinished = [future for future in self._embeddings if not future.done() or future.exception()]
        self._embeddings = [*unfinished, self._submit(job)]

    def read(self, job: Callable[[], Item]) -> Callable[[], Item]:
        embeddings = self._embeddings

        def after_embeddings() -> Item:
            for embedding in embeddings:
                embedding.result()  # jobs begin in order, so it has begun
            return job()

        future = self._submit(after_embeddings)
        return lambda: self._work_until(future)

    def wait_for_words(self) -> None:
        for embedding in self._embeddings:
            self._work_until(embedding)

    def close(self) -> None:
        # A call that began during another found the short interval, and must not put that back.
        sys.setswitchinterval(max(self._usual_switch, sys.getswitchinterval()))
        self._queue.clear()
        for embedding in self._embeddings:
            embedding.cancel()  # so that no thread waits for a job that was dropped
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, job: Callable[[], Item]) -> Future[Item]:
        future = Future[Item]()
        self._queue.append((job, future))
        self._pool.submit(self._do_next)
        return future

    def _work_until(self, future: Future[Item]) -> Item:
        # A network that asks for one thread never runs two jobs at once.
        while self._threads > 1 and self._queue and not future.done():
            self._do_next()
        return future.result()

    def _do_next(self) -> None:
        try:
            job, future = self._queue.popleft()
        except IndexError:
            return  # other threads took them all
        try:
            future.set_result(job())
        except BaseException as error:  # even after Ctrl-C, another thread may be waiting for this job
            future.set_exception(error)
            raise
