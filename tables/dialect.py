"""Whether a text file is a table, and by which delimiter, or one comment a line."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ecmag.errors import ECMAGError
from ecmag.tables.cells import NUMBER, filled_width
from ecmag.tables.columns import is_detail, is_text_name
from ecmag.tables.headers import Row, Start, find_start, sounds_like_comment
from ecmag.tables.layout import Layout, corpus_layout, one_column_layout, table_layout
from ecmag.tables.notices import Log
from ecmag.tables.records import Dialect, read_records
from ecmag.tables.source import ONE_COLUMN, TABLE_SUFFIXES, Source

DELIMITERS = "\t;|,"  # comments are fullest of the last, so it wins no tie
_HEAD_CHARACTERS = 50_000
_EXCEL_HINT = re.compile(r'"?sep=([,;|\t])"?\1*[\r\n]')


def find_dialect(source: Source) -> tuple[Dialect, Layout]:
    """Take the delimiter that makes the best table, if any makes one."""
    with source.text() as text:
        first_line = text.readline(_HEAD_CHARACTERS)
    # A lone carriage return ends lines only if it ends the first. Elsewhere it is in a comment.
    newline = None if first_line.endswith("\r") else "\n"
    hint = _EXCEL_HINT.match(first_line)
    given, skipped = source.options.delimiter or (hint and hint[1]), source.options.skip_rows or int(bool(hint))

    starts = {}
    for dialect in (Dialect(delimiter, newline) for delimiter in given or DELIMITERS):
        rows = head(source, dialect, skipped)
        if layout := corpus_layout(rows):
            return dialect, layout
        if (start := find_start(rows, source.options)) and (given or _is_table(start, dialect.delimiter, source)):
            starts[dialect] = start
    if not starts:
        layout = one_column_layout(head(source, Dialect(ONE_COLUMN, newline), skipped), source)
        return Dialect(ONE_COLUMN, newline, quoted=layout.has_header or source.suffix in TABLE_SUFFIXES), layout
    on_top = {dialect: start for dialect, start in starts.items() if start.names_text and not start.above}
    dialect, start = max((on_top or starts).items(), key=lambda item: item[1].rank)
    if dialect.delimiter != "\t" and start.votes > 0 and _is_spaced(start.row.cells):
        dialect = dialect._replace(spaced=True)
        start = find_start(head(source, dialect, skipped), source.options) or start
    return dialect, table_layout(start, source)


def head(source: Source, dialect: Dialect, after: int) -> list[Row]:
    """A first look, which leaves no notices. Any fault is reported when the rows are read in earnest."""
    rows, characters = [], 0
    with suppress(ECMAGError):
        for number, cells in read_records(source, dialect, after, Log(source.name)):
            rows += [Row(number, cells)] if filled_width(cells) else []
            if characters > _HEAD_CHARACTERS:
                break
            characters += len(",".join(cells)) + 1
    return rows


def _is_table(start: Start, delimiter: str, source: Source) -> bool:
    """Tell a table from comments that have this delimiter in them."""
    asked = source.options.text_column
    is_plain_text = source.suffix == ".txt" and delimiter != "\t" and asked is None
    if start.above and is_text_name(start.above[0].text):  # a title, or the header of one column?
        return start.is_sure and (any(map(is_detail, start.row.cells)) or (start.names_text and start.is_grid))
    if start.is_sure:
        return not (is_plain_text and start.above)
    if asked and asked.isdecimal() and int(asked) > 1:
        return start.fit >= 0.5 or not start.above
    if is_plain_text or (delimiter != "\t" and _is_prose(start)):
        return False
    if start.above:  # a title, or comments and then "like,comment,share"
        has_rows = start.fit >= 0.5 if start.votes > 0 else start.is_grid and start.votes == 0
        return has_rows and not any(sounds_like_comment(row.text) for row in start.above)
    if start.votes > 0:  # if the rows are of another width, they are faulty
        return 2 * sum(len(row.cells) > 1 for row in start.below) >= len(start.below)
    return bool(start.below or delimiter == "\t") and start.fit >= (0.5 if start.row.cells[0].isdecimal() else 0.8)


def _is_prose(start: Start) -> bool:
    """Whether rows read as sentences: a space follows the delimiter, or there are verdicts on both sides of it."""
    rows = [row.cells for row in [start.row, *start.below]]
    if start.votes > 0:
        return _is_spaced(rows[0])
    if any(NUMBER.fullmatch(cell.strip()) for cell in rows[0]):
        return False
    verdicts = {
        place for cells in rows for place, cell in enumerate(cells) if " " in cell and sounds_like_comment(cell)
    }
    return 2 * sum(map(_is_spaced, rows)) >= len(rows) or (start.votes < 0 and len(verdicts) == len(rows[0]))


def _is_spaced(cells: Sequence[str]) -> bool:
    """Whether a space follows each delimiter, as it does in a sentence."""
    return any(cells[1:]) and all(cell.startswith(" ") for cell in cells[1:] if cell)
