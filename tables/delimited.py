"""Reading CSV, TSV and plain text."""

import csv
import logging
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import TextIO

from ecmag.errors import ECMAGError
from ecmag.tables.dialect import ONE_COLUMN, Dialect, find_dialect, split_lines
from ecmag.tables.labels import standard_label
from ecmag.tables.layout import HEAD_ROWS, Layout, filled_width
from ecmag.tables.source import Source
from ecmag.tables.table import MAX_CELL_LENGTH, Row, Table

MAX_LINE_LENGTH = 20 * MAX_CELL_LENGTH
_QUOTING = 'Put the cell in quotes, and write each quote inside it as "".'
_TOO_LONG = f"a cell may hold {MAX_CELL_LENGTH:,} characters, and one is longer, or opens a quote that is never closed."

logger = logging.getLogger(__name__)


def read_delimited(source: Source, text_column: str | None) -> Table:
    """Read a text file as a table, or as one comment a line."""
    with source.text() as text:
        head = list(islice(_lines(text), HEAD_ROWS))
    dialect = find_dialect(head, source.suffix, text_column)
    dialect.layout.announce(source.name, split_lines(head, dialect.separator))
    if dialect == Dialect(Layout(["text"])):
        logger.warning("%s: no header found, so the first line is read as a comment too.", source.name)
    rows = partial(_table_rows, source, dialect) if dialect.quoted else partial(_plain_rows, source)
    return Table(source.name, dialect.layout.columns, rows, text_column)


def _lines(text: TextIO) -> Iterator[str]:
    return iter(partial(text.readline, MAX_LINE_LENGTH), "")


def _plain_rows(source: Source) -> Iterator[Row]:
    with source.text() as text:
        for number, line in enumerate(_lines(text), 1):
            if not line.isspace():
                yield number, [line.rstrip("\r\n")]


def _table_rows(source: Source, dialect: Dialect) -> Iterator[Row]:
    width = len(dialect.layout.columns)
    for number, cells in islice(_records(source, dialect), dialect.layout.header + 1, None):
        # A lone "" is a row with no text; a blank line, or bare separators, is no row.
        if len(cells) != width or not (cells[0].strip() or filled_width(cells) or cells == [""]):
            if not filled_width(cells):
                continue
            cells = _fit(cells, dialect)
            if len(cells) != width:
                raise ECMAGError(
                    f"{source.name}, line {number}: expected {width} cells, got {len(cells)}. "
                    f"Does a cell hold a {dialect.separator!r} or a line break? {_QUOTING}"
                )
        yield number, cells


def _fit(cells: list[str], dialect: Dialect) -> list[str]:
    """Drop empty cells past the last column. Beside a label of the corpus, all else on the line is the comment."""
    cells = cells[: max(filled_width(cells), len(dialect.layout.columns))]
    if len(cells) > 2 and dialect.layout.label == 0 and standard_label(cells[0]):
        return [cells[0], dialect.separator.join(cells[1:])]
    if len(cells) > 2 and dialect.layout.label == 1 and standard_label(cells[-1]):
        return [dialect.separator.join(cells[:-1]), cells[-1]]
    return cells


def _records(source: Source, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Split a file with the csv module, numbering each record by its first line."""
    separator, width = dialect.separator, len(dialect.layout.columns)
    # These are often written with no quoting at all, and then a quote is only a character.
    may_be_unquoted = separator in ("\t", ONE_COLUMN) or dialect.layout.label is not None
    number, taken, returned = 1, list[str](), list[str]()

    def refuse(problem: str) -> ECMAGError:
        return ECMAGError(f"{source.name}, line {number}: {problem}")

    def feed(lines: Iterator[str]) -> Iterator[str]:
        for line in chain(iter(lambda: returned.pop() if returned else "", ""), lines):
            if len(line) == MAX_LINE_LENGTH:
                raise refuse(f"a line may hold {MAX_LINE_LENGTH:,} characters, a cell {MAX_CELL_LENGTH:,}. Shorten it.")
            taken.append(line)
            yield line

    with source.text() as text:
        lines = _lines(text)
        while True:
            try:
                for cells in csv.reader(feed(lines), delimiter=separator, skipinitialspace=dialect.spaced, strict=True):
                    if len(taken) > 1 and may_be_unquoted and _are_whole_rows(taken, separator, width):
                        raise refuse(f"a quote opens here and takes in {len(taken) - 1} more row(s). {_QUOTING}")
                    yield number, cells
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                if "field limit" in str(error):
                    raise refuse(f"{_TOO_LONG} Shorten or close it.") from error
                if not may_be_unquoted:
                    raise refuse(f"a quote is not closed where its cell ends. {_QUOTING}") from error
            yield number, taken[0].rstrip("\r\n").split(separator)
            number += 1
            returned.extend(reversed(taken[1:]))
            taken.clear()


def _are_whole_rows(lines: list[str], separator: str, width: int) -> bool:
    return width > 1 and all(line.count(separator) >= width - 1 for line in lines if not line.isspace())
