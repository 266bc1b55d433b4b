"""Offsets that give rare labels their due, and a temperature that makes confidence mean what it says."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecmag.analysis.scores import summarise

STRENGTHS = np.linspace(0, 1, 11)
TEMPERATURES = np.geomspace(1 / 8, 8, 241)


class Calibration(NamedTuple):
    """The values of ECMAGConfig's fields of the same names."""

    logit_offsets: list[float]
    temperature: float


def fit_calibration(
    logits: np.ndarray,
    labels: np.ndarray,
    *,
    priors: np.ndarray | None = None,
    metrics: Sequence[str] = ("weighted_f1",),
) -> Calibration:
    """Fit on held-out, uncalibrated logits: the offsets for the sum of `metrics`, then the temperature for likelihood.

    The offsets are one multiple of -log(`priors`), the labels' shares in training: a dev split is too small for more.
    """
    logits, count = np.asarray(logits, np.float64), logits.shape[1]
    rarity = label_rarity(label_priors(labels, count) if priors is None else priors)

    def score(strength: float) -> float:
        scores = summarise(labels, (logits + strength * rarity).argmax(1), count)
        return sum(scores[name] for name in metrics)

    offsets = max(STRENGTHS, key=score) * rarity
    return Calibration(offsets.tolist(), fit_temperature(logits + offsets, labels))


def label_priors(labels: Sequence[int] | np.ndarray, num_labels: int) -> np.ndarray:
    """Each label's share. A label that never occurs counts as occurring once."""
    counts = np.bincount(labels, minlength=num_labels).clip(min=1)
    return counts / counts.sum()


def label_rarity(priors: np.ndarray) -> np.ndarray:
    """Each label's negative log share, centred. Prior offsets are a multiple of this."""
    rarity = -np.log(priors)
    return rarity - rarity.mean()


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The temperature that makes held-out labels most likely."""
    # Platt's softened targets: a small dev split with no mistake in it is no proof of certainty.
    doubt, count = 1 / (len(labels) + 2), logits.shape[1]
    targets = np.where(np.eye(count, dtype=bool)[labels], 1 - doubt, doubt / (count - 1))

    def loss(temperature: float) -> float:
        scaled = logits / temperature
        return (np.logaddexp.reduce(scaled, axis=1) - (targets * scaled).sum(1)).mean()

    return float(min(TEMPERATURES, key=loss))
