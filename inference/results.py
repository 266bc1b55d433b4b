"""What a classifier answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Prediction(NamedTuple):
    """A comment's most likely label, that label's probability, every label's, and its language as in `Scores`."""

    label: str
    confidence: float
    probabilities: dict[str, float]
    language: str | None = None


@dataclass(frozen=True)
class Scores:
    """All that one pass over some comments gives, with a row for each comment."""

    # A column for each of the classifier's labels.
    probabilities: np.ndarray
    # Empty for a comment with no words. None from a model that cannot tell languages apart.
    languages: list[str] | None
    # Whether the model read less than the whole comment.
    cut: np.ndarray
    # Each branch's own log-probabilities, before fusion and calibration.
    branch_logits: dict[str, np.ndarray]
    # What `probabilities` is the softmax of.
    logits: np.ndarray

    @cached_property
    def branches(self) -> dict[str, np.ndarray]:
        """Each branch's own probabilities."""
        return {name: softmax(logits) for name, logits in self.branch_logits.items()}


def softmax(logits: np.ndarray) -> np.ndarray:
    """Each row's probabilities, in float64."""
    # NumPy is slow along short rows, so each label's logits are put side by side.
    columns = logits.T.astype(np.float64, order="C")
    odds = np.exp(columns - columns.max(0))
    return (odds / odds.sum(0)).T.copy()
