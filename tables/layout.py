"""A table's columns and where its rows begin, told from the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ecmag.tables.cells import filled_width
from ecmag.tables.columns import is_text_name
from ecmag.tables.headers import CERTAIN, MAX_TITLE_ROWS, Row, Start, header_votes, is_asked_for, sounds_like_comment
from ecmag.tables.labels import standard_label
from ecmag.tables.notices import UnclearError, plural, quoted
from ecmag.tables.source import Source

_TITLE = re.compile(r"^#|\b(report|export(ed)?|comments|reviews|responses|survey|source)\b", re.IGNORECASE)


class Layout(NamedTuple):
    """The columns' names, and the number of the last row that comes before the comments."""

    columns: list[str]
    after: int
    has_header: bool = False
    label: int | None = None  # in the corpus's own files, which of the two columns is the label


def table_layout(start: Start, source: Source) -> Layout:
    """Several columns, under their header if they have one. Where that is unclear, ask."""
    options, row = source.options, start.row
    is_alone = [filled_width(other.cells) == 1 for other in [row, *start.below]]
    if start.votes <= 0 and is_alone[0] and 2 * sum(is_alone) > len(is_alone):  # one column, and a stray cell beside it
        layout = one_column_layout([*start.above, row], source)
        return layout._replace(columns=layout.columns + [""] * (len(row.cells) - 1))
    if start.above and not _is_title(start):
        raise UnclearError(
            f"{source.name}: {source.log.unit} {row.number} ({quoted(row.cells)}) may be the header, but the "
            f"{plural(len(start.above), 'row')} above it may be comments.",
            f"Give --skip-rows {row.number - 1} to leave those out, or else --no-header.",
            "skip_rows",
        )
    if options.header and (start.votes > 0 or (start.votes == 0 and options.skip_rows is not None)):
        _announce_title(start.above, source)
        return Layout(list(row.cells), row.number, has_header=True)
    if options.header and start.votes == 0:
        raise UnclearError(
            f"{source.name}: {source.log.unit} {row.number} may be a header or a comment ({quoted(row.cells)}).",
            "If it is a header, give --text-column with the name of the column of comments. If not, give --no-header.",
            "text_column",
            row.cells,
        )
    if options.header:
        source.log.add("assumed", "there is no header.", "If there is, give --text-column with a name from it.")
    return Layout([f"column_{number}" for number in range(1, len(row.cells) + 1)], row.number - 1)


def one_column_layout(rows: Sequence[Row], source: Source) -> Layout:
    """One comment a row. Only a column's name is a header, and only on top or under what is plainly a title."""
    options = source.options
    for place, (number, cells) in enumerate(rows[:MAX_TITLE_ROWS] if options.header else []):
        is_asked = is_asked_for(cells, options)
        if not (is_asked or is_text_name(cells[0])):
            continue
        if is_asked or all(_TITLE.search(row.text) and not sounds_like_comment(row.text) for row in rows[:place]):
            _announce_title(rows[:place], source)
            return Layout([cells[0]], number, has_header=True)
        advice = f"If it is the header, give --skip-rows {number - 1}."
        source.log.add("assumed", f"{source.log.unit} {number} ({quoted(cells[:1])}) is read as a comment.", advice)
    if options.header and rows and not sounds_like_comment(rows[0].cells[0]):
        message = f"there is no header, so {quoted(rows[0].cells[:1])} is read as a comment."
        source.log.add("assumed", message, "If it is a header, give it to --text-column.")
    return Layout(["text"], rows[0].number - 1 if rows else options.skip_rows or 0)


def corpus_layout(rows: Sequence[Row]) -> Layout | None:
    """DravidianCodeMix as published: no header, and a label either after each comment or before it."""
    filled = [row.cells[: filled_width(row.cells)] for row in rows]
    for label, end, columns in ((1, -1, ["text", "label"]), (0, 0, ["label", "text"])):
        labelled = [cells for cells in filled if len(cells) > 1 and standard_label(cells[end])]
        pairs = sum(len(cells) == 2 for cells in labelled)
        if labelled and labelled[0] is filled[0] and 2 * pairs > len(filled):
            return Layout(columns, rows[0].number - 1, label=label)
    return None


def _is_title(start: Start) -> bool:
    """Whether the rows above a header can be left out: they are few, and none is like a comment or a row of data."""
    if start.votes <= 0 or len(start.above) > MAX_TITLE_ROWS:
        return False
    unnamed = [row for row in start.above if not _TITLE.search(row.text)]
    if start.votes == CERTAIN or not unnamed:
        return True
    as_wide = [row for row in unnamed if filled_width(row.cells) >= filled_width(start.row.cells)]
    has_data = any(header_votes(row.cells, start.below) < 0 for row in as_wide)
    return start.is_sure and not has_data and not any(sounds_like_comment(row.text) for row in unnamed)


def _announce_title(rows: Sequence[Row], source: Source) -> None:
    if rows:
        message = f"left out {plural(len(rows), 'row')} above the header, from {quoted([rows[0].text])} on."
        source.log.add("left_out", message)
