"""Numbers as exports write them: "1,204", "0,75" and "1.2K"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import nan

import numpy as np

SCALES = {"": 1, "k": 1e3, "m": 1e6, "lakh": 1e5, "crore": 1e7}
NUMBER = re.compile(rf"(\d[\d,]{{0,20}}(?:\.\d+)?)\s?({'|'.join(SCALES)})")
# Thousands end in a group of three digits, in Indian grouping too.
DECIMAL_COMMA = re.compile(r"(?<=^0),|,(?=(\d{1,2}|\d{4,})$)")


def read_numbers(cells: Sequence[str]) -> np.ndarray:
    """Each cell's number, or NaN."""
    with suppress(ValueError):
        return np.array(list(map(float, cells)))
    known = {cell: _number(cell.strip().lower()) for cell in set(cells)}
    return np.array([known[cell] for cell in cells])


def _number(cell: str) -> float:
    with suppress(ValueError):
        if match := NUMBER.fullmatch(cell):
            return float(DECIMAL_COMMA.sub(".", match[1]).replace(",", "")) * SCALES[match[2]]
        return float(cell)
    return nan
