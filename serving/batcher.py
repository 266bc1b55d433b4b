"""Scoring the comments of concurrent requests together."""

import asyncio
from typing import NamedTuple

import numpy as np

from ecmag.inference.classifier import Classifier

# A long request queues again after this many comments, so that it cannot keep short ones waiting.
COMMENTS_A_TURN = 512


class Job(NamedTuple):
    """Some of a request's comments, and where their logits go. A client that hangs up cancels that."""

    comments: list[str]
    logits: asyncio.Future[np.ndarray]


class Batcher:
    """Whatever arrives while the model is busy makes its next batch, so a lone request never waits for company."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._waiting = asyncio.Queue[Job]()

    async def logits(self, comments: list[str]) -> np.ndarray:
        """A row for each comment."""
        turns = [np.empty((0, len(self._classifier.labels)), np.float32)]
        for start in range(0, len(comments), COMMENTS_A_TURN):
            job = Job(comments[start : start + COMMENTS_A_TURN], asyncio.get_running_loop().create_future())
            self._waiting.put_nowait(job)
            turns.append(await job.logits)
        return np.concatenate(turns)

    async def run(self) -> None:
        """Score batches until cancelled."""
        while True:
            if jobs := [job for job in await self._next_batch() if not job.logits.cancelled()]:
                await self._score(jobs)

    async def _next_batch(self) -> list[Job]:
        jobs = [await self._waiting.get()]
        size = len(jobs[0].comments)
        while size < COMMENTS_A_TURN and not self._waiting.empty():
            jobs.append(self._waiting.get_nowait())
            size += len(jobs[-1].comments)
        return jobs

    async def _score(self, jobs: list[Job]) -> None:
        comments = [comment for job in jobs for comment in job.comments]
        try:
            # On another thread, so that requests and health checks are still taken.
            logits = (await asyncio.to_thread(self._classifier.score, comments)).logits
        except Exception as error:
            await self._recover(jobs, error)
            return
        for job in jobs:
            own, logits = logits[: len(job.comments)], logits[len(job.comments) :]
            if not job.logits.cancelled():
                job.logits.set_result(own)

    async def _recover(self, jobs: list[Job], error: Exception) -> None:
        """Score each job alone, so that only the request at fault fails."""
        if len(jobs) > 1:
            for job in jobs:
                await self._score([job])
        elif not jobs[0].logits.cancelled():
            jobs[0].logits.set_exception(error)
