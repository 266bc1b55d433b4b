"""Reading and writing Parquet, with its types kept."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ecmag.errors import ECMAGError
from ecmag.tables.cells import MAX_CELL_LENGTH, TOO_LONG, Column, as_text
from ecmag.tables.columns import distinct_names
from ecmag.tables.source import Source
from ecmag.tables.table import Rows, Table

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ModuleNotFoundError as error:  # it is larger than all the rest of a scoring-only install
    raise ECMAGError("Parquet needs pyarrow, which is not installed. Run: pip install pyarrow") from error

_BATCH_ROWS = 1000
_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), datetime: pa.timestamp("us"), date: pa.date32()}


def read_parquet(source: Source) -> Table:
    """Read a Parquet file a batch at a time."""
    source.log.unit = "row"
    with _open(source) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            cells = max(group.num_rows, 1) * group.num_columns
            if group.total_byte_size > 5 * MAX_CELL_LENGTH * cells:  # a character takes up to 4 bytes
                raise ECMAGError(f"{source.name}: {TOO_LONG}")

    def read() -> Rows:
        with _open(source) as file:
            batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
            blocks = (zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in batches)
            yield from enumerate(chain.from_iterable(blocks), 1)

    return Table(source.log, "Parquet", schema.names, read, source.options.text_column, schema=schema, rows=rows)


def write_parquet(path: Path, table: Table, added: Mapping[str, type], chunks: Iterable[list[Column]]) -> None:
    """Write a row group for each chunk."""
    schema = table.schema or _infer_schema(table)
    for name, kind in added.items():
        schema = schema.append(pa.field(name, _TYPES.get(kind, pa.string())))
    with pq.ParquetWriter(path, schema) as writer:
        for columns in chunks:
            arrays = [_array(column, kind) for column, kind in zip(columns, schema.types, strict=True)]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def parquet_columns(path: Path) -> list[str]:
    """A file's column names."""
    return pq.read_schema(path).names


@contextmanager
def _open(source: Source) -> Iterator[pq.ParquetFile]:
    with source.binary() as file:
        try:
            # Without these options a whole row group, which may be the whole file, is held in memory.
            yield pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
        except MemoryError as error:  # one vast cell among many rows
            raise ECMAGError(f"{source.name}: {TOO_LONG}") from error
        except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
            raise ECMAGError(f"{source.name} cannot be read as Parquet: {error} Copy or export it again.") from error


def _infer_schema(table: Table) -> pa.Schema:
    """Give a column a type if every cell has it. Any other column is text, which loses no digit."""
    kinds: list[set[type]] = [set() for _ in table.columns]
    for chunk in table.chunks():
        for seen, column in zip(kinds, chunk.columns, strict=True):
            seen.update(_kind(cell) if type(cell) is not str else str for cell in column)
    kinds = [{float} if seen - {type(None)} == {int, float} else seen - {type(None)} for seen in kinds]
    types = [_TYPES.get(seen.pop(), pa.string()) if len(seen) == 1 else pa.string() for seen in kinds]
    return pa.schema(zip(distinct_names(table.columns), types, strict=True))


def _kind(cell: Any) -> type:
    is_too_long = type(cell) is int and abs(cell) > 2**53
    return str if is_too_long or getattr(cell, "tzinfo", None) else type(cell)


def _array(column: Column, kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        column = [cell if cell is None or type(cell) is str else as_text(cell) for cell in column]
    return pa.array(column, kind, from_pandas=isinstance(column, np.ndarray))  # there, NaN stands for no figure
