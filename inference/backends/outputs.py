"""What every backend gives."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np


class Outputs(NamedTuple):
    """Each array has a row for each comment."""

    has_words: np.ndarray
    cut: np.ndarray
    # The fused logits, then each branch's, shaped (comment, 1 + branch, label).
    logits: np.ndarray
    language_logits: np.ndarray | None = None


class Backend(Protocol):
    """One way to run a checkpoint."""

    # Enough comments to keep it busy, and so few that explaining them takes seconds at most.
    explained_at_once: int

    def __call__(self, texts: list[str]) -> Outputs:
        """Score one comment or more."""

    def preprocess(self, texts: list[str]) -> list[str]:
        """The texts that are cut into tokens."""

    def encode(self, text: str) -> list[int]:
        """The ids that the model reads of a comment."""


def join(results: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """The arrays that several batches gave, each end to end."""
    return [parts[0] if len(parts) == 1 else np.concatenate(parts) for parts in zip(*results, strict=True)]


def in_order(results: Iterable[Sequence[np.ndarray]], batches: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Those arrays, with their rows back where the batches took them from."""
    order = np.concatenate(batches).argsort()
    return [array[order] for array in join(results)]
