"""Cuts a comment into words, emoji, hashtags and the rest, in linear time and without splitting a letter."""

from collections.abc import Iterator

import regex

from .paper_dependencies import ExManager

EKPHRASIS_ENTITIES = ("email", "percent", "money", "phone", "time", "date", "number")
ENTITIES = ("url", "user", *EKPHRASIS_ENTITIES)
# Some of ekphrasis's patterns take cubic time, so each attempt sees only this many characters.
ENTITY_WINDOW = 80

PICTOGRAM = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}][\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]{0,8}"
# ekphrasis's own patterns for these stop at a vowel sign and break joined emoji.
TOKENS = {
    "url": r"(?i:https?://|www\.(?=\w))\S++",
    "user": r"(?<!\w)@(?!\d)\w++(?:[.-]\w++){0,4}",
    "emoji": rf"\p{{Regional_Indicator}}{{2}}|[0-9#*]\ufe0f?\u20e3|{PICTOGRAM}(?:\u200d{PICTOGRAM}){{0,4}}",
    "hashtag": r"#_*+[^\W_]\w*+",
    "emphasis": r"\*[^\W_]++\*",
    "censored": r"\p{L}[\p{L}\p{M}]*+(?:\*++\p{L}[\p{L}\p{M}]*+|\*{2,}+)",
    "word": r"[^\W_]++(?:['’](?i:s|t|m|d|re|ve|ll)\b)?",
    "repeated": r"[!?.]{2,}+",
    "symbol": r"\S",
}


def _any_of(patterns: dict[str, str]) -> str:
    return r"\s*+(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()) + ")"


TOKEN = regex.compile(_any_of(TOKENS))
ENTITY = regex.compile(_any_of({kind: ExManager.expressions[kind.upper()] for kind in EKPHRASIS_ENTITIES}) + r"(?!\w)")
ENTITY_SIGN = regex.compile(r"[\d@]")


def scan(text: str) -> Iterator[tuple[str, str, str]]:
    """Each token's kind, its text, and the space before it if there is one."""
    text = " ".join(text.split())
    has_entities = ENTITY_SIGN.search(text)
    position = 0
    while match := (
        (has_entities and ENTITY.match(text, position, position + ENTITY_WINDOW)) or TOKEN.match(text, position)
    ):
        kind = str(match.lastgroup)
        yield kind, match[kind], text[position : match.start(kind)]
        position = match.end()
