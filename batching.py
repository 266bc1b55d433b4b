"""Batches of like length, which waste the least work on padding."""

from collections.abc import Iterator

import numpy as np


def batches_by_length(lengths: np.ndarray, budget: int, *, same_length: bool = False) -> Iterator[np.ndarray]:
    """Indices of items of like length, or of the same, longest first, with about `budget` positions in a batch."""
    order = (-lengths).argsort(kind="stable")
    ascending = -lengths[order]
    start = 0
    while start < len(order):
        end = start + max(1, budget // max(1, -int(ascending[start])))
        if same_length:
            end = min(end, int(ascending.searchsorted(ascending[start], "right")))
        yield order[start:end]
        start = end
