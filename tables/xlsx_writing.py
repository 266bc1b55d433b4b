"""Writing Excel workbooks, in which text stays text. XlsxWriter takes three times as long as the scoring does."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from html import escape
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from ecmag.errors import ECMAGError
from ecmag.tables.cells import Column, as_text, as_texts
from ecmag.tables.destinations import WORKBOOK_MARK
from ecmag.tables.spelling import spell_rows

MAX_ROWS = 1_048_575  # under the header
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_MAX_SHEET_BYTES = 2_000_000_000  # any more needs ZIP64, which some spreadsheets refuse
_MAX_EXACT_INTEGER = 10**15 - 1
_DAY_ZERO, _FIRST_DAY = datetime(1899, 12, 30), datetime(1900, 3, 1)  # Excel thinks that 1900 was a leap year
# What XML cannot hold is spelt _xHHHH_, and so is an underscore that would be taken for that.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])")

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINKS = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"', f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_FORMATS = {datetime: 22, date: 14, time: 21, timedelta: 46}  # Excel's built-in number formats
_STYLE = {kind: number for number, kind in enumerate(_FORMATS, 1)}
_STYLES = (
    f'<styleSheet {_MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/>"
    + "".join(f'<xf numFmtId="{code}" applyNumberFormat="1"/>' for code in _FORMATS.values())
    + '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_SHEET_START = (
    f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
    '<sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/><sheetData>'
)


def check_sheet_size(rows: int, columns: int) -> None:
    """Refuse a table that Excel could not open."""
    for count, most, unit in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > most:
            raise ECMAGError(f"A sheet holds {most:,} {unit}, and the output has {count:,}. Write .csv or .parquet.")


def write_xlsx(
    path: Path,
    names: Sequence[str],
    chunks: Iterable[list[Column]],
    sheets: Callable[[], Mapping[str, Sequence[Sequence[Any]]]],
) -> None:
    """Write the rows as the first sheet, and then any other sheets."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = WORKBOOK_MARK
        _write_sheet(archive, 1, _checked(chain([[[name] for name in names]], chunks)), len(names))
        others = sheets()
        for number, rows in enumerate(others.values(), 2):
            columns: list[Column] = list(zip_longest(*rows)) or [[None]]
            _write_sheet(archive, number, [columns], len(columns))
        for name, xml in _other_parts(["Comments", *others]).items():
            archive.writestr(name, xml)


def _write_sheet(archive: ZipFile, number: int, chunks: Iterable[list[Column]], width: int) -> None:
    frame = ["<row>", *[""] * (width - 1), "</row>"]
    with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as part:
        part.write(_SHEET_START.encode())
        size = 0
        for block in spell_rows(chunks, _spell, frame):
            size += part.write(block)
            if size > _MAX_SHEET_BYTES:
                raise ECMAGError(f"A sheet may take {_MAX_SHEET_BYTES:,} bytes, unpacked. Write .csv or .parquet.")
        part.write(b"</sheetData></worksheet>")


def _checked(chunks: Iterable[list[Column]]) -> Iterator[list[Column]]:
    rows = 0
    for columns in chunks:
        for texts in (as_texts(column) for column in columns if not isinstance(column, np.ndarray)):
            for number, text in enumerate(texts, rows + 1) if 2 * max(map(len, texts)) > MAX_CELL_LENGTH else ():
                if len(text.encode("utf-16-le")) // 2 > MAX_CELL_LENGTH:
                    raise ECMAGError(
                        f"Row {number} of the output has a cell of {len(text):,} characters, and Excel holds "
                        f"{MAX_CELL_LENGTH:,}, an emoji counting as two. Write .csv or .parquet instead."
                    )
        rows += len(columns[0])
        yield columns


def _spell(column: Column) -> Sequence[str]:
    return [_text_cell(cell) if type(cell) is str else _cell(cell) for cell in column]


@lru_cache(maxsize=64)  # labels and groups repeat
def _text_cell(text: str) -> str:
    if "_x" in text or not text.isprintable():
        text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(text, quote=False)}</t></is></c>' if text else "<c/>"


def _cell(value: Any) -> str:
    """A cell's XML. What Excel would change is written as text: it rounds a long id, and has no time zones."""
    match value:
        case None:
            return "<c/>"
        case bool():
            return f'<c t="b"><v>{value:d}</v></c>'
        case int() if abs(value) <= _MAX_EXACT_INTEGER:
            return f"<c><v>{value}</v></c>"
        case float() if math.isfinite(value):
            return f"<c><v>{value}</v></c>"
        case date() | time() | timedelta() if (span := _since_day_zero(value)) is not None:
            style = next(style for kind, style in _STYLE.items() if isinstance(value, kind))
            return f'<c s="{style}"><v>{span / timedelta(days=1)}</v></c>'
    return _text_cell(as_text(value))


def _since_day_zero(value: date | time | timedelta) -> timedelta | None:
    if isinstance(value, timedelta):
        return value
    if isinstance(value, time):
        return None if value.tzinfo else datetime.combine(_DAY_ZERO, value) - _DAY_ZERO
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return None if moment.tzinfo or moment < _FIRST_DAY else moment - _DAY_ZERO


def _other_parts(sheets: Sequence[str]) -> dict[str, str]:
    """The least that makes sheets a workbook."""
    parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(sheets) + 1)}
    parts["styles.xml"] = "styles"
    types = (
        f'<Override PartName="/xl/{part}" ContentType="{_TYPE}.{kind}+xml"/>'
        for part, kind in {"workbook.xml": "sheet.main", **parts}.items()
    )
    entries = (f'<sheet name="{escape(name)}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(sheets, 1))
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{"".join(types)}</Types>',
        "_rels/.rels": _links({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _links(parts),
        "xl/styles.xml": _STYLES,
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{''.join(entries)}</sheets></workbook>",
    }


def _links(parts: Mapping[str, str]) -> str:
    links = (
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'
