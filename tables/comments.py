"""What an export may have done to a comment."""

import html
import re

DESTROYED = (
    'no label, as the letters have become question marks. Excel\'s plain "CSV" does that: '
    'save the original again as "CSV UTF-8" or .xlsx.'
)
_SHORTEST_LOST_WORD = 5  # people type "???" too
_YOUTUBE_TAG = re.compile(r"</?(?:a|b|i|s|del)(?: [^<>]*)?>")


def is_destroyed(text: str) -> bool:
    """Whether words that are only question marks make up most of a comment."""
    words = text.split()
    lost = [word for word in words if word.startswith("??") and not any(map(str.isalpha, word))]
    length = sum(map(len, lost))
    return (len(lost) > 1 or length >= _SHORTEST_LOST_WORD) and 2 * len(lost) > len(words)


def from_html(text: str) -> str:
    """A comment as it was typed, from YouTube's HTML."""
    return html.unescape(_YOUTUBE_TAG.sub("", text.replace("<br>", "\n").replace("<br />", "\n")))
