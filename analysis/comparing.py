"""Which differences in the negative share are beyond chance. A model errs in all parts alike, so counts decide."""

from statistics import NormalDist

import numpy as np

from ecmag.analysis.shares import Shares, Z, divide

# The chance of marking any part at all, when none really differs.
FALSE_ALARMS = 0.05
# A smaller part is neither ranked nor marked.
FEWEST_COMMENTS = 10
# From the first period to the last. Among a million comments, even a change that nobody would mind is beyond chance.
SMALLEST_CHANGE = 0.02


def is_large_enough(shares: Shares) -> np.ndarray:
    """Whether each part has the comments to be compared, and its weight is not all in a few."""
    return (shares.counts.sum(1) >= FEWEST_COMMENTS) & (shares.sizes >= FEWEST_COMMENTS / 2)


def rank(shares: Shares, label: int) -> list[int]:
    """The parts with comments, by the lowest share of a label that chance allows them. Small ones come last."""
    lows = shares.chance_intervals()[0, :, label]
    return [part for part in np.lexsort([-lows, ~is_large_enough(shares)]).tolist() if shares.counts[part].any()]


def stands_out(shares: Shares, label: int) -> list[str | None]:
    """For each part, whether it has "more" or "less" of a label than all the others together."""
    totals, sizes = shares.weights.sum(1), shares.sizes
    rates = divide(shares.weights[:, label], totals)
    overall = shares.weights[:, label].sum() / (totals.sum() or 1)
    squares = divide(totals**2, sizes)
    other_sizes = divide((totals.sum() - totals) ** 2, squares.sum() - squares)
    tested = is_large_enough(shares) & (other_sizes > 0)
    # Two parts make one comparison.
    tests = 1 if np.count_nonzero(totals) == 2 else max(tested.sum(), 1)
    others = divide(shares.weights[:, label].sum() - shares.weights[:, label], totals.sum() - totals)
    # The likelihood ratio holds up in small parts and at rare labels, where a difference of shares cries wolf.
    evidence = _evidence(rates, sizes, overall) + _evidence(others, other_sizes, overall)
    marked = tested & (evidence > NormalDist().inv_cdf(FALSE_ALARMS / 2 / tests) ** 2)
    sides = np.where(rates > others, "more", "less").tolist()
    return [side if mark else None for side, mark in zip(sides, marked, strict=True)]


def direction(shares: Shares, label: int, times: np.ndarray) -> str | None:
    """Whether a label is "rising" or "falling" over parts at these times, by Cochran and Armitage's test."""
    rates, sizes = divide(shares.weights[:, label], shares.weights.sum(1)), shares.sizes
    if sizes.sum() < FEWEST_COMMENTS:
        return None
    overall, offsets = np.average(rates, weights=sizes), times - np.average(times, weights=sizes)
    slope, variance = (sizes * offsets * (rates - overall)).sum(), overall * (1 - overall) * (sizes * offsets**2).sum()
    if variance <= 0 or slope**2 <= Z**2 * variance:
        return None
    if abs(slope) / (sizes * offsets**2).sum() * np.ptp(times) < SMALLEST_CHANGE:
        return None
    return "rising" if slope > 0 else "falling"


def _evidence(rates: np.ndarray, sizes: np.ndarray, expected: float) -> np.ndarray:
    """Twice the log of the likelihood ratio, with each count moved half a comment towards what was expected."""
    half = divide(np.full_like(sizes, 0.5), sizes)
    rates = rates - (rates - expected).clip(-half, half)
    both, against = np.array([rates, 1 - rates]).clip(1e-12), np.array([[expected], [1 - expected]]).clip(1e-12)
    return 2 * sizes * (both * np.log(both / against)).sum(0)
