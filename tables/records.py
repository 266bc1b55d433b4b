"""Splitting a text file into cells with the csv module, so that a stray quote never swallows a row unseen."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from ecmag.tables.cells import MAX_CELL_LENGTH, TOO_LONG, kind_of
from ecmag.tables.notices import Log
from ecmag.tables.source import ONE_COLUMN, Source

MAX_LINE_LENGTH = 20 * MAX_CELL_LENGTH
_BLOCK_CHARACTERS = 1 << 14  # small enough to stay in the processor's cache
_BARE_RETURN = re.compile(r"\r(?!\n)")
_STRAY = "a quote that encloses no cell is read as part of the text."
_SWALLOWED = "a quote opens here and takes the next lines into one cell. If they are rows, remove the quote."


class Dialect(NamedTuple):
    """How a file's lines are split."""

    delimiter: str
    newline: str  # as `open` takes it
    quoted: bool = True
    spaced: bool = False  # a space follows each delimiter

    def split(self, lines: Iterator[str]) -> Any:
        """A reader of these lines, which are escaped as `_lines` gives them."""
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            escapechar="\\",
            strict=True,
        )


def read_records(source: Source, dialect: Dialect, after: int, log: Log) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Blocks of the records past line `after`: each one's first line number, and its cells."""
    lines: Iterator[str] = islice(chain.from_iterable(_lines(source, dialect)), after, None)
    numbers, records, size, number = [], [], 0, after
    while True:
        lines, ahead = tee(lines)
        reader, before = dialect.split(ahead), number
        try:
            for cells, line in zip(reader, lines, strict=False):
                number, size = number + 1, size + len(line)
                numbers.append(number)
                records.append(cells)
                if extra := before + reader.line_num - number:
                    more = list(islice(lines, extra))
                    if _are_rows([line, *more], dialect.delimiter, cells):
                        log.add_row(number, "suspect", _SWALLOWED)
                    number, size = number + extra, size + sum(map(len, more))
                if size > _BLOCK_CHARACTERS:
                    yield numbers, records
                    numbers, records, size = [], [], 0
            break
        except csv.Error as error:  # this line's quote encloses no cell: take it as a character, and carry on
            number += 1
            if "field limit" in str(error) and (dialect.delimiter, source.suffix) == (",", ".csv"):
                yield numbers, records  # a first look needs the header
                raise log.error(number, f"{TOO_LONG} Or is its quote not closed?") from error
            numbers.append(number)
            try:
                records += dialect._replace(quoted=False).split(islice(lines, 1))
            except csv.Error as error:
                raise log.error(number, TOO_LONG) from error
            log.add_row(number, "suspect", _STRAY)
    yield numbers, records


def _lines(source: Source, dialect: Dialect) -> Iterator[list[str]]:
    """Lines, with a backslash before what the csv module would trip on: pandas leaves a carriage return bare."""
    number = 0
    with source.text(newline=dialect.newline) as text:
        while block := text.read(_BLOCK_CHARACTERS):
            rest = text.readline(MAX_LINE_LENGTH)
            block = (block + rest).replace("\\", "\\\\").replace(ONE_COLUMN, "\\" + ONE_COLUMN)
            block += "" if block.endswith(dialect.newline or ("\r", "\n")) else "\n"
            if dialect.newline and "\r" in block:
                block = _BARE_RETURN.sub(r"\\\r", block)
            lines = io.StringIO(block, newline=dialect.newline).readlines()
            number += len(lines)
            if len(rest) == MAX_LINE_LENGTH:
                limits = f"a cell may hold {MAX_CELL_LENGTH:,} characters, and a line {MAX_LINE_LENGTH:,}."
                raise source.log.error(number, f"{limits} Shorten it, or remove the row.")
            yield lines


def _are_rows(lines: list[str], delimiter: str, cells: list[str]) -> bool:
    """Whether each of a record's lines could be a row by itself, and is not just a sentence with commas."""
    if len(cells) == 1:  # a comment of many lines mostly has paragraphs
        return len(lines) > 3 and not any(map(str.isspace, lines))
    rows = [line.split(delimiter) for line in lines if not line.isspace()]
    if any(len(row) < len(cells) for row in rows):
        return False
    if "\n" not in cells[0] and kind_of(cells[0]) != "words":  # an id or a date, unlike the numbers of a list
        return all(kind_of(row[0]) == kind_of(cells[0]) and len(row[0]) >= len(cells[0]) - 2 for row in rows)
    if kind_of(cells[-1]) == "figure":
        return all(kind_of(row[-1]) == "figure" for row in rows)
    return not any(row[1].startswith(" ") for row in rows)
