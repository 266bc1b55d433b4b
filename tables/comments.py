"""What an export may have done to a comment, or to any cell."""

import html
import json
import re
from collections.abc import Sequence
from typing import Any

from ecmag.tables.cells import MAX_CELL_LENGTH, TOO_LONG, Column, as_text, to_json
from ecmag.tables.notices import Log

HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell one, as where an emoji was cut in two
_HOLD_TEXT = {str, dict, list}
_DESTROYED = (
    'no label, as the letters have become question marks. Excel\'s plain "CSV" does that: '
    'save the original again as "CSV UTF-8" or .xlsx.'
)
_SHORTEST_LOST_WORD = 5  # people type "???" too
_YOUTUBE_TAG = re.compile(r"</?(?:a|b|i|s|del)(?: [^<>]*)?>")


def checked(cells: Column, numbers: Sequence[int], log: Log) -> tuple[Column, int]:
    """These cells with no half character in them, unless one is too long; and how many characters they hold."""
    try:
        text = "".join(cells)
    except TypeError:
        text = "".join([as_text(cell) for cell in cells if type(cell) in _HOLD_TEXT])
    for number, cell in zip(numbers, cells, strict=True) if len(text) > MAX_CELL_LENGTH else ():
        if type(cell) is str and len(cell) > MAX_CELL_LENGTH:
            raise log.error(number, TOO_LONG)
    try:
        text.encode("utf-32")
    except UnicodeEncodeError:
        cells = [_whole(cell, number, log) for number, cell in zip(numbers, cells, strict=True)]
    return cells, len(text)


def _whole(cell: Any, number: int, log: Log) -> Any:
    text, halves = HALF_CHARACTER.subn("\ufffd", to_json(cell))
    if halves:
        log.add_row(number, "repaired", "half a character, as of a cut emoji, became '\ufffd'.")
    return json.loads(text) if halves else cell


def without_lost(texts: Sequence[str], numbers: Sequence[int], log: Log) -> list[str]:
    """The comments, with the destroyed ones emptied, and a notice of each row that will get no label."""
    kept = list(texts)
    for place in [place for place, text in enumerate(texts) if "??" in text or not text.strip()]:
        if not texts[place].strip():
            log.add_row(numbers[place], "left_out", "no label, as there is no text.")
        elif _is_destroyed(texts[place]):
            log.add_row(numbers[place], "left_out", _DESTROYED)
            kept[place] = ""
    return kept


def _is_destroyed(text: str) -> bool:
    """Whether words that are only question marks make up most of a comment."""
    words = text.split()
    lost = [word for word in words if word.startswith("??") and not any(map(str.isalpha, word))]
    length = sum(map(len, lost))
    return (len(lost) > 1 or length >= _SHORTEST_LOST_WORD) and 2 * len(lost) > len(words)


def from_html(text: str) -> str:
    """A comment as it was typed, from YouTube's HTML."""
    return html.unescape(_YOUTUBE_TAG.sub("", text.replace("<br>", "\n").replace("<br />", "\n")))
