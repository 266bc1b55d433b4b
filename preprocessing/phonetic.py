"""The phonetic preset: each word in Latin letters, then as it sounds, so that scripts and spellings meet.

"Nallaaa" becomes `nallaa·NALA` and "நல்ல" becomes `nallaஅNALA`. The mark between the halves names the script.
"""

import re
import unicodedata
from functools import cache

from .repair import repair, standardise
from .repeats import RunShortener
from .romanisation import CLUSTERS, Romaniser, romanise
from .scripts import INDIC, LANGUAGES, block
from .signs import EMPTY, FULL, unify_signs

# No real word is longer, and Unicode normalisation is quadratic in a run of combining marks.
MAX_CHUNK_LENGTH = 256

# A native script's mark is its letter A.
NATIVE_MARKS = {language: block(language)[0x05] for language in LANGUAGES}
LATIN_MARK, FOREIGN_MARK = "·", "¤"
LAST_LATIN_LETTER = "\u024f"

# Controls, apostrophes, joiners, variation selectors, skin tones, broken text and the tokenizer's own word mark.
SILENT = re.compile(
    "[\x00-\x08\x0e-\x1b'’\u200b-\u200f\u2581\ud800-\udfff\ufe0e\ufe0f\ufeff\ufffd\U0001f3fb-\U0001f3ff]"
)
LINK = re.compile(r"https?://\S+|www\.\S+")

ALIKE = bytes.maketrans(b"gdbjcwfzqx123456789", b"ktpssvpskk000000000")
ASPIRATE = re.compile(r"h(?<=[bcdgjkpst]h)h*")
undouble = RunShortener(1, spared=" \n")


class Speller:
    """The preset as it is today."""

    HANDLE = re.compile(rf"@[\w{INDIC}.-]+")
    unstretch = RunShortener(2, spared=f"\n{FULL}{EMPTY}")
    # The break between two chunks; a decimal; letters and digits; a rating; or a symbol with its double.
    WORD = re.compile(rf"(\n|\d+\.\d+|[a-z{INDIC}\w]+|[{FULL}{EMPTY}]+|(\S)\2?)")

    def __init__(self) -> None:
        self._romanise = romanise
        self._mark = cache(self._script_mark)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def __call__(self, text: str) -> str:
        """The text's words, symbols and emoji, each spelled both ways, with a space between them."""
        return " ".join(self.spell_chunks(self.repair(text).split()).split())

    def repair(self, text: str) -> str:
        """What must be done to a whole comment before it is split at white space."""
        return repair(text)

    def spell_chunks(self, chunks: list[str]) -> str:
        """Spell pieces of text that hold no white space, all in one pass. Each gives one line of the result."""
        return " ".join(self.spell_words(self.split_chunks(chunks)))

    def split_chunks(self, chunks: list[str]) -> list[str]:
        """The words of pieces of text that hold no white space, with a line break after each piece but the last."""
        text = self._normalise("\n".join([chunk[:MAX_CHUNK_LENGTH] for chunk in chunks]))
        # Splitting gives a gap, a word and its symbol in turn. `findall` would make a tuple for each word.
        return self.WORD.split(self.unstretch(text))[1::3]

    def spell_words(self, words: list[str]) -> list[str]:
        """Each word in Latin letters, then its script's mark, then its sound. A line break stays as it is."""
        latin, mark = self._romanise(" ".join(words)), self._mark
        return [
            word if word == "\n" else f"{spelling}{mark(word[0])}{sound}"
            for word, spelling, sound in zip(words, latin.split(" "), fold_sounds(latin).split(" "), strict=False)
        ]

    def _normalise(self, text: str) -> str:
        text = SILENT.sub("", unicodedata.normalize("NFKC", standardise(text)).lower())
        # As symbols, links and handles belong to no language.
        text = self.HANDLE.sub(" @ ", LINK.sub(" 🔗 ", text))
        return unify_signs(text).replace("_", " ").replace(LATIN_MARK, ".").replace(FOREIGN_MARK, " ")

    def _script_mark(self, first: str) -> str:
        for language, mark in NATIVE_MARKS.items():
            if first in block(language):
                return mark
        return FOREIGN_MARK if first.isalpha() and first > LAST_LATIN_LETTER else LATIN_MARK


class FirstSpeller(Speller):
    """Version 1, which checkpoints of format 1 were trained on: no repairs, no signs, and no Telugu."""

    LANGUAGES = ("tamil", "malayalam", "kannada")
    HANDLE = re.compile(r"@[\w.-]+")
    unstretch = RunShortener(2, spared="\n")
    WORD = re.compile(rf"([\w{INDIC}]+|(\S)\2?|\n)")

    def __init__(self) -> None:
        super().__init__()
        self._romanise = Romaniser(self.LANGUAGES, CLUSTERS)

    def repair(self, text: str) -> str:
        return text

    def _normalise(self, text: str) -> str:
        text = SILENT.sub("", unicodedata.normalize("NFKC", text).lower())
        return self.HANDLE.sub("@user", LINK.sub(" url ", text))

    def _script_mark(self, first: str) -> str:
        return next((NATIVE_MARKS[language] for language in self.LANGUAGES if first in block(language)), LATIN_MARK)


def speller(version: int) -> Speller:
    """The preset as a version of the preprocessing has it."""
    return FirstSpeller() if version == 1 else Speller()


def is_cut_short(chunks: list[str]) -> bool:
    """Whether any of these pieces of text is too long to be spelled whole."""
    return max(map(len, chunks), default=0) > MAX_CHUNK_LENGTH


def has_letters(spelled: str) -> bool:
    """Whether spelled text holds a word, and not only numbers, signs, emoji, handles and links."""
    return any(map(str.isalpha, spelled))


def fold_sounds(latin: str) -> str:
    """Drop what people spell in many ways: vowel length, voicing, aspiration and doubled letters."""
    plain = ASPIRATE.sub("", latin.replace("zh", "l").replace("ee", "i").replace("oo", "u"))
    return undouble(plain.encode().translate(ALIKE).upper().decode())
