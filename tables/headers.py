"""Whether a row is a header: each of its cells gets a vote."""

import re
from collections import Counter
from collections.abc import Sequence

from ecmag.tables.cells import kind_of
from ecmag.tables.columns import TEXT_WORDS, fold, has_usual_name, hints_at_text, is_detail
from ecmag.tables.labels import standard_label
from ecmag.tables.source import Options

CERTAIN = 1_000_000  # the user has named one of its cells
_MOST_VOTERS = 100
_YEAR = re.compile(r"(19|20)\d\d")
# Emoji, exclamations and the commonest verdicts: comments are full of them, and headers and titles have none.
_VERDICT = re.compile(
    r"[!\u2600-\u27bf\U0001f300-\U0001faff]|\b(super|semma|mass|mokka|bore|boring|waste|worst|best|nice|good|bad|great"
    r"|awesome|love|nalla|romba|vera level|arumai|mosam|adipoli|kidu|pwoli|kollam|chennagide|sakkath|bagundi)\b"
    r"|அருமை|சூப்பர்|மோசம்|കൊള്ളാം|സൂപ്പർ|ಸೂಪರ್|బాగుంది",
    re.IGNORECASE,
)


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
    is_name = has_usual_name(cell, TEXT_WORDS) or is_detail(cell) or (" " not in cell.strip() and hints_at_text(cell))
    is_name = is_name and not sounds_like_comment(cell)
    usual, count = Counter(kinds).most_common(1)[0] if kinds else (kind, 0)
    if usual != "words" and count >= 0.9 * len(kinds) and (not kinds or kinds[0] == usual):
        return -1 if kind == usual else is_name + 1
    return is_name - (column.count(cell) > is_name or bool(standard_label(cell)))
