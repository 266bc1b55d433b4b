"""Splitting lines into cells, so that a stray quote never swallows a row unseen."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from ecmag.tables.cells import MAX_CELL_LENGTH
from ecmag.tables.notices import Log
from ecmag.tables.source import ONE_COLUMN

MAX_LINE_LENGTH = 20 * MAX_CELL_LENGTH
_BLOCK_CHARACTERS = 1 << 14  # small enough to stay in the processor's cache
_STRAY = "a quote that encloses no cell is read as part of the text."
_SWALLOWED = "a quote opens here and takes the next lines into one cell. If they are rows, remove the quote."

Block = tuple[list[int], list[list[str]]]


def split_records(
    lines: Iterable[str], delimiter: str, log: Log, *, first: int = 1, quoted: bool = True, spaced: bool = False
) -> Iterator[Block]:
    """Blocks of records: each one's first line number, and its cells. A blank line has no cells."""
    dialect = csv.reader([], delimiter=delimiter, escapechar="\\", skipinitialspace=spaced, strict=True).dialect
    splits = 0 if delimiter == ONE_COLUMN else -1
    [lines] = tee(lines, 1)  # so that a quoted cell can look ahead
    numbered = enumerate(lines, first)
    numbers, records, size = [], [], 0
    for number, line in numbered:
        size += len(line)
        cells = None
        if spaced or (quoted and '"' in line):
            reader = csv.reader(map(_escaped, chain([line], tee(lines)[1])), dialect)
            try:
                cells = next(reader)
            except csv.Error:
                log.add_row(number, "suspect", _STRAY)
            if cells and reader.line_num > 1:
                more = [line for _, line in islice(numbered, reader.line_num - 1)]
                size += sum(map(len, more))
                if splits and all(_is_row(line, delimiter, len(cells)) for line in more if not line.isspace()):
                    log.add_row(number, "suspect", _SWALLOWED)
        if cells is None or (len(cells) > 1 and not splits):
            cells = [] if line.isspace() and delimiter not in line else line.rstrip("\r\n").split(delimiter, splits)
        numbers.append(number)
        records.append(cells)
        if size > _BLOCK_CHARACTERS:
            if len(line) > MAX_LINE_LENGTH:
                limits = f"a cell may hold {MAX_CELL_LENGTH:,} characters, and a line {MAX_LINE_LENGTH:,}."
                raise log.error(number, f"{limits} Shorten it, or remove the row.")
            yield numbers, records
            numbers, records, size = [], [], 0
    yield numbers, records


def _escaped(line: str) -> str:
    """Escape a carriage return within a line. pandas leaves it bare, and the csv module would stop there."""
    if "\\" not in line and "\r" not in line[:-2] and line[-1] == "\n":
        return line
    body = line.rstrip("\r\n")
    return body.replace("\\", "\\\\").replace("\r", "\\\r") + (line[len(body) :] or "\n")


def _is_row(line: str, delimiter: str, width: int) -> bool:
    """Whether a line has a row's cells, and is not just a sentence with commas."""
    return width > 1 and line.count(delimiter) >= width - 1 > line.count(delimiter + " ")
