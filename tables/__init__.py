"""Users' files in and out."""

from ecmag.tables.atomic import atomic_output
from ecmag.tables.examples import read_examples

__all__ = ["atomic_output", "read_examples"]
