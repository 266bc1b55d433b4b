"""Writing a table with columns added, in the format that the file's name asks for."""

import gzip
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from ecmag.errors import ECMAGError
from ecmag.tables.atomic import atomic_output
from ecmag.tables.cells import NUMBER, Column, as_text, as_texts, to_json
from ecmag.tables.columns import distinct_names
from ecmag.tables.reading import JSON_SUFFIXES
from ecmag.tables.source import format_suffix
from ecmag.tables.table import Table

TEXT_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)
BINARY_SUFFIXES = (".xlsx", ".parquet")
MAX_XLSX_ROWS = 1_048_575  # under the header
_BOM = "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
_FORMULA_STARTS = frozenset("=+-@")

Destination = str | os.PathLike[str] | None


def check_destination(destination: Destination, table: Table, *, rows: int = 0) -> None:
    """Refuse an output that could not be written, before the work is done."""
    if destination is None:
        return
    path, suffix = Path(destination), format_suffix(destination)
    if path.is_dir():
        raise ECMAGError(f"{path} is a folder. Name a file, such as {path / 'scored.csv'}.")
    if suffix not in ("", *TEXT_SUFFIXES, *(() if _is_gzip(path) else BINARY_SUFFIXES)):
        raise ECMAGError(
            f"Cannot write {path}: expected {', '.join(BINARY_SUFFIXES)}, "
            f"or one of {', '.join(TEXT_SUFFIXES)} with or without .gz."
        )
    if path.is_file() and Path(table.name).is_file() and path.samefile(table.name):
        raise ECMAGError(f"{path} is the input, which is never overwritten. Give the output another name.")
    if suffix == ".xlsx" and rows > MAX_XLSX_ROWS:
        raise ECMAGError(
            f"A sheet holds {MAX_XLSX_ROWS:,} rows, and {table.name} has {rows:,}. Write .csv or .parquet."
        )


def write_table(
    destination: Destination,
    table: Table,
    added: Mapping[str, type],
    chunks: Iterable[list[Column]],
    *,
    verbatim: bool = False,
) -> None:
    """Write chunks of the table's columns, then the added ones; with no destination, as CSV to standard output."""
    names = [*table.columns, *added]
    if destination is None:
        _write_delimited(_standard_output(), table, added, chunks, ",", verbatim)
        return
    suffix = format_suffix(destination)
    with atomic_output(destination) as path:
        if suffix == ".parquet":
            from ecmag.tables.parquet import write_parquet

            write_parquet(path, table, added, chunks)
        elif suffix == ".xlsx":
            from ecmag.tables.xlsx_writing import write_xlsx

            write_xlsx(path, names, chunks)
        elif suffix in JSON_SUFFIXES:
            with _open_text(path) as file:
                _write_json(file, names, chunks, array=suffix == ".json")
        else:
            with _open_text(path) as file:
                file.write(_BOM)
                _write_delimited(file, table, added, chunks, "\t" if suffix == ".tsv" else ",", verbatim)


def _write_delimited(
    file: TextIO,
    table: Table,
    added: Mapping[str, type],
    chunks: Iterable[list[Column]],
    separator: str,
    verbatim: bool,
) -> None:
    """Work a column at a time: csv.writer would take longer than all the rest of reading and writing."""
    figure = lru_cache(maxsize=1 << 14)(as_text)  # rounded probabilities repeat, and need neither guard nor quotes
    figures = [False] * len(table.columns) + [kind is float for kind in added.values()]

    def fields(column: Column) -> list[str]:
        cells = as_texts(column)
        return _quote(cells if verbatim else _guard_formulas(cells), separator)

    file.write(separator.join(fields([*table.columns, *added])) + "\n")
    for columns in chunks:
        texts = [map(figure, cells) if plain else fields(cells) for cells, plain in zip(columns, figures, strict=True)]
        lines = map(separator.join, zip(*texts, strict=True))
        while block := list(islice(lines, 32)):
            file.write("\n".join(block) + "\n")
    file.flush()


def _guard_formulas(cells: Sequence[str]) -> list[str]:
    return ["'" + cell if cell[:1] in _FORMULA_STARTS and not NUMBER.fullmatch(cell) else cell for cell in cells]


def _quote(cells: Sequence[str], separator: str) -> list[str]:
    return [
        '"' + cell.replace('"', '""') + '"'
        if separator in cell or '"' in cell or "\n" in cell or "\r" in cell
        else cell
        for cell in cells
    ]


def _write_json(file: TextIO, names: Sequence[str], chunks: Iterable[list[Column]], *, array: bool) -> None:
    keys = distinct_names(names)
    rows = chain.from_iterable(zip(*columns, strict=True) for columns in chunks)
    records = (to_json(dict(zip(keys, row, strict=True))) for row in rows)
    if array:
        file.write("[")
        file.writelines((",\n" if place else "\n") + record for place, record in enumerate(records))
        file.write("\n]\n")
    else:
        file.writelines(record + "\n" for record in records)


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    with (
        gzip.open(path, "wb", compresslevel=1) if _is_gzip(path) else path.open("wb") as file,
        io.TextIOWrapper(file, "utf-8", newline="") as text,
    ):
        yield text


def _standard_output() -> TextIO:
    """Standard output, with a byte-order mark only if it is a new file: it would confuse the next program in a pipe."""
    if sys.stdout is sys.__stdout__ and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
        status = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(status.st_mode) and not status.st_size:
            sys.stdout.write(_BOM)
    return sys.stdout
