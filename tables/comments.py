"""What an export may have done to a comment."""

import html
import re
from collections.abc import Sequence

from ecmag.tables.notices import Log

_DESTROYED = (
    'no label, as the letters have become question marks. Excel\'s plain "CSV" does that: '
    'save the original again as "CSV UTF-8" or .xlsx.'
)
_SHORTEST_LOST_WORD = 5  # people type "???" too
_YOUTUBE_TAG = re.compile(r"</?(?:a|b|i|s|del)(?: [^<>]*)?>")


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
