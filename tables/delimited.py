"""Reading CSV, TSV and plain text."""

import io
import logging
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TextIO

from ecmag.errors import ECMAGError
from ecmag.tables.dialect import ONE_COLUMN, Dialect, find_dialect, split_lines
from ecmag.tables.labels import standard_label
from ecmag.tables.layout import Layout, filled_width
from ecmag.tables.records import HOW_TO_QUOTE, MAX_LINE_LENGTH, MalformedRowError, split_records
from ecmag.tables.source import Source
from ecmag.tables.table import Row, Table

_HEAD_LINES = 1000  # one comment may take a hundred
_HEAD_CHARACTERS = 500_000

logger = logging.getLogger(__name__)


def read_delimited(source: Source, text_column: str | None) -> Table:
    """Read a text file as a table, or as one comment a line."""
    with source.text() as text:
        start = text.read(_HEAD_CHARACTERS)
    # A lone carriage return ends lines only if it ends the first. Elsewhere it is in a comment: pandas leaves it bare.
    newline = "" if io.StringIO(start, newline="").readline().endswith("\r") else "\n"
    head = list(islice(io.StringIO(start, newline=newline), _HEAD_LINES))
    dialect = find_dialect(head, source.suffix, text_column)
    dialect.layout.announce(source.name, split_lines(head, dialect.separator))
    if dialect == Dialect(Layout(["text"])):
        logger.warning("%s: no header found, so the first line is read as a comment too.", source.name)
    rows = partial(_table_rows, source, newline, dialect) if dialect.quoted else partial(_plain_rows, source, newline)
    return Table(source.name, dialect.layout.columns, rows, text_column)


def _lines(text: TextIO) -> Iterator[str]:
    return iter(partial(text.readline, MAX_LINE_LENGTH), "")


def _plain_rows(source: Source, newline: str) -> Iterator[Row]:
    with source.text(newline=newline) as text:
        for number, line in enumerate(_lines(text), 1):
            if not line.isspace():
                yield number, [line.rstrip("\r\n")]


def _table_rows(source: Source, newline: str, dialect: Dialect) -> Iterator[Row]:
    layout, separator, width = dialect.layout, dialect.separator, len(dialect.layout.columns)
    # These are often written with no quoting at all.
    loose = separator in ("\t", ONE_COLUMN) or layout.label is not None
    with source.text(newline=newline) as text:
        records = split_records(_lines(text), separator, spaced=dialect.spaced, loose=loose, width=width)
        try:
            for number, cells in islice(records, layout.header + 1, None):
                # A lone "" is a row with no text; a blank line, or bare separators, is no row.
                if len(cells) == width and (cells[0].strip() or filled_width(cells) or cells == [""]):
                    yield number, cells
                elif filled_width(cells):
                    yield number, _fit(number, cells, dialect)
        except MalformedRowError as error:
            number, problem = error.args
            raise ECMAGError(f"{source.name}, line {number}: {problem}") from error


def _fit(number: int, cells: list[str], dialect: Dialect) -> list[str]:
    """Drop empty cells past the last column. Beside a label of the corpus, all else on the line is the comment."""
    width, label = len(dialect.layout.columns), dialect.layout.label
    cells = cells[: max(filled_width(cells), width)]
    if len(cells) == width:
        return cells
    if len(cells) > width and label == 0 and standard_label(cells[0]):
        return [cells[0], dialect.separator.join(cells[1:])]
    if len(cells) > width and label == 1 and standard_label(cells[-1]):
        return [dialect.separator.join(cells[:-1]), cells[-1]]
    cause = f"a {dialect.separator!r}" if len(cells) > width else "a line break"
    raise MalformedRowError(number, f"expected {width} cells, got {len(cells)}. Does one hold {cause}? {HOW_TO_QUOTE}")
