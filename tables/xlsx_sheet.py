"""One sheet of a workbook, as a table."""

from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

from python_calamine import CalamineWorkbook, CellError

from ecmag.tables.cells import as_texts, filled_width, kind_of
from ecmag.tables.columns import hints_at_text
from ecmag.tables.headers import Row, find_start
from ecmag.tables.layout import corpus_layout, one_column_layout, table_layout
from ecmag.tables.notices import UnclearError
from ecmag.tables.source import Source
from ecmag.tables.table import SAMPLE_ROWS, Rows, Table
from ecmag.tables.xlsx_parts import Package


class Sheet:
    """A loaded sheet, and its first rows as text."""

    def __init__(self, source: Source, book: CalamineWorkbook, package: Package, name: str) -> None:
        self.source, self.name = source, name
        source.log.unit = "row"
        self.typed, self.digits = package.scan(name)
        self.no_results = (None, 0) if package.is_uncalculated else (None,)
        self.sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        # calamine's range ends at the last value, and a formula may have none.
        corners = [corner for corner in (self.sheet.start, self.sheet.end) if corner]
        corners += [(number - 1, index) for number, row in self.typed.items() for index in row]
        places, columns = zip(*corners or [(-1, 0)], strict=True)
        self.left, self.right, self.height = min(columns), max(columns) + 1, max(places) + 1
        self.width = self.right - self.left
        rows = islice(self._rows(source.options.skip_rows or 0, {}), SAMPLE_ROWS)
        self.head = [Row(number, texts) for number, cells in rows if filled_width(texts := as_texts(cells))]

    def table(self) -> Table:
        """The sheet's table. A group's name, merged down over its rows, is given to each; a comment counts once."""
        source, start = self.source, find_start(self.head, self.source.options)
        layout = corpus_layout(self.head) if self.width == 2 else None
        layout = layout or (table_layout(start, source) if start else one_column_layout(self.head, source))
        merged: dict[int, list[int]] = defaultdict(list)
        rows = partial(self._rows, layout.after, merged)
        table = Table(source.log, "Excel", layout.columns, rows, source.options.text_column, sheet=self.name)
        with suppress(UnclearError):
            for (top, left), (bottom, _) in self.sheet.merged_cell_ranges:
                if top >= layout.after and self.left <= left < self.right and left - self.left != table.text_index:
                    for number in range(top + 2, min(bottom + 1, self.height) + 1):
                        merged[number].append(left - self.left)
        if merged:
            source.log.add("repaired", "a cell that is merged over several rows was copied to each.")
        return table

    def has_comments(self) -> bool:
        """Whether it has a column of text that is named as the comments'."""
        asked = self.source.options.text_column
        try:
            table = self.table()
            name, texts = table.fields[table.text_index], table.texts(table.sample, table.text_index)
        except UnclearError as question:
            return not asked and any(map(hints_at_text, question.choices))
        is_named = bool(asked or hints_at_text(name)) and any(name in row.cells for row in self.head)
        return is_named and any(kind_of(text) != "figure" for text in texts)

    def _rows(self, after: int, merged: dict[int, list[int]]) -> Rows:
        """The rows that hold anything. `merged` has, by a row's number, the cells that are as in the row above."""
        rows = chain(self.sheet.iter_rows(preserve_errors=True, empty_as_none=True), repeat([]))
        margin = [None] * (self.sheet.start or (0, 0))[1]
        above: list[Any] = []
        for number, row in enumerate(islice(rows, after, self.height), after + 1):
            cells = row if len(row) == self.right else [*margin, *row, *[None] * self.right][: self.right]
            if number in self.typed or number in self.digits:
                self._restore(number, cells)
            cells = [cell if type(cell) is str or cell is None else _value(cell) for cell in cells[self.left :]]
            is_blank = not any(cells) and all(cell in (None, "") for cell in cells)
            for place in merged.get(number, ()):
                cells[place] = above[place]
            above = cells
            if not is_blank:
                yield number, cells

    def _restore(self, number: int, cells: list[Any]) -> None:
        """A formula with no result gives its text: most often it is a comment that starts with =."""
        for index, text in self.typed.get(number, {}).items():
            if cells[index] in self.no_results or isinstance(cells[index], CellError) or text.isspace():
                cells[index] = text
        for index, digits in self.digits.get(number, {}).items():
            if index < len(cells) and type(cell := _value(cells[index])) is int:
                cells[index] = str(cell).zfill(digits)


def _value(cell: Any) -> Any:
    """Undo calamine's types: it gives every number as a float, and midnight as a bare date."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 1e18 else cell
    if type(cell) is date:
        return datetime.combine(cell, time())
    return cell.value if isinstance(cell, CellError) else cell
