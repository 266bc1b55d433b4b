"""Reading CSV, TSV and plain text."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from ecmag.tables.cells import filled_width, kind_of
from ecmag.tables.columns import has_usual_name
from ecmag.tables.labels import standard_label
from ecmag.tables.layout import Layout, Row, Start, corpus_layout, find_start, one_column_layout, table_layout
from ecmag.tables.notices import Log
from ecmag.tables.records import MAX_LINE_LENGTH, Block, split_records
from ecmag.tables.source import ONE_COLUMN, TABLE_SUFFIXES, Source
from ecmag.tables.table import Chunk, Table

# Comments are fullest of the last, so it wins no tie.
FORMATS = {"\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars", ",": "CSV"}
_HEAD_LINES = 1000  # one comment may take a hundred
_HEAD_CHARACTERS = 500_000


def read_delimited(source: Source) -> Table:
    """Read a text file as a table, or as one comment a line."""
    file = _TextFile(source)
    layout = file.settle()
    format = "one comment a line" if file.delimiter == ONE_COLUMN else FORMATS.get(file.delimiter, "CSV")
    format += ", as DravidianCodeMix is published" * (layout.label is not None)
    return Table(source.log, format, layout.columns, partial(file.blocks, layout), source.options.text_column)


class _TextFile:
    """A text file, and how its lines are split."""

    def __init__(self, source: Source) -> None:
        self.source, self.skipped = source, source.options.skip_rows or 0
        with source.text() as text:
            start = text.read(_HEAD_CHARACTERS)
        # A lone carriage return ends lines only if it ends the first. Elsewhere it is in a comment.
        self.newline = "" if io.StringIO(start, newline="").readline().endswith("\r") else "\n"
        self.given = source.options.delimiter
        if hint := re.match(r'"?sep=([^\w\s"]|\t)"?\1*[\r\n]', start):  # Excel's own
            self.given, self.skipped = self.given or hint[1], self.skipped or 1
        self.delimiter, self.quoted, self.spaced, self.trailing = ONE_COLUMN, True, False, 0

    def settle(self) -> Layout:
        """Choose the delimiter that makes the best table, if any makes one, and find that table's layout."""
        source, starts = self.source, {}
        for delimiter in [self.given] if self.given else FORMATS:
            self.delimiter = delimiter
            rows = self._head()
            if layout := corpus_layout(rows, source):
                return layout
            if (start := find_start(rows, source)) and (self.given or self._is_table(start)):
                starts[self.delimiter] = start
        if not starts:
            self.delimiter = ONE_COLUMN
            layout = one_column_layout(self._head(), source)
            self.quoted = layout.has_header or source.suffix in TABLE_SUFFIXES
            return layout._replace(after=max(layout.after, self.skipped))
        self.delimiter, start = max(starts.items(), key=lambda item: (max(item[1].votes, 0), item[1].fit))
        self.spaced = self.delimiter != "\t" and _is_spaced(start.row.cells)
        start = find_start(self._head(), source) or start
        layout = table_layout(start, source)
        width = len(layout.columns)
        if len(start.below) > 1 and all(row.cells[width:] == [""] for row in start.below):
            # Every row ends in a delimiter, unless the extra one is in a sentence.
            self.trailing = not any(row.cells[width - 1].startswith(" ") for row in start.below)
        if not start.row.cells[-1].strip():  # a last column with no name is one only if it holds something
            used = max(
                filled_width(cells[:width]) for _, records in self._records(layout.after) for cells in [[], *records]
            )
            used = max(used, filled_width(start.row.cells))
            layout, self.trailing = layout._replace(columns=layout.columns[:used]), self.trailing + width - used
        return layout

    def blocks(self, layout: Layout) -> Iterator[Chunk]:
        """The rows under the header."""
        width, first_name = len(layout.columns), layout.columns[0]
        for numbers, records in self._records(layout.after, self.source.log):
            columns = list(zip(*records, strict=True)) if set(map(len, records)) == {width} else []
            if not (columns and all(map(str.strip, columns[0])) and first_name not in columns[0]):
                rows = [
                    (number, self._fit(number, cells, layout)) for number, cells in zip(numbers, records, strict=True)
                ]
                numbers = [number for number, cells in rows if cells]
                columns = list(zip(*(cells for _, cells in rows if cells), strict=True))
            if numbers:
                yield Chunk(numbers, list(columns))

    def _records(self, after: int, log: Log | None = None) -> Iterator[Block]:
        with self.source.text(newline=self.newline) as text:
            lines = islice(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), after, None)
            log = log or Log(self.source.name)  # a first look leaves no notices
            yield from split_records(
                lines, self.delimiter, log, first=after + 1, quoted=self.quoted, spaced=self.spaced
            )

    def _head(self) -> list[Row]:
        rows: list[Row] = []
        for count, (numbers, records) in enumerate(self._records(self.skipped)):
            rows += (Row(number, cells) for number, cells in zip(numbers, records, strict=True) if filled_width(cells))
            if len(rows) >= _HEAD_LINES or count >= 20:
                break
        return rows[:_HEAD_LINES]

    def _is_table(self, start: Start) -> bool:
        """Tell a table from comments that have this delimiter in them."""
        source, cells, asked = self.source, start.row.cells, self.source.options.text_column
        is_tabbed = self.delimiter == "\t"
        is_expected = is_tabbed or source.suffix in TABLE_SUFFIXES or asked is not None
        is_plain = source.suffix == ".txt" and not is_expected
        rows = [start.row, *start.below]
        is_prose = not is_tabbed and 2 * sum(_is_spaced(row.cells) for row in rows) > len(rows)
        if start.above:
            is_grid = start.fit == 1 and len(start.below) >= 3 and not is_prose and start.votes >= 0
            is_named = start.votes > 0 and start.fit >= 0.5 and (start.is_sure or (is_expected and not is_prose))
            return (is_named or is_grid) and not is_plain
        if start.is_sure or (asked and asked.isdecimal() and int(asked) > 1):
            return True
        if is_plain or (is_prose and "figure" not in map(kind_of, cells)):
            return False
        if start.votes > 0:
            return start.fit >= 0.5 or (is_expected and any(map(has_usual_name, cells)) and not _is_spaced(cells))
        return start.fit >= (0.5 if kind_of(cells[0]) == "figure" else 0.8) and bool(start.below)

    def _fit(self, number: int, cells: list[str], layout: Layout) -> list[str]:
        """A row at the table's width, or nothing if it is no row."""
        log, width = self.source.log, len(layout.columns)
        if not filled_width(cells) and (width > 1 or len(cells) != 1):  # a lone "" is a row with no text
            if cells:
                log.add_row(number, "left_out", "left out, as there is nothing but delimiters.")
            return []
        if layout.label is not None or len(cells) <= width + self.trailing:
            cells = cells[: max(filled_width(cells), width)]
        if cells == layout.columns and width > 1 and layout.has_header:
            log.add_row(number, "left_out", "left out, as it repeats the header.")
            return []
        if len(cells) == width:
            return cells
        # Beside a label of the corpus, all else on the line is the comment.
        if len(cells) > width and layout.label == 0 and standard_label(cells[0]):
            return [cells[0], self.delimiter.join(cells[1:])]
        if len(cells) > width and layout.label == 1 and standard_label(cells[-1]):
            return [self.delimiter.join(cells[:-1]), cells[-1]]
        cause = f"a {self.delimiter!r}" if len(cells) > width else "a line break"
        fix = 'Put the cell in quotes, and write each quote inside it as "".'
        raise log.error(number, f"expected {width} cells, got {len(cells)}. Does one hold {cause}? {fix}")


def _is_spaced(cells: Sequence[str]) -> bool:
    """Whether a space follows each delimiter, as it does in a sentence."""
    rest = [cell for cell in cells[1:] if cell]
    return bool(rest) and all(cell.startswith(" ") for cell in rest)
