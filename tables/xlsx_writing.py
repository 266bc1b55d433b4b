"""Writing Excel workbooks, in which text stays text."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import date, time, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from ecmag.errors import ECMAGError
from ecmag.tables.cells import Column, as_text

MAX_CELL_LENGTH = 32_767
_MAX_EXACT_INTEGER = 10**15 - 1
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])")


def write_xlsx(path: Path, names: Sequence[str], chunks: Iterable[list[Column]]) -> None:
    """Write one sheet, a row at a time."""
    book = Workbook(write_only=True)
    with closing(book.create_sheet("Comments")) as sheet:
        sheet.freeze_panes = "A2"
        rows = chain([names], chain.from_iterable(zip(*columns, strict=True) for columns in chunks))
        for number, row in enumerate(rows, 1):
            sheet.append([value if _is_native(value) else _string_cell(sheet, value, number) for value in row])
    book.save(path)


def _is_native(value: Any) -> bool:
    """Whether Excel can hold a value as it is. It would round a long id, and has no time zones."""
    match value:
        case int():
            return abs(value) <= _MAX_EXACT_INTEGER
        case float():
            return math.isfinite(value)
        case date() | time():
            return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
    return value is None or isinstance(value, timedelta)


def _string_cell(sheet: Any, value: Any, number: int) -> Any:
    text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
    if len(text.encode("utf-16-le")) // 2 > MAX_CELL_LENGTH:  # as Excel counts; openpyxl would cut it silently
        raise ECMAGError(
            f"Row {number} of the output has a cell of {len(text):,} characters, and Excel holds "
            f"{MAX_CELL_LENGTH:,}, an emoji counting as two. Write .csv or .parquet instead."
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # or else "=1+1" is taken for a formula and "#N/A" for an error
    return cell
