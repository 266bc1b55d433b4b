"""The shares over time."""

from typing import Any

import numpy as np

from ecmag.analysis.comments import Comments
from ecmag.analysis.comparing import direction, stands_out
from ecmag.analysis.dates import DAY, Dates
from ecmag.tables.notices import UnclearError, plural

# Each unit, with the longest span that it suits, in days.
UNITS = {"hour": 3, "day": 70, "week": 550, "month": np.inf}
NUMPY_UNITS = {"hour": "h", "day": "D", "week": "W", "month": "M"}
# numpy's weeks start on a Thursday, and ours on a Monday.
TO_THURSDAY = np.timedelta64(3, "D")


def find_trend(comments: Comments, *, is_asked: bool) -> dict[str, Any] | None:
    """The trend, if there are dates. Where nobody asked for it, unclear dates cost only the trend."""
    try:
        return _trend(comments, comments.dates) if comments.dates else None
    except UnclearError as error:
        if is_asked:
            raise
        question = error.message.removeprefix(f"{comments.table.name}: ")
        comments.table.log.add(error.option, f"there is no trend: {question}", error.advice)
        return None


def _trend(comments: Comments, dates: Dates) -> dict[str, Any] | None:
    """Number each comment's period in the column `periods`, from 1, and describe them."""
    order, undated = dates.order(), 0
    first, last, has_clock = np.inf, -np.inf, False
    for both in comments.column("both_times"):
        times = both[order][~np.isnan(both[order])]
        undated += both.shape[1] - len(times)
        first, last = times.min(initial=first), times.max(initial=last)
        has_clock = has_clock or bool((times % DAY).any())
    if undated == comments.count:
        problem = f"{dates.file}: {dates.column!r} holds no dates such as 2025-01-31, 31/01/2025 or 31 Jan 2025."
        raise UnclearError(problem, "Choose another column with --date.", "date")
    if undated:
        left_out = f"{plural(undated, 'comment')} had no date in {dates.column!r}, and the trend leaves them out."
        comments.table.log.add("left_out", left_out)

    unit = next(unit for unit, days in UNITS.items() if last - first <= days * DAY and (has_clock or unit != "hour"))
    start, end = _periods(np.array([first, last]), unit)
    for both in comments.column("both_times"):
        numbers = (_periods(np.nan_to_num(both[order]), unit) - start).astype(int) + 1
        comments.append(periods=np.where(np.isnan(both[order]), 0, numbers))
    starts = np.arange(start, end + 1)
    shares, negative = comments.shares("periods", len(starts) + 1)[1:], comments.labels.index("negative")
    filled, marks = np.flatnonzero(shares.sizes).tolist(), stands_out(shares, negative)
    if not filled:
        return None
    return {
        "column": dates.column,
        "unit": unit,
        "zone": dates.zone and str(dates.zone),
        "direction": direction(shares, negative, np.arange(len(starts))),
        "periods": [
            {"start": _name(starts[period], unit), "number": period + 1, **figures, "stands_out": marks[period]}
            for period, figures in zip(filled, shares.describe(filled, comments.labels), strict=True)
        ],
    }


def _periods(seconds: np.ndarray, unit: str) -> np.ndarray:
    times = seconds.astype(np.int64).astype("datetime64[s]")
    return (times + TO_THURSDAY if unit == "week" else times).astype(f"datetime64[{NUMPY_UNITS[unit]}]")


def _name(period: np.datetime64, unit: str) -> str:
    start = period - TO_THURSDAY if unit == "week" else period
    return str(start.astype("datetime64[m]" if unit == "hour" else "datetime64[D]"))
