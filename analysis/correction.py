"""What is known of a model's errors, for turning its answers into shares. `benchmarks/shares.py --save` fits it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecmag.checkpoints.bundled import MODELS

CORRECTIONS = Path(__file__).with_name("corrections.json")


class Correction(NamedTuple):
    """With the defaults, labels are simply counted."""

    # A probability, to the power of `sharpness` and over its label's prior, is in proportion to a likelihood.
    priors: dict[str, float] | None = None
    sharpness: float = 1.0
    rounds: int = 1
    # How much a comment that the model labelled tells about a share, beside one whose label is known.
    information: float = 1.0
    # The model's error on a new source is like that of a poll of this many comments.
    poll_size: float = np.inf

    def likelihoods(self, probabilities: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        """How likely each comment is under each label, up to a factor: a row for each label."""
        if self.priors is None:
            return np.eye(len(labels), dtype=np.float32)[:, probabilities.argmax(1)]
        priors = np.array([[self.priors[label]] for label in labels])
        return np.ascontiguousarray(probabilities.T**self.sharpness / priors, np.float32)


def correction_for(folder: Path) -> Correction:
    """The correction of the model in a folder. Only bundled models can have one."""
    for name, fit in json.loads(CORRECTIONS.read_text("utf-8")).items():
        if (MODELS / name).resolve() == folder.resolve():
            return Correction(**fit)
    return Correction()
