"""How a text file is to be split: by which separator, if any, and under which header."""

import csv
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from statistics import median_high
from typing import NamedTuple

from ecmag.tables.layout import HEAD_ROWS, Cells, Layout, filled_width, is_spaced, known_layout, unknown_layout
from ecmag.tables.records import MalformedRowError, split_records

SEPARATORS = "\t;|,"  # comments are fullest of the last, so it wins no tie
ONE_COLUMN = "\udfff"  # as a separator: no decoded text holds half a surrogate pair
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_SNIFFED_LENGTH = 250  # at each end of a line: the sniffer's time is quadratic


class Dialect(NamedTuple):
    """A layout, and how its lines are split."""

    layout: Layout
    separator: str = ONE_COLUMN
    quoted: bool = True
    spaced: bool = False


def find_dialect(lines: Sequence[str], suffix: str, text_column: str | None) -> Dialect:
    """Tell from a file's first lines whether it is a table, and which, or one comment a line."""
    is_table = suffix in TABLE_SUFFIXES or text_column is not None
    separators = _sniff_separators(lines[:HEAD_ROWS])
    known = [_known_dialect(lines, separator, text_column, is_table=is_table) for separator in separators]
    if any(known):
        return min(filter(None, known), key=lambda dialect: dialect.layout.doubtful)

    layout = known_layout(split_lines(lines, ONE_COLUMN), text_column)
    named = layout is not None and (is_table or layout.header == 0)
    # "Comments" over a blank line may be the title of a table whose columns have no usual name.
    if not named or (len(lines) > 1 and lines[1].isspace()):
        for separator in separators:
            rows = split_lines(lines, separator)
            is_prose = suffix == ".txt" and separator != "\t" and not is_table
            if not is_prose and _is_grid(rows, strictly=named or not is_table):
                return Dialect(unknown_layout(rows, text_column), separator)
    return Dialect(layout) if layout and named else Dialect(Layout(["text"]), quoted=suffix in TABLE_SUFFIXES)


def split_lines(lines: Sequence[str], separator: str, *, spaced: bool = False) -> list[Cells]:
    """Split for a first look. A faulty row is reported when it is read in earnest."""
    rows: list[Cells] = []
    with suppress(MalformedRowError):
        rows.extend(cells for _, cells in split_records(lines, separator, spaced=spaced, loose=True))
    return rows


def _known_dialect(lines: Sequence[str], separator: str, text_column: str | None, *, is_table: bool) -> Dialect | None:
    rows, trimmed = split_lines(lines, separator), split_lines(lines, separator, spaced=True)
    layout = known_layout(rows, text_column) or (known_layout(trimmed, text_column) if is_table else None)
    if layout is None or (layout.header >= 0 and len(rows[layout.header]) == 1):
        return None
    if layout.header >= 0 and is_spaced(rows[layout.header]):
        columns = list(trimmed[layout.header][: len(layout.columns)])
        return Dialect(layout._replace(columns=columns), separator, spaced=True)
    return Dialect(layout, separator)


def _sniff_separators(lines: Sequence[str]) -> list[str]:
    """The separators that csv.Sniffer finds, commonest first. A title defeats it, so it gets a line at a time."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    found: Counter[str] = Counter()
    for line in lines:
        ends = line[:_SNIFFED_LENGTH] + line[_SNIFFED_LENGTH:][-_SNIFFED_LENGTH:]
        with suppress(csv.Error):
            found[sniffer.sniff(ends, SEPARATORS).delimiter] += 1
    return [separator for separator, _ in found.most_common()]


def _is_grid(rows: Sequence[Cells], *, strictly: bool) -> bool:
    """Whether most rows have the same several cells; `strictly`, and are not just sentences with commas."""
    filled = [cells for cells in rows if filled_width(cells)]
    width = median_high(map(len, filled)) if filled else 0
    even = [cells for cells in filled if len(cells) == width and not (strictly and is_spaced(cells))]
    return width > 1 and 2 * len(even) > len(filled) and (len(even) > 1 or not strictly)
