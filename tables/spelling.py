"""Turning columns into lines of text. Working a column at a time is several times as quick as a row at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ecmag.tables.cells import Column
from ecmag.tables.table import BLOCK_ROWS

Speller = Callable[[Column], Sequence[str]]


def spell_rows(chunks: Iterable[list[Column]], spell: Speller, frame: Sequence[str], *, own: int) -> Iterator[bytes]:
    """Rows in UTF-8, with `frame` before, between and after their cells. Cells past the first `own` mostly repeat."""
    spellers = [spell if place < own else partial(map, _Spelt(spell).__getitem__) for place in range(len(frame) - 1)]
    row = [piece for part in frame for piece in (part, "")][:-1]
    for columns in chunks:
        for start in range(0, len(columns[0]), BLOCK_ROWS):
            pieces = row * min(BLOCK_ROWS, len(columns[0]) - start)
            for place, (column, speller) in enumerate(zip(columns, spellers, strict=True)):
                pieces[2 * place + 1 :: len(row)] = speller(column[start : start + BLOCK_ROWS])
            yield "".join(pieces).encode(errors="replace")


class _Spelt(dict[Any, str]):
    """Labels and rounded probabilities, each spelt once."""

    MOST = 1 << 14

    def __init__(self, spell: Speller) -> None:
        self.spell = spell

    def __missing__(self, cell: Any) -> str:
        [text] = self.spell([cell])
        if len(self) < self.MOST:
            self[cell] = text
        return text
