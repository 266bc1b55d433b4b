"""Where a table starts and what its columns are, told from the first rows of a text file or a sheet."""

import logging
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from ecmag.tables.cells import NUMBER
from ecmag.tables.columns import LABEL_NAMES, TEXT_NAMES, fold, has_usual_name, is_position
from ecmag.tables.labels import standard_label

HEAD_ROWS = 100
MAX_TITLE_ROWS = 30

Cells = Sequence[str]

logger = logging.getLogger(__name__)


class Layout(NamedTuple):
    """The columns' names, and which row holds them."""

    columns: list[str]
    header: int = -1  # counted from 0, blank rows included
    label: int | None = None  # in the corpus's own files, which of the two columns is the label
    doubtful: bool = False  # the header may be only a title

    def announce(self, name: str, rows: Sequence[Cells]) -> None:
        """Say what is left out above the header, so that no row goes missing unseen."""
        if title := [cells for cells in rows[: max(self.header, 0)] if filled_width(cells)]:
            start = " ".join(title[0]).strip()[:40]
            logger.warning("%s: leaving out %d row(s) above the header, from %r on.", name, len(title), start)


def filled_width(cells: Cells) -> int:
    """How many cells there are up to the last one that holds anything."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def is_spaced(cells: Cells) -> bool:
    """Whether a space follows each separator, as it does in a sentence."""
    return len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:] if cell)


def known_layout(rows: Sequence[Cells], text_column: str | None) -> Layout | None:
    """The layout of rows that are the corpus's, or that have a header naming the column of comments."""
    return _corpus_layout(rows) or _named_layout(rows, text_column)


def unknown_layout(rows: Sequence[Cells], text_column: str | None) -> Layout:
    """Several columns with no known name: headerless if one is asked for by number, or else under their top row."""
    width = max(map(filled_width, rows), default=0)
    if is_position(text_column):
        return Layout([f"column_{number}" for number in range(1, width + 1)])
    return _layout_under(rows, next((place for place, cells in enumerate(rows) if _filled(cells) > 1), 0))


def _corpus_layout(rows: Sequence[Cells]) -> Layout | None:
    filled = [cells[:width] for cells in rows if (width := filled_width(cells))]
    for label, end, columns in ((1, -1, ["text", "label"]), (0, 0, ["label", "text"])):
        labelled = [cells for cells in filled if len(cells) > 1 and standard_label(cells[end])]
        pairs = sum(len(cells) == 2 for cells in labelled)
        if labelled and labelled[0] is filled[0] and 2 * pairs >= len(filled):
            return Layout(columns, label=label)
    return None


def _named_layout(rows: Sequence[Cells], text_column: str | None) -> Layout | None:
    usual = TEXT_NAMES | LABEL_NAMES | {"id"} if is_position(text_column) else TEXT_NAMES
    asked = None if text_column is None or is_position(text_column) else fold(text_column)
    headers = [
        place
        for place, cells in enumerate(rows[:MAX_TITLE_ROWS])
        if any(has_usual_name(cell, usual) or fold(cell) == asked for cell in cells) and _can_be_header(rows, place)
    ]
    return min((_layout_under(rows, place) for place in headers), key=lambda layout: layout.doubtful, default=None)


def _can_be_header(rows: Sequence[Cells], place: int) -> bool:
    """Tell a header from a row in which a cell just says "comment", and from "like, comment, share"."""
    cells = rows[place]
    above = [count for row in rows[:place] if (count := _filled(row))]
    below = [row for row in rows[place + 1 :] if filled_width(row)]
    if not above and not is_spaced(cells) and filled_width(cells) > 1:
        return True
    if below and filled_width(cells) == 1 < median_low(map(filled_width, below)):
        return False  # a title, over a wider table
    fits = bool(below) and median_low(map(len, below)) == len(cells)
    if not above:
        return fits if below else not is_spaced(cells)
    set_apart = not filled_width(rows[place - 1]) and max(above) <= 2
    return fits and not _has_number(cells) and (set_apart or max(above) < _filled(cells))


def _layout_under(rows: Sequence[Cells], header: int) -> Layout:
    # A last column with no name and no cells is only a separator at the end of each line.
    width = max(map(filled_width, rows[header:]), default=0)
    # "Comments" alone, "Comments,120", or anything over a blank row.
    set_apart = header + 1 < len(rows) and not filled_width(rows[header + 1])
    doubtful = _filled(rows[header]) == 1 or _has_number(rows[header]) or set_apart
    return Layout(list(rows[header][:width]), header, doubtful=doubtful)


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_number(cells: Cells) -> bool:
    return any(NUMBER.fullmatch(cell.strip()) for cell in cells)
