"""Writing a table with columns added, in the format that the file's name asks for."""

import codecs
import gzip
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from json.encoder import encode_basestring
from pathlib import Path
from typing import Any

from ecmag.errors import ECMAGError
from ecmag.tables.atomic import atomic_output, naming
from ecmag.tables.cells import NUMBER, Column, Sheets, as_text, to_json
from ecmag.tables.columns import distinct_names
from ecmag.tables.destinations import check_output
from ecmag.tables.notices import Notice, plural
from ecmag.tables.source import JSON_SUFFIXES, PathLike, format_suffix
from ecmag.tables.spelling import spell_rows
from ecmag.tables.table import Table

TEXT_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)
BINARY_SUFFIXES = (".xlsx", ".parquet")
_FORMULA_STARTS = frozenset("=+-@")

Destination = PathLike | None


def check_destination(destination: Destination, table: Table, *, force: bool = False) -> None:
    """Refuse an output that could not or should not be written, before the work is done."""
    check_output(destination, table.inputs, force=force)
    allowed = ("", *TEXT_SUFFIXES, *(() if _is_gzip(destination or "") else BINARY_SUFFIXES))
    if format_suffix(destination or "") not in allowed:
        raise ECMAGError(
            f"Cannot write {destination}: expected {', '.join(BINARY_SUFFIXES)}, "
            f"or one of {', '.join(TEXT_SUFFIXES)} with or without .gz."
        )


def write_table(
    destination: Destination,
    table: Table,
    added: Mapping[str, type],
    chunks: Iterable[list[Column]],
    *,
    verbatim: bool = False,
    sheets: Sheets | None = None,
) -> list[Notice]:
    """Write chunks of the table's columns, then the added ones; with no destination, as CSV to standard output."""
    names, suffix = [*table.columns, *added], format_suffix(destination or "")
    delimited = _Delimited("\t" if suffix == ".tsv" else ",", verbatim)
    with_header: Iterable[list[Column]] = chain([[[name] for name in names]], chunks)
    if destination is None:
        table.count()  # what is printed cannot be taken back, so any faulty row is found first
        with naming("standard output"):
            _print(delimited.lines(len(names), with_header))
        return delimited.notices()
    with atomic_output(destination, inputs=table.inputs) as path:
        if suffix == ".parquet":
            from ecmag.tables.parquet import write_parquet

            write_parquet(path, table, added, chunks)
        elif suffix == ".xlsx":
            from ecmag.tables.xlsx_writing import check_sheet_size, write_xlsx

            check_sheet_size(table.count(), len(names))
            write_xlsx(path, len(names), with_header, sheets or {})
        else:
            with gzip.open(path, "wb", compresslevel=1) if _is_gzip(path) else path.open("wb") as file:
                if suffix in JSON_SUFFIXES:
                    file.writelines(_json_lines(names, chunks, is_array=suffix == ".json"))
                else:  # without the mark, Excel reads UTF-8 as the system's code page
                    file.writelines(chain([codecs.BOM_UTF8], delimited.lines(len(names), with_header)))
    return delimited.notices()


class _Delimited:
    """Spells CSV or TSV. csv.writer alone would take longer than all the rest of reading and writing."""

    def __init__(self, delimiter: str, verbatim: bool) -> None:
        self.delimiter, self.verbatim, self.guarded = delimiter, verbatim, 0

    def lines(self, width: int, chunks: Iterable[list[Column]]) -> Iterator[bytes]:
        return spell_rows(chunks, self._spell, ["", *[self.delimiter] * (width - 1), "\n"])

    def notices(self) -> list[Notice]:
        message = f"{plural(self.guarded, 'cell')} got a leading apostrophe, so that no spreadsheet runs a formula."
        return [Notice("guarded", message, "--verbatim leaves it out.")] if self.guarded else []

    def _spell(self, column: Column) -> Sequence[str]:
        delimiter, guarded = self.delimiter, () if self.verbatim else _FORMULA_STARTS
        cells = [cell if type(cell) is str and cell[:1] not in guarded else self._guard(cell) for cell in column]
        return [
            '"' + cell.replace('"', '""') + '"'
            if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell
            else cell
            for cell in cells
        ]

    def _guard(self, cell: Any) -> str:
        text = as_text(cell)
        if self.verbatim or text[:1] not in _FORMULA_STARTS or NUMBER.fullmatch(text):
            return text
        self.guarded += 1
        return "'" + text


def _json_lines(names: Sequence[str], chunks: Iterable[list[Column]], *, is_array: bool) -> Iterator[bytes]:
    first, *others = (f"{encode_basestring(name)}: " for name in distinct_names(names))
    frame = [(",\n{" if is_array else "{") + first, *(f", {key}" for key in others), "}" if is_array else "}\n"]
    blocks = spell_rows(chunks, _spell_json, frame)
    if is_array:
        yield b"[" + next(blocks, b"").removeprefix(b",")
    yield from blocks
    if is_array:
        yield b"\n]\n"


def _spell_json(column: Column) -> Sequence[str]:
    return [encode_basestring(cell) if type(cell) is str else to_json(cell) for cell in column]


def _is_gzip(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def _print(blocks: Iterable[bytes]) -> None:
    """Write to standard output, with a byte-order mark only if it is a new file: it would confuse a pipe's reader."""
    with suppress(io.UnsupportedOperation):
        status = os.fstat(sys.stdout.fileno())
        if sys.stdout is sys.__stdout__ and stat.S_ISREG(status.st_mode) and not status.st_size:
            blocks = chain([codecs.BOM_UTF8], blocks)
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.writelines(blocks)
    else:  # as in a notebook
        sys.stdout.writelines(block.decode() for block in blocks)
    sys.stdout.flush()
