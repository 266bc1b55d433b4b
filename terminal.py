"""Showing users' text without letting it steer the terminal."""

import re

# Control codes, overrides of the writing direction, line separators, and halves of characters.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with each control character spelt out as JSON spells it."""
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
