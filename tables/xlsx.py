"""Reading Excel workbooks."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ecmag.errors import ECMAGError
from ecmag.tables.columns import fold
from ecmag.tables.notices import Log, NoCommentsError, UnclearError, quoted
from ecmag.tables.source import Source
from ecmag.tables.table import Table
from ecmag.tables.xlsx_parts import Package
from ecmag.tables.xlsx_sheet import Sheet


def visible_sheets(source: Source) -> list[str]:
    """The sheets that someone who opens the workbook sees."""
    with _open(source) as (book, _):
        return _visible(book)


def read_xlsx(source: Source) -> Table:
    """Read the sheet that was asked for, or else the visible one that holds comments."""
    with _open(source) as (book, package):
        options = source.options
        name, mark, column = (options.text_column or "").partition("!")
        if mark and name in book.sheet_names:
            options = replace(options, sheet=name, text_column=column or None)
        names = _visible(book) if options.sheet is None else [_asked_sheet(book, options.sheet, source.name)]
        sheets = [Sheet(replace(source, options=options, log=Log(source.name)), book, package, name) for name in names]
        hidden = [name for name in book.sheet_names if name not in _visible(book)]
    if not (sheets := [sheet for sheet in sheets if sheet.head]):
        raise NoCommentsError(f"{source.name} has nothing in {quoted(names)}.")
    promises = [sheet.promise() for sheet in sheets] if len(sheets) > 1 else [0]
    sheet, *rivals = [sheet for sheet, promise in zip(sheets, promises, strict=True) if promise == max(promises)]
    if rivals:
        choices = [sheet.name for sheet in [sheet, *rivals]]
        problem = f"{source.name}: more than one sheet could hold the comments ({quoted(choices)})."
        raise UnclearError(problem, f"Choose with --sheet, or as in --text-column '{sheet.name}!'.", "sheet", choices)
    table = sheet.table()
    others = [other.name for other in sheets if other is not sheet]
    for kind, unread in {"other": others, "hidden": hidden if options.sheet is None else []}.items():
        if unread:
            table.log.add("left_out", f"{kind} sheets were not read: {quoted(unread)}.", "--sheet chooses one.")
    return table


def _visible(book: CalamineWorkbook) -> list[str]:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]


def _asked_sheet(book: CalamineWorkbook, asked: str, file: str) -> str:
    names = {str(number): name for number, name in enumerate(_visible(book), 1)}
    names |= {fold(name): name for name in book.sheet_names} | {name: name for name in book.sheet_names}
    if name := names.get(asked) or names.get(fold(asked)):
        return name
    advice = f"Give --sheet one of {quoted(_visible(book), most=50)}."
    raise UnclearError(f"{file} has no sheet {asked!r}.", advice, "sheet", _visible(book))


@contextmanager
def _open(source: Source) -> Iterator[tuple[CalamineWorkbook, Package]]:
    with source.binary() as file:
        try:
            package = Package(ZipFile(file), source.name)
            with source.binary() as again, CalamineWorkbook.from_filelike(again) as book:
                yield book, package
        except (BadZipFile, CalamineError, KeyError, ParseError, RuntimeError, StopIteration, zlib.error) as error:
            raise ECMAGError(
                f"{source.name} is not a file of comments: it cannot be read as an Excel workbook ({error}). "
                "If it is a zip archive, unpack it; otherwise save it again as .xlsx or CSV."
            ) from error
