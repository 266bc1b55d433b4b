"""The one reader: from any supported file to a Table."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ecmag.errors import ECMAGError
from ecmag.tables.delimited import read_delimited
from ecmag.tables.json_files import read_json
from ecmag.tables.source import Source, open_source
from ecmag.tables.table import Table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\{\s*"(?:[^"\\]|\\.)*"\s*:|\[\s*(\{\s*["}]|"(?:[^"\\]|\\.)*"\s*[,\]]|\]\s*$))')


@contextmanager
def open_table(path: str | os.PathLike[str], *, text_column: str | None = None) -> Iterator[Table]:
    """Open a file of comments, or `-` for standard input."""
    with open_source(path) as source:
        yield _read(source, text_column)


def read_examples(
    path: str | os.PathLike[str], *, text_column: str | None = None, label_column: str | None = None
) -> tuple[list[str], list[str]]:
    """Read a file's comments and their labels, without the spaces around them."""
    texts: list[str] = []
    labels: list[str] = []
    with open_table(path, text_column=text_column) as table:
        text_index, label_index = table.text_index, table.label_index(label_column)
        for chunk in table.chunks():
            names = [name.strip() for name in table.texts(chunk, label_index)]
            if "" in names:
                problem = f"there is no label in {table.columns[label_index]!r}. Add one, or remove the row."
                raise table.error(chunk.numbers[names.index("")], problem)
            texts += (text.strip() for text in table.texts(chunk, text_index))
            labels += names
        if not texts:
            raise ECMAGError(f"{table.name} has a header, but no labelled comments under it.")
    return texts, labels


def _read(source: Source, text_column: str | None) -> Table:
    """Choose the reader by content where that tells, since a pipe has no extension and a file's may be wrong."""
    start = source.start(8)
    if not start:
        raise ECMAGError(f"{source.name} is empty. Did the export or download finish?")
    if start.startswith(b"PAR1\x15") or source.suffix == ".parquet":
        from ecmag.tables.parquet import read_parquet

        return read_parquet(source, text_column)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ECMAGError(f"{source.name} is an old .xls workbook, or has a password. Save it as plain .xlsx or CSV.")
    if start.startswith(b"PK\x03\x04") or source.suffix == ".xlsx":
        from ecmag.tables.xlsx import read_xlsx

        return read_xlsx(source, text_column)
    with source.text() as text:
        is_json = source.suffix in JSON_SUFFIXES or _JSON_START.match(text.read(4096))
    return read_json(source, text_column) if is_json else read_delimited(source, text_column)
