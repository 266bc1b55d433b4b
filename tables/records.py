"""Splitting a text file into cells with the csv module, so that a stray quote never swallows a row unseen."""

import csv
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from ecmag.tables.cells import MAX_CELL_LENGTH, TOO_LONG, kind_of
from ecmag.tables.notices import Log
from ecmag.tables.source import Source

MAX_ROW_LENGTH = 20 * MAX_CELL_LENGTH
_ROW_TOO_LONG = f"a cell may hold {MAX_CELL_LENGTH:,} characters, and a row {MAX_ROW_LENGTH:,}. Shorten or remove it."
_STRAY = "a quote that encloses no cell is read as part of the text."
_SWALLOWED = "a quote opens here and takes the next lines into one cell. If they are rows, remove the quote."


class Dialect(NamedTuple):
    """How a file's lines are split."""

    delimiter: str
    newline: str | None  # as `open` takes it
    quoted: bool = True
    spaced: bool = False  # a space follows each delimiter

    def split(self, lines: Iterator[str]) -> Iterator[list[str]]:
        """The records in these lines, in which a backslash escapes."""
        style: Any = {"delimiter": self.delimiter, "quotechar": '"' if self.quoted else None, "escapechar": "\\"}
        return csv.reader(lines, skipinitialspace=self.spaced, strict=True, **style)


def read_records(source: Source, dialect: Dialect, after: int, log: Log) -> Iterator[tuple[int, list[str]]]:
    """The records past line `after`: each one's first line number, and its cells."""
    number = 1
    taken: list[str] = []  # the lines of the record that is being read
    again: deque[str] = deque()  # those that a stray quote took

    def lines(text: TextIO) -> Iterator[str]:
        length = 0
        while line := again.popleft() if again else text.readline(MAX_ROW_LENGTH + 1):
            length = len(line) + (length if taken else 0)
            if length > MAX_ROW_LENGTH:
                raise log.error(number, _ROW_TOO_LONG)
            taken.append(line)
            yield _escaped(line) if "\r" in line or "\\" in line else line

    with source.text(newline=dialect.newline) as text:
        while number <= after and next(lines(text), None):
            number += 1
            taken.clear()
        while True:
            try:
                for cells in dialect.split(lines(text)):
                    if len(taken) > 1 and _are_rows(taken, dialect.delimiter, cells):
                        log.add_row(number, "suspect", _SWALLOWED)
                    yield number, cells
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error as error:  # take the first line's quotes as characters, and read the others anew
                if "field limit" in str(error) and (dialect.delimiter, source.suffix) == (",", ".csv"):
                    raise log.error(number, f"{TOO_LONG} Or is its quote not closed?") from error
                log.add_row(number, "suspect", _STRAY)
                yield number, taken[0].rstrip("\r\n").split(dialect.delimiter)
                number += 1
                again.extendleft(reversed(taken[1:]))
                taken.clear()


def _escaped(line: str) -> str:
    """pandas leaves a comment's carriage return bare, and the csv module takes that for an end unless it is escaped."""
    ended = line if line.endswith("\n") else line + "\n"
    return ended.replace("\\", "\\\\").replace("\r", "\\\r").replace("\\\r\n", "\r\n")


def _are_rows(lines: list[str], delimiter: str, cells: list[str]) -> bool:
    """Whether each of a record's lines could be a row by itself, and is not just a sentence with commas."""
    if len(cells) == 1:  # a comment of many lines mostly has paragraphs
        return len(lines) > 3 and not any(map(str.isspace, lines))
    rows = [line.split(delimiter) for line in lines if not line.isspace()]
    if any(len(row) < len(cells) for row in rows):
        return False
    for end in (0, -1):  # an id, a date or a count at either end tells best
        if "\n" not in cells[end] and (kind := kind_of(cells[end])) in ("figure", "code"):
            return all(kind_of(row[end]) == kind for row in rows)
    return not any(row[1].startswith(" ") for row in rows)
