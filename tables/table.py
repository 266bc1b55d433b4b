"""A table that streams, whatever file it comes from."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ecmag.tables.cells import Column, as_texts
from ecmag.tables.columns import LABEL_NAMES, find_column, guess_text_column, has_usual_name
from ecmag.tables.comments import HALF_CHARACTER, checked, from_html, without_lost
from ecmag.tables.nesting import Keys, dig, gather
from ecmag.tables.notices import Log, Notice, plural, quoted

if TYPE_CHECKING:
    import pyarrow

CHUNK_CHARACTERS = 4_000_000
BLOCK_ROWS = 100  # even the longest rows then fit in memory
SAMPLE_ROWS = 200
_CELL_OVERHEAD = 8  # so that many empty cells fill a chunk too
# As YouTube's API, youtube-comment-downloader and Meta's API name a comment's date.
_DATE_NAMES = frozenset({"publishedat", "timeparsed", "createdtime"})

Rows = Iterable[tuple[int, Sequence[Any]]]  # each one's number in the file, and its cells


class Chunk(NamedTuple):
    """A run of rows: their numbers in the file, and their cells by column."""

    numbers: Sequence[int]
    columns: list[Column]

    def part(self, rows: slice) -> "Chunk":
        """Some of its rows."""
        return Chunk(self.numbers[rows], [column[rows] for column in self.columns])


@dataclass
class Table:
    """Named columns over rows that are read anew on each pass."""

    log: Log
    format: str
    columns: list[str]
    read: Callable[[], Rows]
    text_column: str | None = None
    date_column: str | None = None  # only in a known export
    sheet: str | None = None
    schema: "pyarrow.Schema | None" = None
    inputs: list[os.stat_result] = field(default_factory=list)
    rows: int | None = None  # known after one whole pass

    def __post_init__(self) -> None:
        self.name = self.log.name
        self.columns = [HALF_CHARACTER.sub("\ufffd", column) for column in self.columns]
        dates = (column for column in self.columns if has_usual_name(column, _DATE_NAMES))
        self.date_column = self.date_column or next(dates, None)

    @classmethod
    def from_texts(cls, texts: Sequence[str], *, name: str = "the texts") -> "Table":
        """A table of one column, `text`."""
        return cls(Log(name), "text", ["text"], lambda: enumerate(zip(texts), 1), "text")

    @cached_property
    def fields(self) -> list[str]:
        """What an index refers to: the columns, then the dotted paths to what is nested in them."""
        return [*self.columns, *(".".join([self.columns[place], *keys]) for place, keys in self._nested)]

    @property
    def text_index(self) -> int:
        """Which field holds the comments."""
        return self._text_choice[0]

    @property
    def notices(self) -> list[Notice]:
        """What was read, then what else there is to know. It is complete once the rows have been."""
        index, others = self._text_choice
        parts = [self.format, self.sheet and f"sheet {self.sheet!r}", f"column {quoted([self.fields[index]])}"]
        parts.append(None if self.rows is None else plural(self.rows, "row"))
        read = Notice("read", f"Read {self.name}: {', '.join(filter(None, parts))}.")
        if others:
            likely = quoted([self.fields[place] for place in others])
            read = Notice("read", f"{read} Comments may also be in {likely}.", "--text-column chooses.")
        return [read, *self.log]

    def find(self, asked: str, *, flag: str) -> int:
        """The index of a field that the user gave with `flag`, by name, number or dotted path."""
        return find_column(self.fields, asked, flag=flag, file=self.name)

    def label_index(self, label_column: str | None) -> int:
        """Which field holds the labels. One that `sample` added comes before the file's own."""
        if added := [name for name in self.columns if re.fullmatch("(ecmag_)+label", name)]:
            label_column = label_column or added[-1]
        fields = self.fields if label_column else self.columns
        return find_column(fields, label_column, usual=LABEL_NAMES, flag="--label-column", file=self.name)

    def chunks(self, *, size: int = 512) -> Iterator[Chunk]:
        """All rows, in order, in runs of about `size`, or fewer where cells are long."""
        rows, count, characters = iter(self.read()), 0, 0
        chunk: Any = Chunk([], [[] for _ in self.columns])
        while block := list(islice(rows, BLOCK_ROWS)):
            numbers, records = zip(*block, strict=True)
            chunk.numbers.extend(numbers)
            for column, cells in zip(chunk.columns, zip(*records, strict=True), strict=True):
                whole, length = checked(cells, numbers, self.log)
                column += whole
                characters += length + _CELL_OVERHEAD * len(cells)
            count += len(block)
            if len(chunk.numbers) >= size or characters >= CHUNK_CHARACTERS:
                yield chunk
                chunk, characters = Chunk([], [[] for _ in self.columns]), 0
        self.rows = count
        if chunk.numbers:
            yield chunk

    def count(self) -> int:
        """How many rows there are. Unless that is known, they are all read, and so checked."""
        return sum(len(chunk.numbers) for chunk in self.chunks()) if self.rows is None else self.rows

    def cells(self, chunk: Chunk, index: int) -> Column:
        """A field's cells, with the types that the file gave them."""
        if index < len(self.columns):
            return chunk.columns[index]
        place, keys = self._nested[index - len(self.columns)]
        return [dig(cell, keys) for cell in chunk.columns[place]]

    def texts(self, chunk: Chunk, index: int) -> Sequence[str]:
        """A field that should hold text. A number is taken as written; a missing value is the empty text."""
        cells = self.cells(chunk, index)
        kinds = set(map(type, cells))
        if wrong := kinds & {dict, list, bytes}:
            number, cell = next(row for row in zip(chunk.numbers, cells, strict=True) if type(row[1]) in wrong)
            problem = f"expected text in {self.fields[index]!r}, got {cell!r:.60}. Give each comment a record."
            raise self.log.error(number, problem)
        if float in kinds:  # pandas marks a missing text as NaN
            cells = [cell if cell == cell else None for cell in cells]
        return cells if kinds == {str} else as_texts(cells)

    def comments(self, chunk: Chunk) -> Sequence[str]:
        """What a model should read of each row. It is empty where there is nothing to label."""
        texts = self.texts(chunk, self.text_index)
        if (html := self._html_index) is not None:
            plain = [""] * len(texts) if html == self.text_index else texts
            texts = [text or from_html(shown) for text, shown in zip(plain, self.texts(chunk, html), strict=True)]
        return without_lost(texts, chunk.numbers, self.log)

    @cached_property
    def sample(self) -> Chunk:
        """The first rows."""
        return next(self.chunks(size=SAMPLE_ROWS), Chunk([], [[] for _ in self.columns]))

    @cached_property
    def _nested(self) -> list[tuple[int, Keys]]:
        return [(place, keys) for place, cells in enumerate(self.sample.columns) for keys in gather(cells) if keys]

    @cached_property
    def _text_choice(self) -> tuple[int, list[int]]:
        if self.text_column is not None:
            return self.find(self.text_column, flag="--text-column"), []
        fields = (self.cells(self.sample, index)[:SAMPLE_ROWS] for index in range(len(self.fields)))
        # Only a string can be a comment, so whatever else is there stands as a number.
        samples = [[cell if type(cell) is str else "0" for cell in cells if cell is not None] for cells in fields]
        return guess_text_column(self.fields, samples, file=self.name)

    @cached_property
    def _html_index(self) -> int | None:
        """YouTube promises `textOriginal` only to a comment's author. Everyone gets `textDisplay`, which is HTML."""
        if not has_usual_name(self.fields[self.text_index], {"textoriginal", "textdisplay"}):
            return None
        return next((index for index, name in enumerate(self.fields) if has_usual_name(name, {"textdisplay"})), None)
