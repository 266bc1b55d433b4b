"""One sheet of a workbook, as a table."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from itertools import chain, islice, repeat
from typing import Any

from python_calamine import CalamineWorkbook, CellError

from ecmag.tables.cells import Column, as_texts, filled_width, kind_of
from ecmag.tables.columns import hints_at_text
from ecmag.tables.headers import Row, find_start
from ecmag.tables.layout import corpus_layout, one_column_layout, table_layout
from ecmag.tables.notices import UnclearError
from ecmag.tables.source import Source
from ecmag.tables.table import Chunk, Table, in_blocks
from ecmag.tables.xlsx_parts import Package

_HEAD_ROWS = 200


class Sheet:
    """A loaded sheet, and its first rows as text."""

    def __init__(self, source: Source, book: CalamineWorkbook, package: Package, name: str) -> None:
        self.source, self.name, self.is_uncalculated = source, name, package.is_uncalculated
        source.log.unit = "row"
        self.extras = package.scan(name)
        self.sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        # calamine's range ends at the last value, and a formula may have none.
        corners = [corner for corner in (self.sheet.start, self.sheet.end) if corner]
        corners += [(number - 1, index) for number, row in self.extras.texts.items() for index in row]
        places, columns = zip(*corners or [(-1, 0)], strict=True)
        self.left, self.width, self.height = min(columns), max(columns) - min(columns) + 1, max(places) + 1
        self.merged: dict[int, list[tuple[int, int]]] = {}  # by its top row's number: a range's column and last row
        blocks = in_blocks(islice(self._rows(source.options.skip_rows or 0), _HEAD_ROWS))
        rows = (row for block in blocks for row in zip(block.numbers, *map(_values, block.columns), strict=True))
        self.head = [Row(number, texts) for number, *cells in rows if filled_width(texts := as_texts(cells))]

    def table(self) -> Table:
        """The sheet's table. A group's name, merged down over its rows, is given to each; a comment counts once."""
        source, start = self.source, find_start(self.head, self.source.options)
        layout = corpus_layout(self.head) if self.width == 2 else None
        layout = layout or (table_layout(start, source) if start else one_column_layout(self.head, source))

        def blocks() -> Iterator[Chunk]:
            for block in in_blocks(self._rows(layout.after)):
                yield Chunk(block.numbers, [_values(cells) for cells in block.columns])

        self.merged = {}
        table = Table(source.log, "Excel", layout.columns, blocks, source.options.text_column, sheet=self.name)
        with suppress(UnclearError):
            for (top, left), (bottom, _) in self.sheet.merged_cell_ranges:
                if bottom > top >= layout.after and left >= self.left and left - self.left != table.text_index:
                    self.merged.setdefault(top + 1, []).append((left - self.left, bottom + 1))
                    source.log.add("repaired", "a cell that is merged over several rows was copied to each.")
        return table

    def promise(self) -> int:
        """2 if it has a column of text that is named as the comments', 1 if it has several columns, and else 0."""
        asked = self.source.options.text_column
        try:
            table = self.table()
            name, texts = table.fields[table.text_index], table.texts(table.sample, table.text_index)
            is_named = (asked or hints_at_text(name)) and any(name in row.cells for row in self.head)
            is_named = is_named and any(kind_of(text) != "figure" for text in texts)
        except UnclearError as question:
            is_named = not asked and any(map(hints_at_text, question.choices))
        return 2 if is_named else int(self.width > 1)

    def _rows(self, after: int) -> Iterator[tuple[int, list[Any]]]:
        """The rows that hold anything."""
        texts, digits = self.extras
        copies: dict[int, tuple[int, Any]] = {}  # by column: a merged range's last row, and its value
        rows = self.sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        margin = [None] * (self.sheet.start[1] - self.left if self.sheet.start else 0)
        for number, cells in enumerate(islice(chain(rows, repeat([])), after, self.height), after + 1):
            if len(cells) < self.width:
                cells = [*margin, *cells, *[None] * self.width][: self.width]
            if number in texts or number in digits:
                self._restore(number, cells)
            if cells.count(None) + cells.count("") == len(cells):
                continue
            if self.merged:
                copies |= {place: (last, cells[place]) for place, last in self.merged.get(number, ())}
                for place, (last, value) in copies.items():
                    cells[place] = value if number <= last else cells[place]
            yield number, cells

    def _restore(self, number: int, cells: list[Any]) -> None:
        """A formula with no result gives its text: most often it is a comment that starts with =."""
        for index, text in self.extras.texts.get(number, {}).items():
            result = cells[index - self.left]
            is_placeholder = result == 0 and self.is_uncalculated
            if result is None or isinstance(result, CellError) or is_placeholder or text.isspace():
                cells[index - self.left] = text
        for index, digits in self.extras.digits.get(number, {}).items():
            if 0 <= index - self.left < len(cells) and type(cell := _value(cells[index - self.left])) is int:
                cells[index - self.left] = str(cell).zfill(digits)


def _values(cells: Column) -> Column:
    return [cell if cell is None or type(cell) is str else _value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    """Undo calamine's types: it gives every number as a float, and midnight as a bare date."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 1e18 else cell
    if type(cell) is date:
        return datetime.combine(cell, time())
    return cell.value if isinstance(cell, CellError) else cell
