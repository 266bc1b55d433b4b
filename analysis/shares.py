"""Each label's share of some comments, or of each part of them, with an interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ecmag.analysis.correction import Correction

Z = NormalDist().inv_cdf(0.975)
DECIMALS = 4
# The correction is for a crowd, and overshoots on a handful. A part of this size goes halfway to it from its counts.
HALF_CORRECTED = 30
# It would also wipe out a rare label, though the model is right about many such comments.
LEAST_KEPT = 0.5

# For a run of comments: the numbers of their labels and of their parts, and their weights.
Batch = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Shares:
    """Arrays with a row for each part and, but for `sizes`, a column for each label."""

    correction: Correction | None
    counts: np.ndarray
    weights: np.ndarray
    # How many comments of equal weight would be as telling.
    sizes: np.ndarray
    estimates: np.ndarray

    def __getitem__(self, parts: slice) -> "Shares":
        arrays = (self.counts, self.weights, self.sizes, self.estimates)
        return Shares(self.correction, *(array[parts] for array in arrays))

    def chance_intervals(self) -> np.ndarray:
        """The low and the high ends that chance allows."""
        return wilson(self.estimates, self.sizes[:, None] * (self.correction.information if self.correction else 1))

    def intervals(self) -> np.ndarray:
        """The low and the high ends, allowing for chance and for the model's own error."""
        below, above = np.hypot(
            self.chance_intervals() - self.estimates, self.correction.margins if self.correction else 0
        )
        return np.array([self.estimates - below, self.estimates + above]).clip(0, 1)

    def describe(self, parts: Iterable[int], labels: Sequence[str]) -> list[dict[str, Any]]:
        """The `comments` and `shares` of each of these parts, in plain types."""
        lows, highs = self.intervals()
        return [
            {
                "comments": int(self.counts[part].sum()),
                "shares": describe_shares(labels, self.estimates[part], lows[part], highs[part], self.counts[part]),
            }
            for part in parts
        ]


def estimate_shares(batches: Iterable[Batch], parts: int, labels: int, correction: Correction | None) -> Shares:
    """Each part's shares, from one pass. With no correction, labels are simply counted."""
    counts, weights = np.zeros((2, parts, labels))
    squares = np.zeros(parts)
    for answers, places, weight in batches:
        cells = places * labels + answers
        counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
        weights += np.bincount(cells, weight, counts.size).reshape(counts.shape)
        squares += np.bincount(places, weight**2, parts)
    sizes, estimates = divide(weights.sum(1) ** 2, squares), _as_shares(weights)
    if correction:
        trust = (sizes / (sizes + HALF_CORRECTED))[:, None]
        estimates += trust * (_as_shares((weights @ correction.matrix).clip(LEAST_KEPT * weights)) - estimates)
    return Shares(correction, counts, weights, sizes, estimates)


def _as_shares(rows: np.ndarray) -> np.ndarray:
    return divide(rows, rows.sum(1, keepdims=True))


def wilson(shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The low and the high ends of Wilson's 95% interval, for shares of this many comments."""
    centres = (shares * sizes + Z**2 / 2) / (sizes + Z**2)
    margins = Z * np.sqrt((sizes * shares * (1 - shares)).clip(0) + Z**2 / 4) / (sizes + Z**2)
    return np.array([centres - margins, centres + margins]).clip(0, 1)


def describe_shares(
    labels: Sequence[str], shares: np.ndarray, lows: np.ndarray, highs: np.ndarray, counts: np.ndarray
) -> dict[str, dict[str, float]]:
    """Each label's `share`, `low` and `high`, and the plain `count` of comments that the model gave it."""
    rows = np.column_stack([shares, lows, highs]).round(DECIMALS).tolist()
    return {
        label: {"share": share, "low": low, "high": high, "count": int(count)}
        for label, (share, low, high), count in zip(labels, rows, counts, strict=True)
    }


def divide(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """Quotients that are 0 where there is nothing to divide by."""
    return parts / np.where(wholes > 0, wholes, np.inf)
