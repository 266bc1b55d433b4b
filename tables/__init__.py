"""Users' files in and out."""

from ecmag.tables.atomic import atomic_output
from ecmag.tables.reading import open_table, read_examples
from ecmag.tables.table import Table

__all__ = ["Table", "atomic_output", "open_table", "read_examples"]
