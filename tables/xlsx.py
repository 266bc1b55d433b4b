"""Reading Excel workbooks."""

import logging
import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook

from ecmag.errors import ECMAGError
from ecmag.tables.cells import as_texts
from ecmag.tables.layout import HEAD_ROWS, Cells, Layout, filled_width, known_layout, unknown_layout
from ecmag.tables.source import Source
from ecmag.tables.table import Row, Table

# A workbook spells what XML cannot hold as _xHHHH_, and openpyxl leaves both directions to its caller.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)

logger = logging.getLogger(__name__)


def read_xlsx(source: Source, text_column: str | None) -> Table:
    """Read the sheet that holds comments, or the one that `text_column` names as in `Sheet1!comment`."""
    rows: list[Row] = []  # kept, since a sheet is slow to parse and of bounded size
    with _open(source) as book:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        name, mark, column = (text_column or "").partition("!")
        if mark and name in sheets:
            sheets, text_column = {name: sheets[name]}, column or None
        name, layout = _choose_sheet(source, sheets, text_column)
        table = Table(source.name, layout.columns, lambda: rows, text_column, unit="row")
        width = len(layout.columns)
        for number, cells in islice(enumerate(_values(source, sheets[name]), 1), layout.header + 1, None):
            filled = filled_width(as_texts(cells))
            if filled > width:
                raise table.error(number, f"column {filled} holds a value but has no name. Give it one in the header.")
            if filled:
                rows.append((number, cells[:width] + [None] * (width - len(cells))))
    return table


def _choose_sheet(source: Source, sheets: dict[str, Any], text_column: str | None) -> tuple[str, Layout]:
    heads = {name: head for name, sheet in sheets.items() if (head := _head(source, sheet))}
    if not heads:
        raise ECMAGError(f"{source.name} has nothing in the first {HEAD_ROWS} rows of {', '.join(map(repr, sheets))}.")
    layouts = {name: layout for name, head in heads.items() if (layout := known_layout(head, text_column))}
    name, *others = layouts or heads
    if others:
        raise ECMAGError(
            f"{source.name}: more than one sheet could hold the comments ({', '.join(map(repr, [name, *others]))}). "
            f"Name the sheet and the column, as in --text-column '{name}!comment'."
        )
    if len(heads) > 1:
        logger.warning("%s: reading only the sheet %r.", source.name, name)
    head = heads[name]
    layout = layouts.get(name) or (unknown_layout(head, text_column) if len(head[0]) > 1 else Layout(["text"]))
    layout.announce(source.name, head)
    return name, layout


def _head(source: Source, sheet: Any) -> list[Cells]:
    """A sheet's first rows as text, all of one width; none if they are all empty."""
    rows = [as_texts(cells) for cells in islice(_values(source, sheet), HEAD_ROWS)]
    width = max(map(filled_width, rows), default=0)
    return [[*cells[:width], *[""] * (width - len(cells))] for cells in rows] if width else []


def _values(source: Source, sheet: Any) -> Iterator[list[Any]]:
    """Each row's values. A formula with no result gives its text: most often it is a comment that starts with =."""
    results = enumerate(_saved_results(source, sheet.title))  # opened only if there is a formula
    for place, cells in enumerate(_cells(sheet)):
        if any(cell.data_type == "f" for cell in cells):
            saved = next(row for row_place, row in results if row_place == place)
            pairs = zip(cells, saved, strict=True)
            cells = [result if _is_result(result) else cell for cell, result in pairs]
        yield [_value(cell) for cell in cells]


def _is_result(cell: Any) -> bool:
    # openpyxl gives a formula's empty text as None too, but with the type "str".
    return cell.data_type != "e" and (cell.value is not None or cell.data_type == "str")


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):  # 7, shown as 007
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _saved_results(source: Source, name: str) -> Iterator[Sequence[Any]]:
    with _open(source, data_only=True) as book:
        yield from _cells(book[name])


def _cells(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs state them wrongly, and rows beyond would be lost
    return sheet.iter_rows()


@contextmanager
def _open(source: Source, *, data_only: bool = False) -> Iterator[Workbook]:
    with source.binary() as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
                book = load_workbook(file, read_only=True, data_only=data_only)
            with closing(book):
                yield book
        except (BadZipFile, KeyError, OSError, ParseError, zlib.error) as error:
            raise ECMAGError(
                f"{source.name} cannot be read as an Excel workbook ({error}). "
                "If it is a zip archive, unpack it; otherwise save it again as .xlsx or CSV."
            ) from error
