"""Turning columns into lines of text. Working a column at a time is several times as quick as a row at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from ecmag.tables.cells import DECIMALS, Column

_STEPS = 10**DECIMALS
_BLOCK_ROWS = 512  # few enough to stay in the processor's cache


def spell_rows(
    chunks: Iterable[list[Column]], spell: Callable[[Column], Sequence[str]], frame: Sequence[str]
) -> Iterator[bytes]:
    """Rows in UTF-8, with `frame` before, between and after their cells. An array holds probabilities, or NaN."""

    @cache
    def every_probability() -> np.ndarray:
        return np.array(spell([*(step / _STEPS for step in range(_STEPS + 1)), None]), object)

    def spell_column(column: Column) -> Sequence[str]:
        if not isinstance(column, np.ndarray):
            return spell(column)
        return every_probability()[np.where(np.isnan(column), -1, column * _STEPS).round().astype(int)].tolist()

    row = [piece for part in frame for piece in (part, "")][:-1]
    for columns in chunks:
        for start in range(0, len(columns[0]), _BLOCK_ROWS):
            block = [spell_column(column[start : start + _BLOCK_ROWS]) for column in columns]
            pieces = row * len(block[0])
            for place, texts in enumerate(block):
                pieces[2 * place + 1 :: len(row)] = texts
            yield "".join(pieces).encode(errors="replace")
