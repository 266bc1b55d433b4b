"""What a classifier answers."""

from dataclasses import dataclass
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
    # Each branch's own probabilities, before fusion and calibration.
    branches: dict[str, np.ndarray]
