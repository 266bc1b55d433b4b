"""Undoes what exports and keyboards do to a comment, so that it gets one answer however it came."""

import html
import re

# Most comments hold none of these, and are passed over in one quick search.
DAMAGE_SIGNS = "[&<:\xc2-\xf4]"
MAY_BE_DAMAGED = re.compile(DAMAGE_SIGNS)
ENTITY = re.compile(r"&(?:amp;)*+(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]{2,12};)|&(?:amp;)++")
# The first byte of a UTF-8 character, read as Latin-1.
LEAD_BYTE = re.compile("[\xc2-\xf4]")
# Only tags that exports hold, since people type "<3" and "<name>" too.
ATTRIBUTES = r"(?:\s++[\w-]++=[^<>]*+)?\s*+/?>"
LINE_TAG = re.compile(rf"</?(?:br|p|div|li|ul|ol|hr|img|blockquote|h[1-6]){ATTRIBUTES}", re.IGNORECASE)
INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|strong|span|del|strike|font|wbr){ATTRIBUTES}", re.IGNORECASE)
EMOJI_NAME = re.compile(r":(?:[a-zA-Z][\w’&.-]*+|[+-]1):")

# Decorative letters that Unicode's own normalisation leaves.
ALPHABET = "abcdefghijklmnopqrstuvwxyz"
PLAIN_LETTERS = dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢғǫ", ALPHABET.replace("x", "") + "fq", strict=True))
PLAIN_LETTERS |= {chr(a + at): letter for a in (0x249C, 0x1F150, 0x1F170) for at, letter in enumerate(ALPHABET)}
# Soft hyphens, word joiners, direction marks, and the strokes that underline or strike out letters.
INVISIBLE = "\xad\u034f\u0332-\u0338\u202a-\u202e\u2060-\u2069"
# As two ranges, the letters beyond U+FFFF take a tenth of the time to search for.
LOW_LETTERS = "".join(letter for letter in PLAIN_LETTERS if letter <= "\uffff")
DECORATION = re.compile(f"[{LOW_LETTERS}\U0001f150-\U0001f169\U0001f170-\U0001f189{INVISIBLE}]")

# Older Malayalam text builds its final consonants with a joiner, and "au" and "nta" have several spellings.
STANDARD_MALAYALAM = {
    "ണ്\u200d": "ൺ",
    "ന്\u200d": "ൻ",
    "ര്\u200d": "ർ",
    "ല്\u200d": "ൽ",
    "ള്\u200d": "ൾ",
    "ൌ": "ൗ",
    "ൻ്റ": "ന്റ",
    "ൻറ": "ന്റ",
}


def repair(text: str) -> str:
    """Mend HTML entities and tags, UTF-8 that was read as Latin-1, and emoji written by name."""
    if not MAY_BE_DAMAGED.search(text):
        return text
    text = ENTITY.sub(lambda match: html.unescape(f"&{match[1] or ''}"), text)
    # Both libraries take longer to import than a comment takes to score, and few comments need them.
    if LEAD_BYTE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    text = INLINE_TAG.sub("", LINE_TAG.sub(" ", text))
    if EMOJI_NAME.search(text):
        from emoji import emojize

        text = emojize(text, language="alias")
    return text


def standardise(text: str) -> str:
    """Give letters that can be typed in several ways one form. It works on any part of a text alike."""
    text = DECORATION.sub(lambda match: PLAIN_LETTERS.get(match[0], ""), text)
    for other, standard in STANDARD_MALAYALAM.items():
        text = text.replace(other, standard)
    return text
