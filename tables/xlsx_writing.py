"""Writing Excel workbooks, in which text stays text.

XlsxWriter makes the workbook, but not its rows: it would take twice as long over them as the scoring does.
"""

import io
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from html import escape
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from ecmag.errors import ECMAGError
from ecmag.tables.cells import Column, Sheets, as_text
from ecmag.tables.destinations import WORKBOOK_MARK
from ecmag.tables.spelling import spell_rows

MAX_ROWS = 1_048_575  # under the header
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_MAX_SHEET_BYTES = 2_000_000_000  # any more needs ZIP64, which some spreadsheets refuse
_MAX_EXACT_INTEGER = 10**15 - 1
_DAY_ZERO, _FIRST_DAY = datetime(1899, 12, 30), datetime(1900, 3, 1)  # Excel thinks that 1900 was a leap year
_STYLES = {datetime: 22, date: 14, time: 21, timedelta: 46}  # Excel's built-in number formats
# What XML cannot hold is spelt _xHHHH_, and so is an underscore that would be taken for that.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])")


def check_sheet_size(rows: int, columns: int) -> None:
    """Refuse a table that Excel could not open."""
    for count, most, unit in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > most:
            raise ECMAGError(f"A sheet holds {most:,} {unit}, and the output has {count:,}. Write .csv or .parquet.")


def write_xlsx(path: Path, width: int, chunks: Iterable[list[Column]], others: Sheets) -> None:
    """Write the chunks as the first sheet, and then the rows of any others."""
    sheets = [(width, chunks)]
    sheets += [(max(map(len, rows)), [list(zip_longest(*rows))]) for rows in others.values()]
    parts = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(sheets, 1)}
    with _empty_workbook(["Comments", *others]) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        book.comment = WORKBOOK_MARK
        for name in empty.namelist():
            with book.open(name, "w") as part:
                part.writelines(_filled(empty.read(name), *parts[name]) if name in parts else [empty.read(name)])


def _empty_workbook(names: Sequence[str]) -> ZipFile:
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        for sheet in map(book.add_worksheet, names):
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, MAX_COLUMNS - 1, 18)
            for place, code in enumerate(_STYLES.values()):  # styles are numbered from 1, as they are used
                sheet.write_blank(0, place, None, book.add_format({"num_format": code}))
    return ZipFile(file)


def _filled(sheet: bytes, width: int, chunks: Iterable[list[Column]]) -> Iterable[bytes]:
    """An empty sheet's XML, with these rows in it."""
    start, end = re.split(rb"<row\b.*</row>", re.sub(rb"<dimension[^>]*>", b"", sheet))
    yield start
    size = 0
    for block in spell_rows(chunks, _spell, ["<row>", *[""] * (width - 1), "</row>"]):
        if (size := size + len(block)) > _MAX_SHEET_BYTES:
            raise ECMAGError(f"A sheet may take {_MAX_SHEET_BYTES:,} bytes, unpacked. Write .csv or .parquet.")
        yield block
    yield end


def _spell(column: Column) -> Sequence[str]:
    return [_text_cell(cell) if type(cell) is str else _cell(cell) for cell in column]


@lru_cache(maxsize=64)  # labels and groups repeat
def _text_cell(text: str) -> str:
    if 2 * len(text) > MAX_CELL_LENGTH and len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
        raise ECMAGError(
            f"The cell that starts {text[:40]!r} has {len(text):,} characters, and Excel holds {MAX_CELL_LENGTH:,}, "
            "an emoji counting as two. Write .csv or .parquet instead."
        )
    if "_x" in text or not text.isprintable():
        text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(text, quote=False)}</t></is></c>' if text else "<c/>"


def _cell(value: Any) -> str:
    """A cell's XML. What Excel would change is written as text: it rounds a long id, and has no time zones."""
    if (type(value) is int and abs(value) <= _MAX_EXACT_INTEGER) or (isinstance(value, float) and math.isfinite(value)):
        return f"<c><v>{value}</v></c>"
    if type(value) is bool:
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, date | time | timedelta) and (span := _since_day_zero(value)) is not None:
        style = next(style for style, kind in enumerate(_STYLES, 1) if isinstance(value, kind))
        return f'<c s="{style}"><v>{span / timedelta(days=1)}</v></c>'
    return _text_cell(as_text(value))


def _since_day_zero(value: date | time | timedelta) -> timedelta | None:
    if isinstance(value, timedelta):
        return value
    if isinstance(value, time):
        return None if value.tzinfo else datetime.combine(_DAY_ZERO, value) - _DAY_ZERO
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return None if moment.tzinfo or moment < _FIRST_DAY else moment - _DAY_ZERO
