"""Reading CSV, TSV and plain text."""

from functools import partial

from ecmag.tables.cells import filled_width
from ecmag.tables.dialect import find_dialect, head
from ecmag.tables.labels import standard_label
from ecmag.tables.layout import Layout
from ecmag.tables.records import Dialect, read_records
from ecmag.tables.source import ONE_COLUMN, Source
from ecmag.tables.table import Rows, Table

_FORMATS = {",": "CSV", "\t": "TSV", ONE_COLUMN: "one comment a line"}
_QUOTE_IT = 'Put the cell in quotes, and write each quote inside it as "".'


def read_delimited(source: Source) -> Table:
    """Read a text file as a table, or as one comment a line."""
    dialect, layout = find_dialect(source)
    width, first = len(layout.columns), head(source, dialect, layout.after)
    # Some programs end each row with a delimiter. One with a space after it is a sentence's, and has shifted a cell.
    is_ended = [cells[width:] == [""] and not any(cell.startswith(" ") for cell in cells) for _, cells in first]
    longest = width + (len(first) > 1 and all(is_ended))
    if not layout.columns[-1].strip():  # a last column with no name is one only if it holds something
        records = read_records(source, dialect, layout.after, source.log)
        used = max((filled_width(cells) for _, cells in records), default=0)
        layout = layout._replace(columns=layout.columns[: max(used, filled_width(layout.columns))])
    format = _FORMATS.get(dialect.delimiter, f"CSV with {dialect.delimiter!r}")
    rows = partial(_rows, source, dialect, layout, longest)
    return Table(source.log, format, layout.columns, rows, source.options.text_column)


def _rows(source: Source, dialect: Dialect, layout: Layout, longest: int) -> Rows:
    """Rows at the table's width. Up to `longest` cells, the extra ones may be empty."""
    log, width = source.log, len(layout.columns)
    header = layout.columns if layout.has_header and width > 1 else None
    for number, cells in read_records(source, dialect, layout.after, log):
        if not "".join(cells).strip() and (width > 1 or cells != [""]):  # a lone "" is a row with no text
            if len(cells) > 1:
                log.add_row(number, "left_out", "left out, as there is nothing but delimiters.")
            continue
        if len(cells) > width and layout.label is not None:
            cells = _labelled(cells[: filled_width(cells)], layout.label, dialect.delimiter)
        elif width < len(cells) <= longest:
            cells = cells[: max(width, filled_width(cells))]
        if len(cells) != width:
            cause = f"a {dialect.delimiter!r}" if len(cells) > width else "a line break"
            raise log.error(number, f"expected {width} cells, got {len(cells)}. Does one hold {cause}? {_QUOTE_IT}")
        if cells == header:
            log.add_row(number, "left_out", "left out, as it repeats the header.")
        else:
            yield number, cells


def _labelled(cells: list[str], label: int, delimiter: str) -> list[str]:
    """Beside a label of the corpus, all else on the line is the comment."""
    if label == 0 and standard_label(cells[0]):
        return [cells[0], delimiter.join(cells[1:])]
    if label == 1 and standard_label(cells[-1]):
        return [delimiter.join(cells[:-1]), cells[-1]]
    return cells if len(cells) > 1 else [*cells, ""]
