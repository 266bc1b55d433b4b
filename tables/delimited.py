"""Reading CSV, TSV and plain text."""

from collections.abc import Iterator
from functools import partial

from ecmag.tables.cells import filled_width
from ecmag.tables.dialect import find_dialect, head
from ecmag.tables.labels import standard_label
from ecmag.tables.layout import Layout
from ecmag.tables.notices import Log
from ecmag.tables.records import Dialect, read_records
from ecmag.tables.source import ONE_COLUMN, Source
from ecmag.tables.table import Chunk, Table, in_blocks

_FORMATS = {",": "CSV", "\t": "TSV", ONE_COLUMN: "one comment a line"}


def read_delimited(source: Source) -> Table:
    """Read a text file as a table, or as one comment a line."""
    dialect, layout = find_dialect(source)
    longest = len(layout.columns) + _has_trailing_delimiter(source, dialect, layout)
    if not layout.columns[-1].strip():  # a last column with no name is one only if it holds something
        blocks = read_records(source, dialect, layout.after, source.log)
        used = max((filled_width(cells) for _, records in blocks for cells in records), default=0)
        layout = layout._replace(columns=layout.columns[: max(used, filled_width(layout.columns))])
    format = _FORMATS.get(dialect.delimiter, f"CSV with {dialect.delimiter!r}")
    format += ", with a label on each line and no header" * (layout.label is not None)
    blocks_of_rows = partial(_blocks, source, dialect, layout, longest)
    return Table(source.log, format, layout.columns, blocks_of_rows, source.options.text_column)


def _has_trailing_delimiter(source: Source, dialect: Dialect, layout: Layout) -> bool:
    """Whether every row has one more, empty, cell than the header, and not because of a comma in a sentence."""
    rows, width = head(source, dialect, layout.after), len(layout.columns)
    return len(rows) > 1 and all(
        cells[width:] == [""] and not any(cell.startswith(" ") for cell in cells) for _, cells in rows
    )


def _blocks(source: Source, dialect: Dialect, layout: Layout, longest: int) -> Iterator[Chunk]:
    for numbers, records in read_records(source, dialect, layout.after, source.log):
        columns = list(zip(*records, strict=True)) if set(map(len, records)) == {len(layout.columns)} else []
        if columns and all(map(str.strip, columns[0])) and layout.columns[0] not in columns[0]:
            yield Chunk(numbers, list(columns))  # no row needs a closer look
        else:
            fit = partial(_fit, layout, dialect.delimiter, longest, source.log)
            yield from in_blocks(row for row in zip(numbers, map(fit, numbers, records), strict=True) if row[1])


def _fit(layout: Layout, delimiter: str, longest: int, log: Log, number: int, cells: list[str]) -> list[str]:
    """A row at the table's width, or nothing if it is no row. Up to `longest` cells, the extra ones may be empty."""
    width, filled = len(layout.columns), filled_width(cells)
    if not filled and (width > 1 or cells != [""]):  # a lone "" is a row with no text
        if len(cells) > 1:
            log.add_row(number, "left_out", "left out, as there is nothing but delimiters.")
        return []
    if layout.label is not None or len(cells) <= longest:
        cells = cells[: max(filled, width)]
    if cells == layout.columns and width > 1 and layout.has_header:
        log.add_row(number, "left_out", "left out, as it repeats the header.")
        return []
    if len(cells) == width:
        return cells
    # Beside a label of the corpus, all else on the line is the comment.
    if len(cells) > width and layout.label == 0 and standard_label(cells[0]):
        return [cells[0], delimiter.join(cells[1:])]
    if len(cells) > width and layout.label == 1 and standard_label(cells[-1]):
        return [delimiter.join(cells[:-1]), cells[-1]]
    cause = f"a {delimiter!r}" if len(cells) > width else "a line break"
    fix = 'Put the cell in quotes, and write each quote inside it as "".'
    raise log.error(number, f"expected {width} cells, got {len(cells)}. Does one hold {cause}? {fix}")
