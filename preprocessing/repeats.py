"""Shortening runs of one character."""

import re

import numpy as np

# NumPy is ten times as fast as the pattern for each character, but takes as long as this many to begin.
LONG_TEXT = 400


class RunShortener:
    """Leaves no character more than `longest` times in a row, but for those in `spared`."""

    def __init__(self, longest: int, *, spared: str) -> None:
        self._longest, self._spared = longest, spared
        self._excess = re.compile(rf"([^{re.escape(spared)}])(?=" + r"\1" * longest + ")")

    def __call__(self, text: str) -> str:
        if len(text) < LONG_TEXT:
            return self._excess.sub("", text)
        points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        is_kept = np.isin(points, [ord(character) for character in self._spared], kind="sort")
        is_kept[-self._longest :] = True
        for distance in range(1, self._longest + 1):
            is_kept[:-distance] |= points[:-distance] != points[distance:]
        return points[is_kept].tobytes().decode("utf-32-le")
