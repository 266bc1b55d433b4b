"""Work on a large table, spread over every core."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

import pandas as pd
import torch

# Small enough to keep every core busy, and large enough that a word's work is mostly done once.
SHARD_ROWS = 40_000

Result = TypeVar("Result")
_job: Callable[[int], Any]


def in_shards(work: Callable[..., Result], table: pd.DataFrame, *args: Any) -> list[Result]:
    """Call `work(shard, *args)` for each part of the table."""

    def job(start: int) -> Result:
        return work(table.iloc[start : start + SHARD_ROWS], *args)

    if len(table) <= SHARD_ROWS:
        return [job(0)]
    # Forked workers inherit the job, whose arguments would take longer to pickle than to use.
    with ProcessPoolExecutor(mp_context=get_context("fork"), initializer=_inherit, initargs=(job,)) as pool:
        return list(pool.map(_run, range(0, len(table), SHARD_ROWS)))


def _inherit(job: Callable[[int], Any]) -> None:
    global _job
    _job = job
    torch.set_num_threads(1)


def _run(start: int) -> Any:
    return _job(start)
