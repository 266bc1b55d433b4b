"""What a classifier answers."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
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


def predictions(scores: Scores, labels: list[str]) -> list[Prediction]:
    """Each comment's scores as an object of its own."""
    best = map(labels.__getitem__, scores.probabilities.argmax(1).tolist())
    confidences, languages = scores.probabilities.max(1).tolist(), scores.languages or repeat(None)
    with _collector_paused():
        # Filled a label at a time, which is quicker than making each comment's in one go.
        by_label: list[dict[str, float]] = [{} for _ in confidences]
        for label, column in zip(labels, scores.probabilities.T.tolist(), strict=True):
            for probabilities, probability in zip(by_label, column, strict=True):
                probabilities[label] = probability
        return list(map(Prediction._make, zip(best, confidences, by_label, languages, strict=False)))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Many new objects make Python search all memory for garbage, which takes longer than making them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def softmax(logits: np.ndarray) -> np.ndarray:
    """Each row's probabilities, in float64."""
    # NumPy is slow along short rows, so each label's logits are put side by side.
    columns = logits.T.astype(np.float64, order="C")
    odds = np.exp(columns - columns.max(0))
    return (odds / odds.sum(0)).T.copy()
