"""Reading Excel workbooks."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ecmag.errors import ECMAGError
from ecmag.tables.columns import find_name
from ecmag.tables.notices import Log, NoCommentsError, UnclearError, quoted
from ecmag.tables.source import Source
from ecmag.tables.table import Table
from ecmag.tables.xlsx_parts import Package
from ecmag.tables.xlsx_sheet import Sheet


def visible_sheets(source: Source) -> list[str]:
    """The sheets that someone who opens the workbook sees."""
    with _open(source) as (_, _, visible):
        return visible


def read_xlsx(source: Source) -> Table:
    """Read the sheet that was asked for, or else the visible one that holds comments."""
    with _open(source) as (book, package, visible):
        options, hidden = source.options, [name for name in book.sheet_names if name not in visible]
        name, mark, column = (options.text_column or "").partition("!")
        if mark and name in book.sheet_names:
            options = replace(options, sheet=name, text_column=column or None)
        names = visible + hidden
        names = visible if options.sheet is None else [names[place] for place in find_name(names, options.sheet)]
        if not names:
            advice = f"Give --sheet one of {quoted(visible, most=50)}."
            raise UnclearError(f"{source.name} has no sheet {options.sheet!r}.", advice, "sheet", visible)
        sheets = [Sheet(replace(source, options=options, log=Log(source.name)), book, package, name) for name in names]
    if not (sheets := [sheet for sheet in sheets if sheet.head]):
        raise NoCommentsError(f"{source.name} has nothing in {quoted(names)}.")
    named = [sheet for sheet in sheets if len(sheets) > 1 and sheet.has_comments()]
    sheet, *rivals = named or [sheet for sheet in sheets if sheet.width > 1] or sheets  # notes have one column
    if rivals:
        choices = [sheet.name for sheet in [sheet, *rivals]]
        problem = f"{source.name}: more than one sheet could hold the comments ({quoted(choices)})."
        raise UnclearError(problem, f"Choose with --sheet, or as in --text-column '{sheet.name}!'.", "sheet", choices)
    table = sheet.table()
    for kind, unread in {"other": [other.name for other in sheets if other is not sheet], "hidden": hidden}.items():
        if unread and options.sheet is None:
            table.log.add("left_out", f"{kind} sheets were not read: {quoted(unread)}.", "--sheet chooses one.")
    return table


@contextmanager
def _open(source: Source) -> Iterator[tuple[CalamineWorkbook, Package, list[str]]]:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    with source.binary() as file, source.binary() as again:
        try:
            package = Package(ZipFile(file), source.name)
            with CalamineWorkbook.from_filelike(again) as book:
                yield (
                    book,
                    package,
                    [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown],
                )
        except (BadZipFile, CalamineError, KeyError, ParseError, RuntimeError, StopIteration, zlib.error) as error:
            raise ECMAGError(
                f"{source.name} is not a file of comments: it cannot be read as an Excel workbook ({error}). "
                "If it is a zip archive, unpack it; otherwise save it again as .xlsx or CSV."
            ) from error
