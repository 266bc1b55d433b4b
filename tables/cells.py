"""Cells: what they look like, and what a format without their type makes of them."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Any

DECIMALS = 4  # of a probability
MAX_CELL_LENGTH = 100_000
TOO_LONG = f"a cell may hold {MAX_CELL_LENGTH:,} characters, and one here has more. Shorten it, or remove the row."

# One column's cells, over a run of rows.
Column = Sequence[Any]
# More sheets for a workbook: their rows, by name.
Sheets = Mapping[str, Sequence[Sequence[Any]]]

NUMBER = re.compile(r"[+-]?(\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FIGURE = re.compile(rf"(?=.*\d)([\d\s.,:/+%₹$-]|[tzk]|[ap]m|gmt|utc|ist|{_MONTH}\b)+|true|false", re.IGNORECASE)
_CODE = re.compile(r"(?a:\S*\d\S*|\S*@\S+|https?://\S+|[A-Za-z])")
_MISSING = frozenset({"", "-", "na", "n/a", "nan", "null", "none", "#n/a"})
_LONGEST_FIGURE = 40


def kind_of(cell: str) -> str:
    """Whether a cell is "missing", a "figure" (a number or a date), a "code" (an id, a handle or a link) or "words"."""
    cell = cell.strip()[:200]
    if cell.lower() in _MISSING:
        return "missing"
    if len(cell) <= _LONGEST_FIGURE and _FIGURE.fullmatch(cell):
        return "figure"
    return "code" if _CODE.fullmatch(cell) else "words"


def filled_width(cells: Sequence[str]) -> int:
    """How many cells there are up to the last one that holds anything."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def as_text(cell: Any) -> str:
    """A cell as text: nothing for a missing value, ISO 8601 for dates, JSON for what is nested."""
    if type(cell) in (str, int, float):
        return str(cell)
    match cell:
        case None:
            return ""
        case bool() | dict() | list():
            return to_json(cell)
        case date() | time():
            return cell.isoformat()
        case bytes():
            return cell.hex()
    return str(cell)


def as_texts(column: Column) -> Sequence[str]:
    """A column as text."""
    return [cell if type(cell) is str else as_text(cell) for cell in column]


def to_json(value: Any) -> str:
    """Valid JSON, which has no NaN or infinity: they become null."""
    if type(value) is int or (type(value) is float and math.isfinite(value)):  # the encoder is slow to start
        return repr(value)
    text = "null" if value is None else _encode(value)
    return _encode(json.loads(text, parse_constant=lambda _: None)) if "NaN" in text or "Infinity" in text else text


_encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
