"""Which row is a header, if any: each of a row's cells gets a vote."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ecmag.tables.cells import filled_width, kind_of
from ecmag.tables.columns import fold, has_usual_name, is_detail, is_text_name
from ecmag.tables.labels import standard_label
from ecmag.tables.source import Options

MAX_TITLE_ROWS = 29
CERTAIN = 1_000_000  # the user has named one of its cells
_ROWS_COMPARED = 50
_MOST_VOTERS = 100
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

    @property
    def last_line(self) -> int:
        """Where it ends in a text file."""
        return self.number + sum(cell.count("\n") for cell in self.cells)

    @property
    def width(self) -> int:
        """How many cells there are up to the last one that holds anything."""
        return filled_width(self.cells)


class Start(NamedTuple):
    """A row at which a table may start."""

    row: Row
    above: Sequence[Row]
    below: Sequence[Row]
    follows_gap: bool
    votes: int  # above zero for a header, and below zero for a row of data

    @property
    def fit(self) -> float:
        """The share of the rows below that are as wide. A separator at the end of each does not count."""
        width = len(self.row.cells)
        fitting = [row for row in self.below if row.width <= width <= len(row.cells)]
        return len(fitting) / len(self.below) if self.below else 1

    @property
    def names_text(self) -> bool:
        """Whether it names the column of comments among others. "Comments" alone is as likely a title."""
        return self.votes >= CERTAIN or (self.row.width > 1 and any(map(has_usual_name, self.row.cells)))

    @property
    def rank(self) -> tuple[bool, int, float, int]:
        """Of two starts, the higher is the likelier header."""
        return self.names_text and self.votes > 0, max(self.votes, 0), self.fit, self.row.width

    @property
    def is_sure(self) -> bool:
        """Whether it is a header beyond doubt, and not a comment such as "like,comment,share"."""
        return self.votes >= 2 or (self.votes == 1 and self.fit == 1 and len(self.below) >= 3)


def find_start(rows: Sequence[Row], options: Options) -> Start | None:
    """The first row, unless a later one is more like a header. There is none if no row has several cells."""
    best, widest = None, 0
    is_settled = options.skip_rows is not None or not options.header
    for place, row in enumerate(rows[:1] if is_settled else rows):
        follows_gap = 0 < place <= 2 * MAX_TITLE_ROWS and rows[place - 1].last_line < row.number - 1
        stands_out, widest = follows_gap or row.width > widest, max(widest, row.width)
        is_asked = place < MAX_TITLE_ROWS and is_asked_for(row.cells, options)
        if len(row.cells) < 2 or not (stands_out or is_asked or place == 1):
            continue
        below = rows[place + 1 : place + 1 + _ROWS_COMPARED]
        start = Start(
            row, rows[:place], below, follows_gap, header_votes(row.cells, [row.cells for row in below], options)
        )
        if best is None or (best.above and best.fit < 0.5):
            best = start
        elif (stands_out or is_asked or best.votes <= 0) and start.votes > 0 and start.fit >= 0.5:
            best = max(best, start, key=lambda start: start.rank)
    return best


def header_votes(cells: Sequence[str], below: Sequence[Sequence[str]], options: Options | None = None) -> int:
    """Above zero for a header, below zero for a row of data, and zero if nothing tells."""
    if options and is_asked_for(cells, options):
        return CERTAIN
    if [cell for cell in cells if cell] == [str(place) for place in range(len(cells) - (not cells[0]))]:
        return len(cells)  # pandas numbers columns that have no name
    body = [row for row in below if len(row) >= len(cells) and row != cells]
    votes = sum(_vote(cell, [row[place] for row in body]) for place, cell in enumerate(cells[:_MOST_VOTERS]))
    if any(map(has_usual_name, cells)):
        return votes + any(map(has_usual_name, cells[_MOST_VOTERS:]))
    return votes - any(map(sounds_like_comment, cells))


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
    # With nothing below to compare with, a figure is still no name.
    usual = Counter(kinds).most_common(1)[0][0] if kinds else "figure" if kind == "figure" else "words"
    if usual != "words" and kinds.count(usual) >= 0.9 * len(kinds) and kinds[:1] in ([], [usual]):
        return -1 if kind == usual else is_name + 1
    return is_name - (column.count(cell) > 2 * is_name or bool(standard_label(cell)))
