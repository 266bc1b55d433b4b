"""Cells: what a format without their type makes of them."""

import json
import re
from collections.abc import Sequence
from datetime import date, time
from typing import Any

# One column's cells, over a run of rows.
Column = Sequence[Any]

NUMBER = re.compile(r"[+-]?(\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def as_text(cell: Any) -> str:
    """A cell as text: nothing for a missing value, ISO 8601 for dates, JSON for what is nested."""
    match cell:
        case str():
            return cell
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


to_json = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
