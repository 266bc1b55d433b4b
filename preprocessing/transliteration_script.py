"""The native scripts, to and from a spelling with one character for each sound."""

import codecs
import re
import unicodedata

from .repair import standardise
from .scripts import block as script_block

NON_JOINER = "\u200c"


class Script:
    """A language's script. As sounds, படம் is ப அ ட அ ம, which lines up with Latin letters as syllables do not."""

    def __init__(self, language: str) -> None:
        block = script_block(language)
        self._code_page = block + NON_JOINER + "\n"
        self._virama = block[0x4D]
        self._signs = {block[0x05]: ""} | {block[at]: block[at + 0x38] for at in (*range(6, 12), *range(14, 21))}
        if language == "malayalam":
            self._signs["ഔ"] = "ൗ"
        self._vowels = {sign: vowel for vowel, sign in self._signs.items()} | {self._virama: ""}
        consonant = f"[{block[0x15]}-{block[0x39]}]"
        self._syllable = re.compile(f"({consonant})([{''.join(self._vowels)}]?)")
        self._sounds = re.compile(f"({consonant})([{''.join(self._signs)}]?)")
        letter = f"[{block[0x02]}-{block[0x57]}{block[0x7A]}-{block[0x7F]}]"
        self._word = re.compile(f"{letter}+(?:{NON_JOINER}{letter}+)*")

    def find_words(self, text: str) -> list[str]:
        """The text's words in this script, each in its standard encoding."""
        return self._word.findall(standardise(unicodedata.normalize("NFC", text)).replace("\u200d", ""))

    def to_sounds(self, word: str) -> str:
        """Write every vowel out as a letter of its own."""
        return self._syllable.sub(lambda match: match[1] + self._vowels[match[2]], word)

    def from_sounds(self, sounds: str) -> str:
        """Join sounds into syllables."""
        return self._sounds.sub(lambda match: match[1] + self._signs.get(match[2], self._virama), sounds)

    def pack(self, words: list[str]) -> bytes:
        """Store words at one byte a character."""
        return bytes(map(self._code_page.index, "\n".join(words)))

    def unpack(self, packed: bytes) -> list[str]:
        """The words that `pack` was given."""
        return codecs.charmap_decode(packed, "strict", self._code_page)[0].split("\n")  # type: ignore[arg-type]
