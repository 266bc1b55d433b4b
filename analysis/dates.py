"""A column of dates as exports and people write them, read as seconds on the file's own clock."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from math import nan

import numpy as np

from ecmag.tables import UnclearError

ORDERS = ("day-first", "month-first")
EPOCH, EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
# Anything outside these years is a placeholder, or no date.
EARLIEST, LATEST = ((datetime(year, 1, 1) - EPOCH).total_seconds() for year in (1990, 2100))
DAY = 86_400
LONGEST_DATE = 80

NUMBER = re.compile(r"\d+(\.\d*)?")
COMPACT_DATE = re.compile(r"\d{8}")
NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})([./-])(\d\d?)\2(\d{4}|\d\d?)(?![\d:])")
CLOCK = re.compile(r"(?<![\d+-])(\d\d?)[:.](\d\d)(?:[:.]\d\d(?:\.\d+)?)?(?:\s*([ap])\.?\s?m\b\.?)?", re.IGNORECASE)
YEAR_IN_WORDS = re.compile(r"(?=.*[a-z]{3})(?=.*(\b\d{4}\b|-\d\d\b))", re.IGNORECASE)


class Dates:
    """Reads each date both with the day first and with the month first, until the whole column settles which."""

    def __init__(self, column: str, file: str, order: str | None) -> None:
        self.column, self.file, self._order = column, file, order
        self.zone: tzinfo | None = None
        # For each order, a cell that it alone can read; and one that the two read differently.
        self._only: dict[str, str] = {}
        self._unclear: str | None = None

    def read(self, cells: Sequence[str]) -> np.ndarray:
        """A row of seconds for each of ORDERS, with NaN for what is no date."""
        seconds = np.array([self._both_ways(cell.strip()) for cell in cells]).reshape(-1, 2).T
        seconds[(seconds < EARLIEST) | (seconds > LATEST)] = nan
        is_date = ~np.isnan(seconds)
        for order, own, other in zip(ORDERS, is_date, is_date[::-1], strict=True):
            for row in np.flatnonzero(own & ~other)[:1]:
                self._only.setdefault(order, cells[row])
        for row in np.flatnonzero(is_date.all(0) & (seconds[0] != seconds[1]))[:1]:
            self._unclear = self._unclear or cells[row]
        return seconds

    def order(self) -> int:
        """Which row of `read` is right. Where the dates do not tell, the user is asked."""
        if self._order:
            return ORDERS.index(self._order)
        if len(self._only) == 1 or not (self._only or self._unclear):
            return ORDERS.index(next(iter(self._only), ORDERS[0]))
        examples = " and ".join(map(repr, self._only.values() or [self._unclear]))
        question = f"{self.file}: in {self.column!r}, does the day or the month come first? It has {examples}."
        raise UnclearError(question, "Give --date-order day-first or --date-order month-first.", "date_order", ORDERS)

    def _both_ways(self, cell: str) -> tuple[float, float]:
        if len(cell) > LONGEST_DATE:
            return nan, nan
        if NUMBER.fullmatch(cell) and not COMPACT_DATE.fullmatch(cell):
            seconds = self._from_number(float(cell))
            return seconds, seconds
        try:
            seconds = self._from_datetime(datetime.fromisoformat(cell))
        except (ValueError, OverflowError):
            return _from_text(cell)
        return seconds, seconds

    def _from_number(self, number: float) -> float:
        if number < LATEST / DAY * 2:  # Excel counts days
            return (EXCEL_EPOCH - EPOCH).total_seconds() + number * DAY
        # Seconds since 1970 in UTC, or thousandths, millionths or billionths of them.
        seconds = next((number / scale for scale in (1, 1e3, 1e6, 1e9) if number / scale < LATEST), 0)
        return self._from_datetime(datetime.fromtimestamp(seconds, UTC))

    def _from_datetime(self, moment: datetime) -> float:
        if moment.tzinfo is None:
            return (moment - EPOCH).total_seconds()
        self.zone = self.zone or moment.tzinfo
        return moment.timestamp() + (self.zone.utcoffset(moment) or timedelta()).total_seconds()


def _from_text(cell: str) -> tuple[float, float]:
    date = NUMERIC_DATE.search(cell)
    rest = cell.replace(date[0], " ") if date else cell
    seconds = 0
    if clock := CLOCK.search(rest):
        hour = int(clock[1]) % 12 + 12 * (clock[3] in "pP") if clock[3] else int(clock[1])
        seconds, rest = 3600 * hour + 60 * int(clock[2]), rest.replace(clock[0], " ")
    day_first, month_first = _from_figures(date[1], date[3], date[4]) if date else (_from_words(rest),) * 2
    return day_first + seconds, month_first + seconds


@lru_cache(maxsize=4096)
def _from_figures(first: str, second: str, third: str) -> tuple[float, float]:
    if len(first) > 2:
        return (_midnight(int(first), int(second), int(third)),) * 2
    year = int(third) if len(third) > 2 else 2000 + int(third)
    return _midnight(year, int(second), int(first)), _midnight(year, int(first), int(second))


@lru_cache(maxsize=4096)
def _from_words(text: str) -> float:
    from dateutil.parser import parse

    try:
        # The zone is dropped, since the clock is read as it is written.
        date = parse(re.sub(r"\s[+-]\d\d:?\d\d\b", "", text), default=EPOCH, dayfirst=True, ignoretz=True)
    except (ValueError, OverflowError):
        return nan
    return _midnight(date.year, date.month, date.day) if YEAR_IN_WORDS.match(text) else nan


def _midnight(year: int, month: int, day: int) -> float:
    try:
        return (datetime(year, month, day) - EPOCH).total_seconds()
    except ValueError:
        return nan
