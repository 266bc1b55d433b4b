"""Each label's share of some comments, or of each part of them, with an interval."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ecmag.analysis.correction import Correction

Z = NormalDist().inv_cdf(0.975)
DECIMALS = 4

# For a run of comments: their likelihoods, with a row for each label; their labels; their parts; their weights.
Batch = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Shares:
    """Arrays with a row for each part and, but for `sizes`, a column for each label."""

    correction: Correction
    counts: np.ndarray
    weights: np.ndarray
    # How many comments of equal weight would be as telling.
    sizes: np.ndarray
    estimates: np.ndarray

    def __getitem__(self, parts: slice) -> "Shares":
        arrays = (self.counts, self.weights, self.sizes, self.estimates)
        return Shares(self.correction, *(array[parts] for array in arrays))

    def intervals(self) -> np.ndarray:
        """The low and the high ends, allowing for chance and for the model's own error."""
        told = np.maximum(self.sizes * self.correction.information, 1e-9)
        return wilson(self.estimates, 1 / (1 / told + 1 / self.correction.poll_size)[:, None])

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


def estimate_shares(read: Callable[[], Iterable[Batch]], parts: int, labels: int, correction: Correction) -> Shares:
    """Expectation-maximisation (Saerens et al., 2002), in each part by itself. Each round is one pass over `read()`."""
    counts, weights, squares = np.zeros(parts * labels), np.zeros(parts * labels), np.zeros(parts)
    for _, answers, places, weight in read():
        counts += np.bincount(places * labels + answers, minlength=len(counts))
        weights += np.bincount(places * labels + answers, weight, len(counts))
        squares += np.bincount(places, weight**2, parts)
    weights = weights.reshape(parts, labels)
    totals = weights.sum(1)

    estimates = np.ones((labels, parts))
    for _ in range(correction.rounds):
        sums = np.zeros((labels, parts))
        # The floor keeps a label possible in a part whose only comments with it weigh nothing.
        priors = estimates.clip(1e-9).astype(np.float32)
        for likelihoods, _, places, weight in read():
            posteriors = likelihoods * priors.take(places, 1)
            posteriors *= (weight / posteriors.sum(0)).astype(np.float32)
            sums += [np.bincount(places, row, parts) for row in posteriors]
        estimates = divide(sums, sums.sum(0))
    return Shares(correction, counts.reshape(parts, labels), weights, divide(totals**2, squares), estimates.T)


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
