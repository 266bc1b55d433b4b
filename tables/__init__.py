"""Users' files in and out."""

from ecmag.tables.atomic import atomic_output
from ecmag.tables.notices import Notice, UnclearError
from ecmag.tables.reading import list_sheets, open_table, read_examples
from ecmag.tables.table import Chunk, Table

__all__ = ["Chunk", "Notice", "Table", "UnclearError", "atomic_output", "list_sheets", "open_table", "read_examples"]
