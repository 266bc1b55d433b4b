"""The native scripts. Unicode lays them out alike, so a letter is its offset in its script's block."""

from functools import cache

FIRST_CODE_POINTS = {"tamil": 0x0B80, "malayalam": 0x0D00, "kannada": 0x0C80, "telugu": 0x0C00}
BLOCK_SIZE = 0x80
LANGUAGES = tuple(FIRST_CODE_POINTS)
# For a character class: every Indian script, whose vowel signs `\w` does not match.
INDIC = "\u0900-\u0dff"


@cache
def block(language: str) -> str:
    """The characters of a language's script, by offset."""
    return "".join(chr(FIRST_CODE_POINTS[language] + offset) for offset in range(BLOCK_SIZE))
