"""Which row is a header, if any: each of a row's cells gets a vote."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecmag.tables.cells import filled_width, kind_of
from ecmag.tables.columns import fold, has_usual_name, is_detail, is_text_name
from ecmag.tables.labels import standard_label
from ecmag.tables.source import Options

MAX_TITLE_ROWS = 29
CERTAIN = 1_000_000  # the user has named one of its cells
_ROWS_COMPARED = 50
_YEAR = re.compile(r"(19|20)\d\d")
# Emoji, exclamations and the commonest verdicts: comments are full of them, and headers and titles have none.
_VERDICT = re.compile(
    r"[!\u2600-\u27bf\U0001f300-\U0001faff]|\b(super|semma|mass|mokka|bore|boring|waste|worst|best|nice|good|bad|great"
    r"|awesome|love|nalla|romba|vera level|arumai|mosam|adipoli|kidu|pwoli|kollam|chennagide|sakkath|bagundi)\b"
    r"|அருமை|சூப்பர்|மோசம்|കൊള്ളാം|സൂപ്പർ|ಸೂಪರ್|బాగుంది",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """A row that holds something, and its number in the file."""

    number: int
    cells: Sequence[str]

    @property
    def text(self) -> str:
        """Its cells, run together."""
        return " ".join(self.cells).strip()


class Start:
    """A row at which a table may start. Its `votes` are above zero for a header, and below zero for a row of data."""

    def __init__(self, rows: Sequence[Row], place: int, options: Options) -> None:
        self.above, self.row, self.below = rows[:place], rows[place], rows[place + 1 : place + 1 + _ROWS_COMPARED]
        cells, is_asked = self.row.cells, is_asked_for(self.row.cells, options)
        self.votes = CERTAIN if is_asked else header_votes(cells, self.below)
        # The share of the rows below that are as wide. A delimiter at the end of each does not count.
        fits = [filled_width(row.cells) <= len(cells) <= len(row.cells) for row in self.below]
        self.fit = sum(fits) / len(fits) if fits else 1
        self.is_grid = self.fit == 1 and len(fits) >= 3
        self.is_sure = self.votes + self.is_grid >= 2  # one vote alone may be a comment, such as "like,comment,share"
        is_header = self.votes > 0 and (self.fit >= 0.5 or not self.above)
        # "Comments" with no other name beside it is as likely a title.
        self.names_text = is_header and (is_asked or (filled_width(cells) > 1 and any(map(is_text_name, cells))))
        self.rank = (self.names_text, self.votes if is_header else 0, self.fit if self.above or is_header else 1)


def find_start(rows: Sequence[Row], options: Options) -> Start | None:
    """The first row, unless a later one is more like a header. There is none if no row has several cells."""
    is_settled = options.skip_rows is not None or not options.header
    starts, widest, next_line = [], 0, 1
    for place, (number, cells) in enumerate(rows[:1] if is_settled else rows):
        is_near_top = place <= MAX_TITLE_ROWS
        stands_out = filled_width(cells) > widest or (is_near_top and number > next_line)  # under an empty row
        widest, next_line = max(widest, filled_width(cells)), number + 1 + "".join(cells).count("\n")
        has_names = is_near_top and (is_asked_for(cells, options) or any(map(is_detail, cells)))
        if len(cells) > 1 and (stands_out or has_names):
            start = Start(rows, place, options)
            if stands_out or start.votes >= 2:
                starts.append(start)
    return max(starts, key=lambda start: start.rank, default=None)


def header_votes(cells: Sequence[str], below: Sequence[Row]) -> int:
    """Above zero for a header, below zero for a row of data, and zero if nothing tells."""
    if [cell for cell in cells if cell] == [str(place) for place in range(len(cells) - (not cells[0]))]:
        return len(cells)  # pandas numbers columns that have no name
    body = [row.cells for row in below if len(row.cells) >= len(cells) and row.cells != cells]
    votes = sum(_vote(cell, column) for cell, *column in zip(cells, *body, strict=False))
    return votes - (any(map(sounds_like_comment, cells)) and not any(map(has_usual_name, cells)))


def is_asked_for(cells: Sequence[str], options: Options) -> bool:
    """Whether the user gave one of these cells as the column's name. A number says nothing about a header."""
    asked = options.text_column
    return asked is not None and not asked.isdecimal() and fold(asked) in map(fold, filter(str.strip, cells))


def sounds_like_comment(text: str) -> bool:
    """Whether a text gives a verdict, and is not a form's question."""
    return bool(_VERDICT.search(text)) and not text.rstrip().endswith(("?", ":"))


def _vote(cell: str, column: Sequence[str]) -> int:
    """A column's name counts for a header, and so do words over numbers. Being like the cells below counts against."""
    kind, kinds = kind_of(cell), [kind for kind in map(kind_of, column) if kind != "missing"]
    if kind == "missing" or _YEAR.fullmatch(cell):
        return 0
    is_name = (is_text_name(cell) or is_detail(cell)) and not sounds_like_comment(cell)
    if not kinds:
        return -1 if kind == "figure" else is_name
    if kinds[0] != "words" and kinds.count(kinds[0]) >= 0.9 * len(kinds):
        return -1 if kind == kinds[0] else is_name + 1
    return is_name - (column.count(cell) > 2 * is_name or bool(standard_label(cell)))
