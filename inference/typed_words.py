"""A comment's words as a reader sees them, before any preprocessing."""

import regex

from ecmag.preprocessing.scripts import INDIC

# A flag, a pictograph or a keycap, then its skin tone and whatever is joined to it.
EMOJI_START = r"\p{Regional_Indicator}{1,2}+|\p{Extended_Pictographic}|[#*0-9]\uFE0F?\u20E3"
EMOJI_PART = r"\u200D\p{Extended_Pictographic}?|\p{Grapheme_Cluster_Break=Extend}"
# A run of one emoji counts as one word: leaving out one of five would show nothing.
EMOJI_RUN = rf"(?P<emoji>(?:{EMOJI_START})(?:{EMOJI_PART})*+)(?:(?P=emoji)(?!{EMOJI_PART}))*+"
# People often type "super...padam" or "super,padam" for two words.
GLUED_WORD = r"(?<=[,!…]|\.\.)\p{Letter}"
# Most words are letters up to the next space, and need none of those searches.
PLAIN_WORD = rf"[a-zA-Z{INDIC}]++(?!\S)"
WORD = regex.compile(rf"{PLAIN_WORD}|{EMOJI_RUN}|\S(?:(?!{EMOJI_START}|{GLUED_WORD})\S)*+")

Span = tuple[int, int]


def word_spans(text: str) -> list[Span]:
    """Where each word starts and ends."""
    return [match.span() for match in WORD.finditer(text)]


def leave_out(text: str, start: int, end: int) -> str:
    """The text without one word. Its neighbours stay apart, even where it was glued to both."""
    return f"{text[:start].rstrip()} {text[end:].lstrip()}".strip()
