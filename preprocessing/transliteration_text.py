"""Transliterates running text, leaving whatever is not a plain Latin word as it is."""

import regex

from .transliteration import Transliterator

# Each pattern starts only where its run of characters does, and never gives any back, so the time is linear.
ADDRESSES = (
    r"(?:[a-z]++://|www\.)\S++",
    r"(?<![\w.+-])[\w.+-]++@\w[\w.-]*+",
    r"(?<![\w.-])(?:[\w-]++\.)++(?:(?:com|org|net)\b|[a-z]{2,3}/)\S*+",
    r"@\w[\w.-]*+|#\w++",
)
WORD = r"[\p{Latin}0-9][\p{Latin}0-9\u0300-\u036f]*+"
TOKEN = regex.compile("|".join([*ADDRESSES, f"(?P<word>{WORD})"]), regex.IGNORECASE)


def transliterate_text(text: str, transliterator: Transliterator) -> str:
    """Links, e-mail addresses, handles, hashtags and words with digits or accents stay in Latin letters."""

    def replace(match: regex.Match[str]) -> str:
        word = match["word"]
        return (
            transliterator.transliterate_word(word.lower()) if word and word.isascii() and word.isalpha() else match[0]
        )

    return TOKEN.sub(replace, text)
