"""What every backend gives."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np


class Outputs(NamedTuple):
    """Each array has a row for each comment."""

    # The fused logits, then each branch's, shaped (comment, 1 + branch, label).
    logits: np.ndarray
    # No columns from a model that cannot tell languages apart.
    language_logits: np.ndarray
    has_words: np.ndarray
    cut: np.ndarray

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """The rows of several calls, end to end."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


Backend = Callable[[list[str]], Outputs]
