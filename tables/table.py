"""A table that streams, whatever file it comes from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from operator import length_hint
from typing import TYPE_CHECKING, Any, NamedTuple

from ecmag.errors import ECMAGError
from ecmag.tables.cells import Column, as_texts
from ecmag.tables.columns import LABEL_NAMES, TEXT_NAMES, find_column

if TYPE_CHECKING:
    import pyarrow

MAX_CELL_LENGTH = 100_000
CHUNK_CHARACTERS = 4_000_000
_BLOCK_ROWS = 128
_CELL_OVERHEAD = 8  # so that many empty cells fill a chunk too

# The row's number in its file, and its cells.
Row = tuple[int, Sequence[Any]]


class Chunk(NamedTuple):
    """A run of rows: their numbers in the file, and their cells by column."""

    numbers: Sequence[int]
    columns: list[Column]


@dataclass(frozen=True)
class Table:
    """Named columns over rows that are read anew on each pass."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterable[Row]]
    text_column: str | None = None
    unit: str = "line"  # what the rows' numbers count
    schema: "pyarrow.Schema | None" = None

    @classmethod
    def from_texts(cls, texts: Sequence[str], *, name: str = "the texts") -> "Table":
        """A table of one column, `text`."""
        return cls(name, ["text"], lambda: enumerate(zip(texts), 1), unit="comment")

    @cached_property
    def text_index(self) -> int:
        """Which column holds the comments."""
        return find_column(self.columns, self.text_column, usual=TEXT_NAMES, flag="--text-column", file=self.name)

    def label_index(self, label_column: str | None) -> int:
        """Which column holds the labels."""
        return find_column(self.columns, label_column, usual=LABEL_NAMES, flag="--label-column", file=self.name)

    def chunks(self, *, size: int = 512) -> Iterator[Chunk]:
        """All rows, in order, in runs of about `size`, or fewer where cells are long."""
        rows = iter(self.rows())
        while chunk := self._next_chunk(rows, size):
            yield chunk

    def texts(self, chunk: Chunk, index: int) -> Sequence[str]:
        """A column that should hold text. A number is taken as written; a missing value is the empty text."""
        column = chunk.columns[index]
        kinds = set(map(type, column))
        if wrong := kinds & {dict, list, bytes}:
            number, cell = next(row for row in zip(chunk.numbers, column, strict=True) if type(row[1]) in wrong)
            raise self.error(
                number,
                f"expected text in {self.columns[index]!r}, got {cell!r:.60}. Give each comment a record of its own.",
            )
        if float in kinds:  # pandas marks a missing text as NaN
            column = [cell if cell == cell else None for cell in column]
        return column if kinds == {str} else as_texts(column)

    def error(self, number: int, problem: str) -> ECMAGError:
        """An error that says where in the file it is."""
        return ECMAGError(f"{self.name}, {self.unit} {number}: {problem}")

    def _next_chunk(self, rows: Iterator[Row], size: int) -> Chunk | None:
        numbers: list[int] = []
        cells: list[Any] = []
        characters = 0
        # Measuring a block at a time keeps the work on each cell out of Python.
        while len(numbers) < size and characters < CHUNK_CHARACTERS and (block := list(islice(rows, _BLOCK_ROWS))):
            block_numbers, block_rows = zip(*block, strict=True)
            block_cells = list(chain.from_iterable(block_rows))
            length = sum(map(length_hint, block_cells))
            if length > MAX_CELL_LENGTH:
                self._check_lengths(block)
            characters += length + _CELL_OVERHEAD * len(block_cells)
            numbers += block_numbers
            cells += block_cells
        width = len(self.columns)
        return Chunk(numbers, [cells[place::width] for place in range(width)]) if numbers else None

    def _check_lengths(self, rows: list[Row]) -> None:
        for number, cells in rows:
            for column, cell in zip(self.columns, cells, strict=True):
                if isinstance(cell, str) and len(cell) > MAX_CELL_LENGTH:
                    raise self.error(
                        number,
                        f"a cell may hold {MAX_CELL_LENGTH:,} characters, and {column!r} has {len(cell):,}. "
                        "Shorten it, or remove the row.",
                    )
