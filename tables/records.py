"""Splitting lines into cells with the csv module, so that a stray quote never swallows a row."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

from ecmag.tables.table import MAX_CELL_LENGTH

MAX_LINE_LENGTH = 20 * MAX_CELL_LENGTH
HOW_TO_QUOTE = 'Put the cell in quotes, and write each quote inside it as "".'
# Stands in for a carriage return within a line, at which the csv module would stop. No decoded text holds it.
_RETURN = "\udffe"
_TOO_LONG = f"a cell may hold {MAX_CELL_LENGTH:,} characters, and a line {MAX_LINE_LENGTH:,}."


class MalformedRowError(Exception):
    """Holds the number of a line that cannot be split, and the reason."""


def split_records(
    lines: Iterable[str], separator: str, *, spaced: bool = False, loose: bool = False, width: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and cells. If `loose`, a quote that encloses no cell is only a character."""
    lines = iter(lines)
    number, taken, returned = 1, list[str](), list[str]()
    may_swallow_rows, has_return = loose and width > 1, False

    def feed() -> Iterator[str]:
        nonlocal has_return
        for line in chain(iter(lambda: returned.pop() if returned else "", ""), lines):
            if len(line) >= MAX_LINE_LENGTH:
                raise MalformedRowError(number, f"{_TOO_LONG} Shorten it, or remove the row.")
            taken.append(line)
            if "\r" in (body := line.rstrip("\r\n")):
                has_return, line = True, body.replace("\r", _RETURN) + line[len(body) :]
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True):
                if len(taken) > 1 and may_swallow_rows:
                    if all(line.count(separator) >= width - 1 for line in taken if not line.isspace()):
                        problem = f"a quote opens here and takes in {len(taken) - 1} more row(s). {HOW_TO_QUOTE}"
                        raise MalformedRowError(number, problem)
                    may_swallow_rows = False  # a true cell of several lines: whatever wrote this does quote
                yield number, [cell.replace(_RETURN, "\r") for cell in cells] if has_return else cells
                number, has_return = number + len(taken), False
                taken.clear()
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise MalformedRowError(number, f"{_TOO_LONG} Shorten it, or close its quote.") from error
            if not loose:
                raise MalformedRowError(number, f"a quote is not closed where its cell ends. {HOW_TO_QUOTE}") from error
        yield number, taken[0].rstrip("\r\n").split(separator)
        number += 1
        returned.extend(reversed(taken[1:]))
        taken.clear()
